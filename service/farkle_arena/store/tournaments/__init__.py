"""Tournaments, with their matches, games and mistakes."""
