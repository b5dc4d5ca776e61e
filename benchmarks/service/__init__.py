"""The time and memory that a running service takes, measured over HTTP."""
