"""The compiled CPU form of the operations."""
