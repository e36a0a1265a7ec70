"""The scheduler and the workers."""
