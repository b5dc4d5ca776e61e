"""The methods of `Client`, with a module for each resource of the service."""
