"""From a dataset's views and edges to the matrices and graphs that methods read."""
