"""Text columns to vectors, by a pretrained sentence encoder."""
