"""Whether Redis takes new data, and whether it will keep what it has."""

from redis.exceptions import RedisError

from . import keys
from .database import Database
from .errors import Unavailable
from .troubles import cause_of, out_of_memory

_ROOM_TO_SAVE = 2**20
_NO_APPEND_ONLY_FILE = (
    "Redis has no append-only file, so a restart loses all that came after its last snapshot, if it takes "
    "any. Set `appendonly yes`."
)
_EVICTS_WHAT_EXPIRES = (
    "Redis's maxmemory-policy is {policy}. When it is full it may drop calls to connected bots, queued jobs "
    "and idempotency keys, but no token, bot or result. Set `maxmemory-policy noeviction`."
)


class Health:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis

    def write_refusal(self) -> Unavailable | None:
        """Why Redis would refuse to save a game now, if it would."""
        try:
            self._redis.unlink(keys.PROBE)
        except RedisError as error:
            if cause := cause_of(error):
                return cause
            raise
        return out_of_memory() if self._is_full() else None

    def _is_full(self) -> bool:
        """Play stops short of the cap, since a save takes memory while it is being sent."""
        info = self._redis.info("memory")
        cap, used = info.get("maxmemory", 0), info["used_memory"] - info.get("mem_not_counted_for_evict", 0)
        return bool(cap and cap - used < min(_ROOM_TO_SAVE, cap // 10))

    def why_play_has_stopped(self) -> str | None:
        """In words for anyone who watches a running tournament. None while games can be saved."""
        if refusal := self.write_refusal():
            return f"Play has stopped, and will go on once games can be saved again. {refusal.detail}"
        return None

    def warnings(self) -> list[str]:
        """What in Redis's configuration puts data at risk. INFO tells, even where a host disables CONFIG."""
        info, found = self._redis.info(), []
        if info.get("aof_enabled") == 0:
            found.append(_NO_APPEND_ONLY_FILE)
        if (policy := info.get("maxmemory_policy", "")).startswith("volatile"):
            found.append(_EVICTS_WHAT_EXPIRES.format(policy=policy))
        return found
