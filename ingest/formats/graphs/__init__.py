"""Formats that hold a whole graph."""
