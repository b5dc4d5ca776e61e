"""The JSON that goes over the wire. Field descriptions become the API reference."""
