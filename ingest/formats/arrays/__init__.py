"""Formats that hold matrices."""
