"""Tasks, leases and workers."""
