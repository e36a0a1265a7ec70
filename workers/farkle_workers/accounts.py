"""What each tournament has lately used of one process, and what it has waiting there."""

from collections import deque
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from farkle_arena.store.tasks import Task

from .transports.calls import Call

Run = TypeVar("Run")

FORGET_EVERY = 0.25  # Seconds.
_REMEMBERED = 0.97  # Each time, so half is forgotten in about six seconds.
_NEXT_TO_NOTHING = 0.002
# An even share among twenty large tournaments would make a match of two seconds last twenty.
_FEW_JOBS, _FIRST_SECONDS, _DISCOUNT = 3, 1.5, 16


@dataclass(eq=False)
class Account(Generic[Run]):
    """One tournament's claim on the process."""

    spent: float = 0.0  # Seconds.
    jobs: int = 0
    arrivals: deque[tuple[Task, str]] = field(default_factory=deque)  # Each with its lease's token.
    calls: deque[tuple[Run, Call]] = field(default_factory=deque)
    computing: deque[Run] = field(default_factory=deque)

    def rank(self) -> float:
        """The lowest is served first."""
        small = self.jobs + len(self.arrivals) <= _FEW_JOBS and self.spent < _FIRST_SECONDS
        return self.spent / _DISCOUNT if small else self.spent

    @property
    def has_work(self) -> bool:
        return bool(self.calls or self.arrivals or self.computing)

    @property
    def forgotten(self) -> bool:
        return self.spent < _NEXT_TO_NOTHING and not (self.jobs or self.has_work)

    def forget_a_little(self) -> None:
        self.spent *= _REMEMBERED
