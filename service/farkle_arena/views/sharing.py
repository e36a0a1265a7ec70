"""Limits what public reads cost a process: each result is computed once and cached, and few run at once."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from math import inf
from typing import Any, NamedTuple, TypeVar

from farkle_arena.store.core.errors import Unavailable
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.system.long_reads import forbid_in_long_read, long_read

MOST_AT_ONCE = 8
MOST_FOR_A_SUBJECT = 3  # So that one tournament's readers leave room for the others'.
POSTED_GAMES = "posted games"  # One subject for all the games that clients hold.
MOST_WAITING_FOR_A_SUBJECT = 100
PATIENCE_SECONDS = 10.0  # How long a computation may wait to begin.
KEPT_BYTES = 32 * 2**20
FRESH_SECONDS = 1.0
_LONGEST_FRESH_SECONDS = 10.0
_REST = 4  # A result that is slow to compute stays fresh this many times as long as it took.
_ENTRY_BYTES = 500

Value = TypeVar("Value")


class Computations:
    """The long computations that are under way, and those that wait to begin."""

    def __init__(self) -> None:
        self._running: Counter[str] = Counter()
        self._waiting: Counter[str] = Counter()
        self._changed = threading.Condition()

    @contextmanager
    def admitted(self, subject: str) -> Iterator[None]:
        """Wait until one more computation about `subject` may run, or raise `busy`.

        Call `long_read` inside it. These limits bound the queue for the thread that runs long reads.
        """
        forbid_in_long_read("another computation")
        one = Counter([subject])
        with self._changed:
            self._waiting += one
            try:
                if self._waiting[subject] > MOST_WAITING_FOR_A_SUBJECT or not self._changed.wait_for(
                    lambda: self._has_room(subject), PATIENCE_SECONDS
                ):
                    detail = "Too many results are being worked out at once. Try again shortly."
                    raise Unavailable("busy", detail, retry_after=2)
            finally:
                self._waiting -= one
            self._running += one
        try:
            yield
        finally:
            with self._changed:
                self._running -= one
                self._changed.notify_all()

    def _has_room(self, subject: str) -> bool:
        return self._running.total() < MOST_AT_ONCE and self._running[subject] < MOST_FOR_A_SUBJECT


class _Kept(NamedTuple):
    value: Any
    size: int
    stale_at: float


class SharedResults:
    """A cache of the most recently read results. Readers who ask for the same one share its computation."""

    def __init__(self, computations: Computations, clock: Callable[[], float] = time.monotonic) -> None:
        self._computations, self._clock = computations, clock
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._size = 0
        self._under_way: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def get(
        self,
        subject: str,
        what: Hashable,
        compute: Callable[[], Value],
        size: Callable[[Value], int],
        live: bool = False,
    ) -> Value:
        """The result of `compute`, which nobody may change. `size` gives the bytes that it takes, roughly.

        `compute` runs as a long read. `what` must hold everything that the result depends on, unless it
        is `live`. A live result goes stale. One reader then computes it again, and meanwhile the others
        get the old result, unless that is long out of date.
        """
        forbid_in_long_read("a shared result")
        key = (subject, what)
        mine: Future[Value] = Future()
        with self._lock:
            if kept := self._kept.get(key):
                self._kept.move_to_end(key)
                grace = _LONGEST_FRESH_SECONDS if key in self._under_way else 0
                if self._clock() < kept.stale_at + grace:
                    value: Value = kept.value
                    return value
            coming: Future[Value] = self._under_way.setdefault(key, mine)
        if coming is mine:
            try:
                with self._computations.admitted(subject):
                    began, value = self._clock(), long_read(compute)
                now = self._clock()
                fresh = min(max(FRESH_SECONDS, _REST * (now - began)), _LONGEST_FRESH_SECONDS)
                self._keep(key, _Kept(value, size(value) + _ENTRY_BYTES, now + fresh if live else inf))
                mine.set_result(value)
            except BaseException as error:
                mine.set_exception(error)
            finally:
                del self._under_way[key]
        return coming.result()

    def _keep(self, key: Hashable, kept: _Kept) -> None:
        with self._lock:
            if old := self._kept.pop(key, None):
                self._size -= old.size
            if kept.size <= KEPT_BYTES // 2:
                self._kept[key] = kept
                self._size += kept.size
            while self._size > KEPT_BYTES:
                self._size -= self._kept.popitem(last=False)[1].size


def cache_key(tournament: Tournament) -> Hashable:
    """What a shared result about a tournament depends on, apart from its games.

    Until the start its entrants follow the registered bots, whose changes do not raise its revision.
    """
    if tournament.status != "scheduled":
        return tournament.revision
    return tournament.revision, *((bot.id, bot.name, bot.version) for bot in tournament.entrants)


_computations = Computations()
computing = _computations.admitted
shared = SharedResults(_computations).get
