"""Tournaments as pure functions: dice, refereed games, pairings, tallies and standings. No I/O."""
