"""`graphlabel label` and `graphlabel preview`, which work with or without a service."""
