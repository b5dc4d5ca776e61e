"""Stored datasets: their rows in the database, and their folders of files."""
