"""Where notifications go, and how their delivery stands."""
