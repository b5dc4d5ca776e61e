"""Tables, matrices and graphs as values, and ways to read their cells. Every step uses these."""
