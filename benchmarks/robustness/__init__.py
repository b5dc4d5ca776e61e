"""Long runs that look for faults: killed processes and damaged uploads."""
