"""What there is to do, as a scheduler reads it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Database
from farkle_arena.store.core.keys import TournamentKeys
from farkle_arena.store.tournaments.records import unpack_tournament

from .attendance import OVERDUE, giving_up
from .tasks import Task


class OpenWork(NamedTuple):
    """What changes in a running tournament. Reading it costs the same however many matches wait."""

    tournament_id: str
    revision: int
    open_tasks: int
    away: dict[int, bool]  # The entrants to wake, each with whether its patience is spent.


class Backlog:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis

    def due(self, now: float) -> list[str]:
        """The scheduled tournaments whose time has come."""
        return [one.decode() for one in self._redis.zrangebyscore(keys.SCHEDULED, "-inf", now)]

    def running(self) -> list[OpenWork]:
        """The running tournaments, from the one that has waited longest for a worker."""
        return self.open_work([one.decode() for one in self._redis.zrange(keys.RUNNING, 0, -1)])

    def open_work(self, ids: Sequence[str]) -> list[OpenWork]:
        pipeline = self._redis.pipeline(transaction=False)
        for own in map(TournamentKeys, ids):
            pipeline.hget(own.head, "revision").hlen(own.open).hgetall(own.away)
        replies = pipeline.execute()
        return [
            OpenWork(
                one,
                int(revision or 0),
                count,
                {int(entrant): why == OVERDUE for entrant, why in away.items()},
            )
            for one, revision, count, away in zip(
                ids, replies[::3], replies[1::3], replies[2::3], strict=True
            )
        ]

    def open_tasks(self, tournament_id: str) -> dict[int, tuple[int, ...]]:
        """Each open task's entrants, in schedule order."""
        stored = self._redis.hgetall(TournamentKeys(tournament_id).open)
        return dict(
            sorted(
                (int(number), tuple(map(int, sides.strip(b"-").split()))) for number, sides in stored.items()
            )
        )

    def done(self, tasks: Sequence[Task]) -> list[Task]:
        """Those of the tasks that are no longer open."""
        pipeline = self._redis.pipeline(transaction=False)
        for task in tasks:
            pipeline.hexists(*task.listing)
        return [task for task, is_open in zip(tasks, pipeline.execute(), strict=True) if not is_open]

    def loans_of(self, bot_id: str) -> list[str]:
        """The scheduled and running tournaments that have borrowed a bot."""
        entered = keys.bot_tournaments(bot_id)
        ids = {  # A tournament that starts between the two reads is in both indexes.
            one.decode()
            for index in (keys.SCHEDULED, keys.RUNNING)
            for one in self._redis.zinter([index, entered])
        }
        heads = (self._redis.hgetall(TournamentKeys(one).head) for one in ids)
        return [one.id for one in map(unpack_tournament, filter(None, heads)) if bot_id in one.borrowed]

    def pings(self) -> list[str]:
        """The bots that are to be pinged."""
        return [bot_id.decode() for bot_id in self._redis.hkeys(keys.PINGS)]

    def give_up_on(self, tournament_id: str, entrants: Collection[int], last_match: int) -> None:
        """Have the matches of overdue entrants played without waiting. Raises Stale if one is back."""
        own = TournamentKeys(tournament_id)
        guards = [(own.away, entrant, OVERDUE) for entrant in entrants]
        commands = [command for entrant in entrants for command in giving_up(own, entrant, last_match)]
        self._database.commit(guards, [*commands, *WAKE_SCHEDULER])
