"""Judges play: skill, fitted ratings, verdicts and leaks."""
