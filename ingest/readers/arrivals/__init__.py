"""New nodes for a trained model, read as the dataset's own were."""
