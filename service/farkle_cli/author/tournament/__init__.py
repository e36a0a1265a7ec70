"""`farkle tournament`."""
