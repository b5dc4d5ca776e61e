"""The keys and links that nobody declared, worked out from names and values."""
