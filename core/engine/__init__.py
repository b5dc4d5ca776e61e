"""Trains many small networks at once. The only part of graphlabel that imports torch."""
