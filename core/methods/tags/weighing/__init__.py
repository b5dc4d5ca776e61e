"""From the candidates' scores to probabilities, and from those to lists of tags."""
