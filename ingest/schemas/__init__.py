"""What callers pass in and get back: uploads, options, limits and reports."""
