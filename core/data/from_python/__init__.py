"""Datasets from the arrays and graphs that a Python caller holds."""
