"""A user's own database: reading its tables, and writing labels into it.

Only `database` and `cells` load without SQLAlchemy, so the client imports the others late.
"""
