"""Several tables of one database, to a dataset whose nodes are the rows of one of them."""
