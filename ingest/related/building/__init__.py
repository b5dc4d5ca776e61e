"""Tables whose keys, links and target are settled, put together as a dataset."""
