"""Each owner's storage, which is the sum of the estimates of their tournaments.

A tournament counts at its full size until it ends, so creating many at once gets nobody past the quota.
"""

from farkle_arena.engine import is_preset
from farkle_arena.settings import Settings
from farkle_arena.wire.sizes import size_in_words

from . import keys
from .database import Command, Database, Guard
from .errors import Conflict
from .estimates import USUAL_TABLE, estimated_bytes
from .owners import ADMIN
from .records import Tournament
from .results import Results

_LARGEST_NAMED = 3


class Quotas:
    def __init__(self, database: Database, settings: Settings, results: Results) -> None:
        self._redis, self._results = database.redis, results
        self._quota = settings.max_storage_per_owner

    def estimate(self, tournament: Tournament) -> int:
        """What it holds if it has ended, and otherwise what it will hold once it is played out."""
        if tournament.ended:
            paired, games = self._results.match_count(tournament), tournament.games_done
            recorded, table = (
                self._redis.hlen(tournament.keys.matches),
                self._redis.strlen(tournament.keys.table),
            )
        else:
            paired = recorded = tournament.lineup.match_count
            games = paired * tournament.games_per_match
            table = 0 if is_preset(tournament.rules) else USUAL_TABLE
        entrants, seats = len(tournament.entrants), tournament.players_per_game
        return estimated_bytes(
            entrants=entrants, seats=seats, paired=paired, recorded=recorded, games=games, table=table
        )

    def room_for(self, tournament: Tournament) -> list[Guard]:
        """Refuse a tournament that grows past its owner's quota. The guards hold while there is room."""
        size, counted = self.estimate(tournament), self._counted(tournament)
        if tournament.owner_id == ADMIN or size <= counted:
            return []
        owner = keys.owner(tournament.owner_id)
        used = self._redis.hget(owner, "storage")
        others = int(used or 0) - counted
        if others + size > self._quota:
            raise Conflict("storage_quota", self._refusal(tournament, size, others))
        return [(owner, "storage", used)]

    def counting(self, tournament: Tournament) -> list[Command]:
        """Commands that bring its owner's storage up to date. They need the guard of its revision."""
        size = self.estimate(tournament)
        return [
            ("ZADD", keys.owner_storage(tournament.owner_id), size, tournament.id),
            ("HINCRBY", keys.owner(tournament.owner_id), "storage", size - self._counted(tournament)),
        ]

    def releasing(self, tournament: Tournament) -> list[Command]:
        """Likewise, for a tournament that is deleted."""
        return [
            ("ZREM", keys.owner_storage(tournament.owner_id), tournament.id),
            ("HINCRBY", keys.owner(tournament.owner_id), "storage", -self._counted(tournament)),
        ]

    def _counted(self, tournament: Tournament) -> int:
        return int(self._redis.zscore(keys.owner_storage(tournament.owner_id), tournament.id) or 0)

    def _refusal(self, tournament: Tournament, size: int, others: int) -> str:
        """The reader may be a guest who is entering a bot, so it does not say "your"."""
        needs = (
            f"This tournament would take about {size_in_words(size)}, "
            f"and one owner's tournaments may take {size_in_words(self._quota)} in all."
        )
        if size > self._quota:
            return f"{needs} It needs fewer bots, or fewer games a match."
        largest = self._redis.zrevrange(keys.owner_storage(tournament.owner_id), 0, _LARGEST_NAMED)
        named = [
            f"{other.name!r} ({other.id}, {size_in_words(self._counted(other))})"
            for other in self._results.tournaments(largest)
            if other.id != tournament.id
        ]
        return (
            f"{needs} Its creator's others take {size_in_words(others)}. To make room, the creator can "
            f"delete some of them, starting with the largest: {', '.join(named[:_LARGEST_NAMED])}."
        )
