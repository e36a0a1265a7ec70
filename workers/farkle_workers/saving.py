"""How often a process saves each of its jobs."""

from farkle_arena.store.leases import LEASE_SECONDS

SAVE_SECONDS = 1.0
LONGEST_UNSAVED = LEASE_SECONDS / 3
_SHARE = 0.15  # Of the process's time.
_SMOOTHING = 16  # Readings.


class SavingPace:
    """Every second, or less often where a slow machine with hundreds of matches would do little else."""

    def __init__(self) -> None:
        self.every = SAVE_SECONDS
        self._cost = 0.0

    def note(self, seconds_each: float, jobs: int) -> None:
        """A save has taken so long for each job in it, and the process holds `jobs` in all."""
        self._cost += (seconds_each - self._cost) / _SMOOTHING
        self.every = min(max(self._cost * jobs / _SHARE, SAVE_SECONDS), LONGEST_UNSAVED)
