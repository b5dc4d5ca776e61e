"""What a job is given: datasets, their labels and edges, and new nodes."""
