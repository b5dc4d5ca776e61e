"""What a caller holds, turned into what the service reads."""
