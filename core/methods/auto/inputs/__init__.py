"""The descriptions of the nodes that candidates learn from."""
