"""What all routes have in common: errors, paging, waiting and safe repeats."""
