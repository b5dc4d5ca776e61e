"""Typed columns to features: which encoder suits a column, and the encoders themselves."""
