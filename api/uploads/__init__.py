"""From a request's body to a dataset that is ready to store."""
