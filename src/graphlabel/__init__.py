"""Turn a few labels into many."""
