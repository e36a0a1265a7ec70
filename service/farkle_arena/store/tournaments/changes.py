"""Commits changes to tournaments. `results` reads them."""

from collections.abc import Callable
from typing import NamedTuple

from farkle_arena.store.bots.owners import Owners
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Database, Guard, retried
from farkle_arena.store.notifications.outbox import forgetting_delivery

from .change import TournamentChange, in_batches
from .records import Tournament
from .results import Results
from .storage import Storage

IDEMPOTENCY_SECONDS = 24 * 3600


class KeyUse(NamedTuple):
    """What an `Idempotency-Key` has created."""

    tournament: Tournament | None  # None if the key is new, or its tournament was deleted.
    fingerprint: str | None  # Of the request that created it.
    unchanged: Guard


class Tournaments:
    def __init__(self, database: Database, results: Results, storage: Storage) -> None:
        self._database, self._redis = database, database.redis
        self._results, self._storage = results, storage
        self._owners = Owners(database)

    def change(self, tournament_id: str, edit: Callable[[TournamentChange], None]) -> Tournament:
        """Read, edit and save a tournament. `edit` runs again whenever someone else commits first."""

        def attempt() -> Tournament:
            change = TournamentChange(self._results.tournament(tournament_id))
            edit(change)
            return self.save(change)

        return retried(attempt)

    def save(self, change: TournamentChange) -> Tournament:
        """Raises Stale if one of the change's guards no longer holds."""
        if not change.tournament.revision:
            change.guards.append(self._owners.existing(change.tournament.owner_id))
        counting = self._storage.counting(change.tournament)
        self._database.commit(change.guards, [*change.saving(), *counting, *WAKE_SCHEDULER])
        change.tournament.revision += 1
        return change.tournament

    def delete(self, change: TournamentChange) -> None:
        """Commit the change, which must leave the tournament ended, and delete it. Raises Stale likewise."""
        tournament = change.tournament
        indexes = [keys.TOURNAMENT_ORDER, keys.owner_tournaments(tournament.owner_id)]
        indexes += [keys.bot_tournaments(bot.id) for bot in tournament.entrants]
        stored = tournament.keys.all(self._results.match_count(tournament), len(tournament.entrants))
        commands = [
            *change.commands,
            *(("ZREM", index, tournament.id) for index in indexes),
            *in_batches(("UNLINK",), stored),
            *self._storage.releasing(tournament),
            *forgetting_delivery(tournament.id),
        ]
        self._database.commit(change.guards, commands)

    def has_open_tasks(self, tournament: Tournament) -> bool:
        return bool(self._redis.exists(tournament.keys.open))

    def close_matches_of(self, change: TournamentChange, entrant: int) -> None:
        """Close an entrant's open matches, and take their unplayed games off the total."""
        own = change.tournament.keys
        for number, sides in self._redis.hgetall(own.open).items():
            if b"%d" % entrant in sides.split():
                # The guard is read first, so that it fails if a worker saves the match in between.
                change.guards.append((own.matches, number, self._redis.hget(own.matches, number)))
                (match,) = self._results.some_matches(change.tournament, int(number), 1)
                change.commands.append(("HDEL", own.open, number))
                change.commands.append(("HINCRBY", own.head, "games_total", match.games - match.games_wanted))

    def use_of_key(self, owner_id: str, key: str) -> KeyUse:
        note = keys.idempotency(owner_id, key)
        tournament_id, fingerprint = self._redis.hmget(note, "id", "request")
        tournament = self._results.find(tournament_id.decode()) if tournament_id else None
        return KeyUse(tournament, fingerprint and fingerprint.decode(), (note, "id", tournament_id))

    def use_key(self, change: TournamentChange, key: str, fingerprint: str) -> None:
        """Record that this `Idempotency-Key` created the change's tournament."""
        note = keys.idempotency(change.tournament.owner_id, key)
        change.commands.append(("HSET", note, "id", change.tournament.id, "request", fingerprint))
        change.commands.append(("EXPIRE", note, IDEMPOTENCY_SECONDS))
