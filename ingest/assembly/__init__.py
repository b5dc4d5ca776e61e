"""The last step: number the nodes of a `DatasetDraft`, and build the dataset."""
