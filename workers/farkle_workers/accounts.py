"""What each tournament has lately used of one process, and so whose turn it is there."""

from collections import deque
from dataclasses import dataclass, field
from math import inf
from typing import Generic, TypeVar

from farkle_arena.store.leases import LEASE_SECONDS
from farkle_arena.store.tasks import Task

from .transports.calls import Call

Run = TypeVar("Run")

FORGET_EVERY = 0.25  # Seconds.
_REMEMBERED = 0.97  # Each time, so half is forgotten in about six seconds.
_NEXT_TO_NOTHING = 0.002
# An even share among twenty large tournaments would make a match of two seconds last twenty.
_FEW_JOBS, _FIRST_SECONDS, _DISCOUNT = 4, 1.5, 16
_FULL_PLAY_SECONDS = 0.1  # Since a small tournament was last served.
_REST_SECONDS, _ALL_RESTS = 0.03, LEASE_SECONDS / 3


@dataclass(eq=False)
class Account(Generic[Run]):
    """One tournament's claim on the process."""

    spent: float = 0.0  # Seconds.
    jobs: int = 0
    ended: float = 0.0  # Jobs, forgotten as `spent` is. A large tournament's wakes are few at a time.
    arrivals: deque[tuple[Task, str]] = field(default_factory=deque)  # Each with its lease's token.
    calls: deque[tuple[Run, Call]] = field(default_factory=deque)
    computing: deque[Run] = field(default_factory=deque)

    @property
    def small(self) -> bool:
        return self.jobs + self.ended + len(self.arrivals) <= _FEW_JOBS and self.spent < _FIRST_SECONDS

    def rank(self) -> float:
        """The lowest is served first."""
        return self.spent / _DISCOUNT if self.small else self.spent

    @property
    def forgotten(self) -> bool:
        return self.spent < _NEXT_TO_NOTHING and not (self.jobs or self.arrivals)

    def forget_a_little(self) -> None:
        self.spent *= _REMEMBERED
        self.ended *= _REMEMBERED


class Beginnings(Generic[Run]):
    """Whose job begins next. Each takes some ten trips to Redis, during which nobody is served.

    While a small tournament is in full play, the others rest between theirs, the less the more are waiting.
    """

    def __init__(self) -> None:
        self.waiting: set[Account[Run]] = set()  # Those with arrivals.
        self._rest_until = self._small_served_at = -inf

    @property
    def due_at(self) -> float:
        if not self.waiting:
            return inf
        return -inf if any(account.small for account in self.waiting) else self._rest_until

    def add(self, account: Account[Run], task: Task, token: str) -> None:
        account.arrivals.append((task, token))
        self.waiting.add(account)

    def take(self, now: float) -> tuple[Account[Run], Task, str] | None:
        allowed = [account for account in self.waiting if account.small or now >= self._rest_until]
        if not allowed:
            return None
        if now - self._small_served_at < _FULL_PLAY_SECONDS:
            jobs = sum(len(account.arrivals) for account in self.waiting)
            self._rest_until = now + min(_REST_SECONDS, _ALL_RESTS / jobs)
        account = min(allowed, key=Account.rank)
        task, token = account.arrivals.popleft()
        if not account.arrivals:
            self.waiting.remove(account)
        return account, task, token

    def note_served(self, account: Account[Run], now: float) -> None:
        if account.small:
            self._small_served_at = now

    def clear(self) -> None:
        while self.waiting:
            self.waiting.pop().arrivals.clear()
