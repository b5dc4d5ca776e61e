"""Projects that grow: taking rows in, building a round's graph, and answering for new nodes."""
