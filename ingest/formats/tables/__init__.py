"""Formats that hold one table."""
