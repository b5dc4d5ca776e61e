"""Work that waits for a worker: jobs, analyses, and the claims on them."""
