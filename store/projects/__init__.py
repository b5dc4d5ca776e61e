"""Projects: their label logs, the queues of their reviewers, and their rounds."""
