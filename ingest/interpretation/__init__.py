"""The second step: each file's content, to its share of a `DatasetDraft`."""
