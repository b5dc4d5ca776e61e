"""Trains many runs of a network at once. `blocks.train` is the way in."""
