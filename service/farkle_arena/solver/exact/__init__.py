"""The exact solution of `five-dice`, whose offers make it too large for a table."""
