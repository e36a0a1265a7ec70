"""What all of the store shares: the connection, guarded commits, keys, the codec and upgrades."""
