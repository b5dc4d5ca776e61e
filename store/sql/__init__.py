"""The database: connections, the schema and paging."""
