"""Answers that are computed in the API's own process: downloads, neighbours and predictions."""
