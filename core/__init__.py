"""The science: datasets, job specs, models, methods and metrics."""
