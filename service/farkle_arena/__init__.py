"""Farkle Arena: a referee for the dice game Farkle, and an arena for bots that play it."""
