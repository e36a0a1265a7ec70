"""The solution of `five-dice`. Its `wins` ship in the package, and its offers are derived into the cache.

A command builds them itself. A server or a worker has a helper process do it, so that it neither stalls nor
grows. Numba is imported late, because only one helper builds the offers and the others wait for it.
"""

import hashlib
import io
import operator
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from farkle_arena.engine import PRESETS
from farkle_arena.solver.slices import Shared, Sliced, finish, reporting

from .cache import CachedFile

if TYPE_CHECKING:
    from farkle_arena.solver.throws import Throws

    from .solution import Chances, Solution

PRESET = "five-dice"
WINS_VERSION = 1
_OFFERS_VERSION = 1  # Raise it with any change to how the offers are derived or stored.
_RETRY_SECONDS = 600.0  # How long after a failed helper the next one may start.
_PAUSE_SECONDS = 0.001  # A slice of waiting, so that a loop with nothing else to do does not spin.
_HELPER = (sys.executable, "-P", "-c", f"from {__name__} import build; build()")


def solve_wins(progress: Callable[[float], None] | None = None) -> "Chances":
    """What `shipped_wins` has, worked out afresh."""
    from farkle_arena.solver.tables.shipped import shipped_table
    from farkle_arena.solver.throws import throws_for

    from .value_iteration import solving_wins

    return finish(solving_wins(throws_for(PRESETS[PRESET].rules, True), shipped_table(PRESET)), progress)


def pack_wins(wins: "Chances") -> bytes:
    np.savez_compressed(packed := io.BytesIO(), version=WINS_VERSION, wins=wins.astype("<f4"))
    return packed.getvalue()


@cache
def shipped_wins() -> "Chances":
    with np.load(io.BytesIO(_packed_wins())) as stored:
        wins: Chances = stored["wins"].astype(np.float32)
        return wins


def build(progress: Callable[[float], None] | None = None) -> memoryview | None:
    """Put the offers into the cache unless they are there. None if no folder can hold them."""
    return _file().build(lambda: finish(_deriving(), progress))


def _packed_wins() -> bytes:
    return (files("farkle_arena.solver") / "presets" / f"{PRESET}.npz").read_bytes()


@cache
def _file() -> CachedFile:
    digest = hashlib.sha256(_packed_wins()).hexdigest()[:16]
    return CachedFile(f"{PRESET}-offers", f"{_OFFERS_VERSION}-{sys.byteorder}-{digest}")


def _deriving() -> Generator[float, None, memoryview]:
    from farkle_arena.solver.throws import throws_for

    from .value_iteration import deriving_offers

    return deriving_offers(throws_for(PRESETS[PRESET].rules, True), shipped_wins())


_schedule_start: Callable[[Callable[[], None]], object] = operator.call


def start_helpers_with(schedule: Callable[[Callable[[], None]], object]) -> None:
    """For a server in which only one thread can start a process. `schedule` calls its argument there."""
    global _schedule_start
    _schedule_start = schedule


class Source:
    """Gets the offers for a process. They are identical whether they come from the cache or are derived."""

    def __init__(self) -> None:
        self._offers: memoryview | None = None
        self._helper: subprocess.Popen[bytes] | None = None
        self._next_helper_at = -float("inf")
        self._look = Shared(self._looking)

    def fetch(self, progress: Callable[[float], None] | None = None) -> None:
        """Load the offers, and build them in this process if the cache lacks them."""
        self._offers = self._offers or build(progress) or finish(_deriving(), progress)

    def checking(self) -> Sliced[bool]:
        """Whether the offers are in the cache. If not, it starts a helper to build them."""
        if not (self._offers or self._is_building()):
            yield from self._look.making()
        return self._offers is not None

    def awaiting(self, throws: "Throws") -> Sliced["Solution"]:
        """The solution, however long it takes. Where the cache cannot be had, it is kept in memory."""
        from .solution import Solution

        yield from self.checking()
        while self._is_building():
            time.sleep(_PAUSE_SECONDS)
            yield
        yield from self.checking()
        self._offers = self._offers or (yield from reporting(None, _deriving()))
        return Solution(throws, shipped_wins(), self._offers)

    def _is_building(self) -> bool:
        return self._helper is not None and self._helper.poll() is None

    def _looking(self) -> Sliced[None]:
        found = yield from _file().opening()
        self._offers, self._look = self._offers or found, Shared(self._looking)
        if self._offers is None and time.monotonic() > self._next_helper_at:
            self._next_helper_at = time.monotonic() + _RETRY_SECONDS
            _schedule_start(self._start_helper)

    def _start_helper(self) -> None:
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            self._helper = subprocess.Popen(_HELPER, stdin=quiet, stdout=quiet, stderr=quiet)
