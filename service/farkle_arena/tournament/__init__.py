"""Tournament formats, matches and standings."""
