"""Runs what the scheduler grants: the pool of processes, the RQ worker in each, and its jobs."""
