"""The heartbeat that all schedulers share, by which the API knows whether any is running."""

from math import inf

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import EVEN_IF_FULL, Database

_FIELD = "scheduler_seen_at"
_BEAT_SECONDS = 2.0
_SILENT_SECONDS = 10.0


class SchedulerHeartbeat:
    def __init__(self, database: Database) -> None:
        self._database, self._written_at = database, -inf

    def write(self, now: float) -> None:
        """Call this on every tick. It must work on a full Redis, since the scheduler helps to make room."""
        if abs(now - self._written_at) >= _BEAT_SECONDS:
            self._database.commit([], [EVEN_IF_FULL, ("HSET", keys.GRANTS, _FIELD, now)])
            self._written_at = now

    def is_recent(self, now: float) -> bool:
        return now - float(self._database.redis.hget(keys.GRANTS, _FIELD) or 0) < _SILENT_SECONDS
