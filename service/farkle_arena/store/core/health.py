"""Whether games can be played and saved, and whether Redis will keep what it has."""

from typing import NamedTuple

from redis.exceptions import RedisError

from farkle_arena.store.work.schedulers import SchedulerHeartbeat
from farkle_arena.store.work.workers import Workers

from . import keys
from .database import Database
from .errors import Unavailable
from .redis_errors import cause_of, out_of_memory

_ROOM_TO_SAVE = 2**20
_NO_APPEND_ONLY_FILE = (
    "Redis has no append-only file, so a restart loses all that came after its last snapshot, if it takes "
    "any. Set `appendonly yes`."
)
_EVICTS_WHAT_EXPIRES = (
    "Redis's maxmemory-policy is {policy}. When it is full it may drop calls to connected bots, queued jobs "
    "and idempotency keys, but no token, bot or result. Set `maxmemory-policy noeviction`."
)


class RedisMemory(NamedTuple):
    """In bytes. A `cap` of 0 means that Redis has none."""

    used: int
    cap: int


class Health:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis

    def write_refusal(self) -> Unavailable | None:
        """Why Redis would refuse to save a game now, if it would."""
        try:
            self._redis.unlink(keys.PROBE)
        except RedisError as error:
            if cause := cause_of(error):
                return cause
            raise
        return out_of_memory() if self._is_full() else None

    def memory(self) -> RedisMemory:
        info = self._redis.info("memory")
        used = info["used_memory"] - info.get("mem_not_counted_for_evict", 0)
        return RedisMemory(used, info.get("maxmemory", 0))

    def _is_full(self) -> bool:
        """Play stops short of the cap, since a save takes memory while it is being sent."""
        used, cap = self.memory()
        return bool(cap and cap - used < min(_ROOM_TO_SAVE, cap // 10))

    def has_scheduler(self) -> bool:
        return SchedulerHeartbeat(self._database).is_recent(self._database.now())

    def why_play_has_stopped(self) -> str | None:
        """In words for anyone who watches a running tournament. None while games can be played."""
        if refusal := self.write_refusal():
            return f"Play has stopped, and will go on once games can be saved again. {refusal.detail}"
        running = {
            "worker": bool(Workers(self._database).announced(self._database.now())),
            "scheduler": self.has_scheduler(),
        }
        if missing := [part for part, runs in running.items() if not runs]:
            commands = " and ".join(f"`farkle {part}`" for part in missing)
            return (
                f"No {' or '.join(missing)} is running, so no match can start. "
                f"Play will go on once the arena's admin runs {commands}."
            )
        return None

    def warnings(self) -> list[str]:
        """What in Redis's configuration puts data at risk. INFO tells, even where a host disables CONFIG."""
        info, found = self._redis.info(), []
        if info.get("aof_enabled") == 0:
            found.append(_NO_APPEND_ONLY_FILE)
        if (policy := info.get("maxmemory_policy", "")).startswith("volatile"):
            found.append(_EVICTS_WHAT_EXPIRES.format(policy=policy))
        return found
