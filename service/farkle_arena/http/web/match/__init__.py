"""A match's pages: its list of games, and the replay of each."""
