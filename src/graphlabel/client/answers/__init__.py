"""What the service answers, as records, rows and files."""
