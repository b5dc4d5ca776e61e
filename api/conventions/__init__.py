"""What all routes have in common: paging, waiting, time limits and safe repeats."""
