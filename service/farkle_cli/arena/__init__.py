"""The commands that run an arena: `up`, and its parts one by one."""
