"""Pure functions that decide what is a header, which column holds ids, and what the rest are."""
