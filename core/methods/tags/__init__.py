"""`auto` for nodes that have several labels. See docs/methods/tags.md."""
