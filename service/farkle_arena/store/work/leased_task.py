"""What a job reads and writes while it holds a lease. Every write also renews the lease."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from farkle_arena.bots.attendance import Attendance
from farkle_arena.settings import Settings
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Command, Database
from farkle_arena.store.core.keys import TournamentKeys
from farkle_arena.store.tournaments.policy import policy_of
from farkle_arena.store.tournaments.records import (
    Checkpoint,
    Tournament,
    pack_checkpoint,
    pack_match,
    unpack_checkpoint,
)
from farkle_arena.tournament.match import Match

from .attendance import OVERDUE, StoredAttendance, keeping_attendance, read_attendance
from .leases import Lease, Leases


@dataclass
class Progress:
    """What has happened in a match since it was last saved."""

    games: list[bytes] = field(default_factory=list)
    extra_games: int = 0  # Added to a tied knockout match.
    counters: Counter[str] = field(default_factory=Counter)


class LeasedTask:
    """A task whose lease this job has. Writes raise Stale once the lease is lost or the task is withdrawn."""

    def __init__(self, database: Database, leases: Leases, lease: Lease) -> None:
        self._redis, self._leases = database.redis, leases
        self.lease, self.task = lease, lease.task
        self._keys, self._number = TournamentKeys(lease.task.subject_id), lease.task.number
        # A task that is no longer open gets a value that no guard can match.
        self.listed_as: bytes = self._redis.hget(*lease.task.listing) or b"withdrawn"
        self.is_done = False

    def commit(self, commands: Sequence[Command] = (), done: bool = False) -> None:
        """`done` closes the task in the same write. After that, only the lease is renewed."""
        if self.is_done:
            self.hold()
            return
        key, field = self.task.listing
        closing = [("HDEL", key, field)] if done else []
        self.lease = self._leases.renew(self.lease, [(key, field, self.listed_as)], [*commands, *closing])
        self.is_done = done

    def hold(self) -> None:
        """Keep the bots' slots while the last calls come back, even if the task was withdrawn."""
        self.lease = self._leases.renew(self.lease, [], [])

    def begin(self) -> tuple[int, str | None]:
        """Count this attempt. Returns how many in a row have made no progress, and the last error."""
        failed = int(self._redis.hget(self._keys.attempts, self._number) or 0)
        error = self._redis.hget(self._keys.errors, self._number) if failed else None
        self.commit([("HSET", self._keys.attempts, self._number, failed + 1)])
        return failed, error.decode() if error else None

    def end(self, error: str | None = None) -> None:
        """Give the lease back. Without an error, the attempt does not count as failed."""
        commands: list[Command] = [("HDEL", self._keys.attempts, self._number)]
        if self.task.kind == "ping":  # It is never tried again.
            commands = [] if error is None else [("HDEL", *self.task.listing)]
        elif error and self._redis.hexists(*self.task.listing):
            commands = [("HSET", self._keys.errors, self._number, error)]
        self._leases.release(self.lease, commands)

    def checkpoint(self, seats: int = 2) -> Checkpoint:
        return unpack_checkpoint(self._redis.hget(self._keys.checkpoints, self._number), seats)

    def attendance(self, tournament: Tournament, entrant: int, settings: Settings) -> StoredAttendance:
        policy = policy_of(tournament)
        patience = settings.bot_wait_seconds if policy.patience is None else policy.patience
        fresh = Attendance(patience, policy.pauses_absent_bots)
        return read_attendance(self._redis, self._keys, entrant, fresh, self._leases.clock_offset())

    def keeping_attendance(self, entrant: int, attendance: Attendance, away: bool = False) -> list[Command]:
        """Commands that store an entrant's attendance. With `away`, the scheduler has it woken too."""
        offset = self._leases.clock_offset()
        commands = [keeping_attendance(self._keys, entrant, attendance, offset)]
        if away and attendance.away_until is not None:
            commands += [
                ("HSETNX", self._keys.away, entrant, attendance.away_until + offset),
                *WAKE_SCHEDULER,
            ]
        return commands

    @property
    def is_overdue(self) -> bool:
        return self.listed_as == OVERDUE

    def save_overdue(self, commands: Sequence[Command]) -> None:
        """Note that the entrant being woken has spent its patience."""
        self.commit([*commands, ("HSET", *self.task.listing, OVERDUE)])
        self.listed_as = OVERDUE

    def save_table(self, table_key: str, table: bytes | None) -> None:
        """None for rules that need no table of their own, or are too large for one."""
        self.commit([("SET", table_key, table)] if table else [], done=True)

    def save_match(
        self, match: Match, checkpoint: Checkpoint, progress: Progress, moved: bool, more: Sequence[Command]
    ) -> None:
        """Games, tallies and metrics are written together, so no game is lost or counted twice."""
        own = self._keys
        commands: list[Command] = [("HSET", own.matches, match.number, pack_match(match)), *more]
        if progress.games:
            commands += [("RPUSH", own.games(match.number), choices) for choices in progress.games]
            commands.append(("HINCRBY", own.head, "games_done", len(progress.games)))
            commands.append(("HINCRBY", own.head, "games_total", progress.extra_games))
        commands += [("HINCRBY", keys.COUNTERS, name, count) for name, count in progress.counters.items()]
        if match.finished:
            commands.append(("HDEL", own.checkpoints, match.number))
        elif moved:
            commands.append(("HSET", own.checkpoints, match.number, pack_checkpoint(checkpoint)))
            commands.append(("HSET", own.attempts, match.number, 1))
        self.commit(commands, done=match.finished)
