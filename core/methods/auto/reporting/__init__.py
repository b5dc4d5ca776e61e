"""What `auto` says of its own labels, judged by the labels that it held out."""
