"""The methods of `Result`, with one module for each topic."""
