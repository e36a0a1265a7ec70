"""Reads tournaments, matches and games."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.bots.registry import Bots
from farkle_arena.store.core import keys
from farkle_arena.store.core.codec import decode
from farkle_arena.store.core.database import Database
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.core.keys import LadderKeys, TournamentKeys
from farkle_arena.tournament.match import Match

from .records import Status, Tournament, split_match_id, unpack_match, unpack_tournament
from .schedules import read_pairings, row_bytes, unplayed_match

# Matches and games are fetched as they are used, because most readers want only a page of them.
_MATCHES_AT_ONCE = 64
_GAMES_AT_ONCE = 200
_SEARCHED_AT_ONCE, MOST_SEARCHED = 100, 2000  # Tournaments, for one page of those with a status.


class Results:
    def __init__(self, database: Database, bots: Bots) -> None:
        self._redis, self._bots = database.redis, bots

    def tournaments(self, ids: Sequence[bytes]) -> list[Tournament]:
        """Those of the tournaments that still exist."""
        pipeline = self._redis.pipeline(transaction=False)
        for tournament_id in ids:
            pipeline.hgetall(TournamentKeys(tournament_id.decode()).head)
        return [self._up_to_date(unpack_tournament(head)) for head in pipeline.execute() if head]

    def _up_to_date(self, tournament: Tournament) -> Tournament:
        """Until the start, its entrants are the bots as they are now, and a deleted one is not among them.

        A match of an organiser's ladder has the ladder's name as it is now.
        """
        if tournament.ladder and keys.is_id(tournament.ladder):
            record = self._redis.hget(LadderKeys(tournament.ladder).head, "record")
            tournament.name = decode(record)["name"] if record else "A deleted ladder"
        if tournament.status == "scheduled":
            tournament.entrants = list(self._bots.many([bot.id for bot in tournament.entrants]).values())
            tournament.games_total = tournament.lineup.match_count * tournament.games_per_match
        return tournament

    def find(self, tournament_id: str) -> Tournament | None:
        found = self.tournaments([tournament_id.encode()]) if keys.is_id(tournament_id) else []
        return found[0] if found else None

    def tournament(self, tournament_id: str) -> Tournament:
        if tournament := self.find(tournament_id):
            return tournament
        raise NotFound("tournament", "/v1/tournaments")

    def page(
        self, before: float | None, count: int, bot_id: str | None = None, owner_id: str | None = None
    ) -> Iterator[Tournament]:
        """Newest first; with `bot_id`, those that the bot has entered, or with `owner_id` that owner's."""
        index = keys.TOURNAMENT_ORDER if bot_id is None else keys.bot_tournaments(bot_id)
        if owner_id is not None:
            index = keys.owner_tournaments(owner_id)
        newest = "+inf" if before is None else f"({before!r}"
        ids = self._redis.zrevrangebyscore(index, newest, "-inf", start=0, num=count)
        return iter(self.tournaments(ids))

    def with_status(
        self, status: Status, before: float | None, count: int, owner_id: str | None = None
    ) -> tuple[list[Tournament], float | None]:
        """As `page`, and the point to go on from if the search stopped before the oldest tournament."""
        index = keys.TOURNAMENT_ORDER if owner_id is None else keys.owner_tournaments(owner_id)
        if status in ("scheduled", "running"):
            unended = keys.SCHEDULED if status == "scheduled" else keys.RUNNING
            by_creation = self._redis.zinter({index: 1, unended: 0}, withscores=True)
            ids = [one for one, at in reversed(by_creation) if before is None or at < before]
            return [one for one in self.tournaments(ids[:count]) if one.status == status], None
        found: list[Tournament] = []
        for _ in range(MOST_SEARCHED // _SEARCHED_AT_ONCE):
            some = list(self.page(before, _SEARCHED_AT_ONCE, owner_id=owner_id))
            found += [one for one in some if one.status == status]
            if len(found) >= count or not some:
                return found[:count], None
            before = some[-1].created_at
        return found, before

    def created_after(self, tournament: Tournament, count: int) -> list[bytes]:
        """The ids of the next `count` tournaments of its creator, and of the admin."""
        pipeline, after = self._redis.pipeline(transaction=False), f"({tournament.created_at!r}"
        for owner_id in sorted({tournament.owner_id, ADMIN}):
            pipeline.zrangebyscore(keys.owner_tournaments(owner_id), after, "+inf", start=0, num=count)
        return [found for ids in pipeline.execute() for found in ids]

    def unended(self, status: Literal["running", "scheduled"], count: int) -> list[bytes]:
        """The ids of up to `count`. Of the scheduled, those that start soonest."""
        ids: list[bytes] = self._redis.zrange(
            keys.RUNNING if status == "running" else keys.SCHEDULED, 0, count - 1
        )
        return ids

    def census(self) -> Hashable:
        """A quick reading that changes when a tournament or a bot comes, goes, starts, ends or is renamed."""
        pipeline = self._redis.pipeline(transaction=False)
        for index in (keys.TOURNAMENT_ORDER, keys.BOT_ORDER):
            pipeline.zcard(index).zrange(index, -1, -1)
        return repr(pipeline.zcard(keys.SCHEDULED).zcard(keys.RUNNING).get(keys.RENAMES).execute())

    def match_count(self, tournament: Tournament) -> int:
        """How many matches have been paired so far."""
        own, pipeline = tournament.keys, self._redis.pipeline(transaction=False)
        records, schedule_bytes = pipeline.hlen(own.matches).strlen(own.schedule).execute()
        return int(max(records, schedule_bytes // row_bytes(tournament)))

    def each_match(self, tournament: Tournament, first: int = 0) -> Iterator[Match]:
        """In schedule order. A round is paired in one commit, so these are whole rounds."""
        total = self.match_count(tournament)
        for start in range(first, total, _MATCHES_AT_ONCE):
            yield from self.some_matches(tournament, start, min(_MATCHES_AT_ONCE, total - start))

    def matches(self, tournament: Tournament) -> list[Match]:
        return list(self.each_match(tournament))

    def some_matches(self, tournament: Tournament, first: int, count: int) -> list[Match]:
        numbers, width = range(first, first + count), row_bytes(tournament)
        pipeline = self._redis.pipeline(transaction=False)
        pipeline.getrange(tournament.keys.schedule, numbers.start * width, numbers.stop * width - 1)
        rows, records = pipeline.hmget(tournament.keys.matches, list(numbers)).execute()
        return [
            unpack_match(record) if record else unplayed_match(tournament, number, pairing)
            for number, record, pairing in zip_longest(numbers, records, read_pairings(tournament, rows))
            if record or pairing
        ]

    def match(self, match_id: str) -> tuple[Tournament, Match]:
        tournament_id, number = split_match_id(match_id) or ("", 0)
        if (tournament := self.find(tournament_id)) and (found := self.some_matches(tournament, number, 1)):
            return tournament, found[0]
        raise NotFound("match", "a tournament's /matches")

    def game(self, tournament: Tournament, match: int, number: int) -> bytes:
        """The choices of a finished game."""
        choices: bytes | None = None
        if 0 <= number < 2**31:
            choices = self._redis.lindex(tournament.keys.games(match), number)
        if choices is None:
            raise NotFound("finished game", "games_done on the match; games are numbered from 0")
        return choices

    def games(self, tournament: Tournament, match: Match) -> Iterator[bytes]:
        for first in range(0, match.games, _GAMES_AT_ONCE):
            last = min(first + _GAMES_AT_ONCE, match.games) - 1
            yield from self._redis.lrange(tournament.keys.games(match.number), first, last)

    def has_table(self, table_key: str) -> bool:
        return bool(self._redis.exists(table_key))

    def table(self, table_key: str) -> bytes | None:
        table: bytes | None = self._redis.get(table_key)
        return table
