"""What is added to a project after it starts: batches of rows, and the graphs grown from them."""
