"""What a job is asked to do: a method, its networks and their hyperparameters."""
