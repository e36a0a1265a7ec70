"""Ladders, with their entries and versions."""
