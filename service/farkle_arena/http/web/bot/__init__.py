"""A bot's public page: its results, faults and leaks."""
