"""The bot protocol, the match loop, and one class for each way to reach a bot. Nothing here uses Redis."""
