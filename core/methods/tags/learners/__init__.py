"""Models of all tags at once, from rows of numbers."""
