"""Later rows of related tables, joined by their keys to each other and to the stored rows."""
