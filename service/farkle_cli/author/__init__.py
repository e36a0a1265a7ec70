"""The commands for a bot author, which need no arena: `check`, `duel` and `verify`."""
