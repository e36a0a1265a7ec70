"""Duels, checks, verification and training. It prints nothing and needs no Redis."""
