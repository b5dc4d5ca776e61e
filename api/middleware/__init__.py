"""What every request passes through. All of it is plain ASGI, to keep status polls cheap."""
