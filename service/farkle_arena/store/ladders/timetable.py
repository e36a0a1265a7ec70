"""When each ladder next needs a scheduler, so that a ladder at rest costs a tick nothing."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from math import inf

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import EVEN_IF_FULL, Command, Database, Stale

from .state import LadderState


def due_now(ladder_id: str) -> Command:
    """Every commit to a ladder includes this command."""
    return "ZADD", keys.LADDERS_DUE, 0, ladder_id


class Timetable:
    def __init__(self, database: Database, offered: Sequence[str]) -> None:
        self._database, self._redis, self._offered = database, database.redis, offered

    def due(self, until: float, bot_ids: Collection[str]) -> dict[str, str]:
        """The revision of each ladder that is due by then, or that one of these bots may be on.

        With `inf` it includes every standing ladder, since format 2 had no timetable.
        """
        pipeline = self._redis.pipeline(transaction=False).zrangebyscore(keys.LADDERS_DUE, "-inf", until)
        for bot_id in bot_ids:
            pipeline.smembers(keys.bot_ladders(bot_id))
        found = [one.decode() for some in pipeline.execute() for one in some]
        if bot_ids or until == inf:
            found += self._offered
        ids = [one for one in dict.fromkeys(found) if keys.is_id(one) or one in self._offered]
        revisions = self._redis.hmget(keys.LADDERS, ids) if ids else []
        return {one: revision.decode() for one, revision in zip(ids, revisions, strict=True) if revision}

    def awaiting_poll(self, bot_ids: Sequence[str]) -> set[str]:
        """Those of these connected bots whose next poll will tell a scheduler that they are back."""
        pipeline = self._redis.pipeline(transaction=False)
        for bot_id in bot_ids:
            pipeline.hexists(keys.BOTS, bot_id).sismember(keys.AWAITED, bot_id)
            pipeline.hget(keys.presence(bot_id), "handed_back")
        replies = pipeline.execute()
        return {
            bot_id
            for bot_id, exists, awaited, handed_back in zip(
                bot_ids, replies[::3], replies[1::3], replies[2::3], strict=True
            )
            if exists and awaited and not handed_back
        }

    def set_due(self, ladder: LadderState, at: float) -> None:
        """It does nothing if the ladder has changed since it was read, since the change made it due."""
        command: Command = ("ZADD", keys.LADDERS_DUE, at, ladder.id)
        if at == inf:
            command = ("ZREM", keys.LADDERS_DUE, ladder.id)
        with suppress(Stale):
            self._database.commit([(keys.LADDERS, ladder.id, ladder.revision)], [EVEN_IF_FULL, command])
