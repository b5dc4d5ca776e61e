"""The time and memory that training takes, beside plain PyTorch Geometric."""
