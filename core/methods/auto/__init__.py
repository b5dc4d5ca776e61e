"""`auto`: varied candidates, weighed and calibrated by cross-fitting. See docs/methods/auto.md."""
