"""`graphlabel label`, which works with or without a service."""
