"""The things that a worker can be given to do."""

from typing import Literal, NamedTuple

from farkle_arena.store.core import keys
from farkle_arena.store.core.keys import TournamentKeys

TaskKind = Literal["match", "solve", "ping", "wake"]

# A task's number is its match's, or one of these. They are stored in leases and in RQ jobs.
SOLVE = -1
PING = -2
_FIRST_WAKE = -3  # Less the entrant's index.


class Task(NamedTuple):
    """Playing a match, solving a tournament's rules, waking one of its entrants, or pinging a bot."""

    subject_id: str  # The tournament's, or for a ping the bot's.
    number: int

    def __str__(self) -> str:
        return f"{self.subject_id}:{self.number}"

    @classmethod
    def waking(cls, tournament_id: str, entrant: int) -> "Task":
        return cls(tournament_id, _FIRST_WAKE - entrant)

    @property
    def kind(self) -> TaskKind:
        if self.number >= 0:
            return "match"
        return "solve" if self.number == SOLVE else "ping" if self.number == PING else "wake"

    @property
    def entrant(self) -> int:
        """Whom a task of kind `wake` wakes."""
        return _FIRST_WAKE - self.number

    @property
    def listing(self) -> tuple[str, str | int]:
        """The hash and the field that say that the task is still to do."""
        if self.kind == "ping":
            return keys.PINGS, self.subject_id
        own = TournamentKeys(self.subject_id)
        return (own.away, self.entrant) if self.kind == "wake" else (own.open, self.number)
