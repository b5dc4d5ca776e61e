"""Work that waits for a worker: jobs as their owners see them, and claims on work of any kind."""
