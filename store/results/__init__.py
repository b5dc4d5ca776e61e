"""What jobs and their analyses produced, as files and as SQL rows."""
