"""The ways of fitting that several candidates share."""
