"""Stored additions, encoded: as a patch of their graph, or as new nodes for a trained model."""
