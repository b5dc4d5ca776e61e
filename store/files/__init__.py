"""Stored files: where they are kept, their formats, and reading their rows."""
