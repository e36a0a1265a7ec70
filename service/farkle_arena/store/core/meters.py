"""Counts that every process shares: how often things are done, and the workers' metrics."""

import time

from redis.exceptions import OutOfMemoryError

from . import keys
from .database import Database

# Names in the hash of counters. Those that end in a colon take a label after it.
GAMES = "games"
FAULTS = "faults:"
LATENCY_BUCKET = "latency:"
LATENCY_MICROSECONDS = "latency_sum"

_COUNT = "local count = redis.call('INCR', KEYS[1]); redis.call('EXPIRE', KEYS[1], ARGV[1]); return count"


class Meters:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis
        self._count = database.redis.register_script(_COUNT)

    def count(self, what: str, seconds: int) -> tuple[int, int]:
        """Count one more in a fixed window of the clock. Returns the count, and the window's seconds left."""
        period, second = divmod(int(time.time()), seconds)
        try:
            count = self._count(keys=[keys.writes(what, period)], args=[seconds])
        except OutOfMemoryError:
            count = 0  # Deleting must still work, since that is how memory is freed.
        return count, seconds - second

    def counters(self) -> dict[str, int]:
        return {name.decode(): int(count) for name, count in self._redis.hgetall(keys.COUNTERS).items()}
