"""What a job gives back: labels, metrics and layouts."""
