"""Owners, their bots, what was seen of those bots, and the exchange for connected bots."""
