"""The first step: a file's bytes, to a table, matrices or a graph. No column gets a role here."""
