"""Each owner's storage, which is the sum of the estimates of their tournaments.

A tournament counts at its full size until it ends, so creating many at once gets nobody past the quota.
"""

from farkle_arena.engine import is_preset
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Command, Database

from .estimates import USUAL_TABLE, estimated_bytes
from .policy import policy_of
from .records import Tournament
from .results import Results


class Storage:
    def __init__(self, database: Database, results: Results) -> None:
        self._redis, self._results = database.redis, results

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
        return tournament.roster_bytes + estimated_bytes(
            entrants=entrants, seats=seats, paired=paired, recorded=recorded, games=games, table=table
        )

    def counted(self, tournament: Tournament) -> int:
        """The bytes that its owner's storage now includes for it."""
        return int(self._redis.zscore(keys.owner_storage(tournament.owner_id), tournament.id) or 0)

    def largest(self, owner_id: str, count: int) -> list[Tournament]:
        return self._results.tournaments(self._redis.zrevrange(keys.owner_storage(owner_id), 0, count - 1))

    def counting(self, tournament: Tournament) -> list[Command]:
        """Commands that bring its owner's storage up to date. They need the guard of its revision."""
        if not policy_of(tournament).counted:
            return []
        size = self.estimate(tournament)
        return [
            ("ZADD", keys.owner_storage(tournament.owner_id), size, tournament.id),
            ("HINCRBY", keys.owner(tournament.owner_id), "storage", size - self.counted(tournament)),
        ]

    def releasing(self, tournament: Tournament) -> list[Command]:
        """Likewise, for a tournament that is deleted."""
        if not policy_of(tournament).counted:
            return []
        return [
            ("ZREM", keys.owner_storage(tournament.owner_id), tournament.id),
            ("HINCRBY", keys.owner(tournament.owner_id), "storage", -self.counted(tournament)),
        ]
