"""Everything that plays matches: the scheduler, RQ jobs, the match loop and the bot client."""
