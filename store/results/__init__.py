"""What jobs produced, as files and as SQL rows."""
