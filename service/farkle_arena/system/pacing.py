"""How long computing lets a process's other requests through: it stops for them between short slices.

Under gevent nothing else runs while Python computes. Work that calls `give_way` often takes turns with
all other such work, and the sockets are polled before each turn. So a quick request waits for one slice at a
time, however many slow ones there are. With real threads this only costs a little time.
"""

import gc
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

SLICE_SECONDS = 0.001
_FREED_AT_ONCE = 128

Item = TypeVar("Item")


class _Turns:
    """The line of work that is waiting for its next slice."""

    def __init__(self) -> None:
        self._line: deque[threading.Event] = deque()
        self._changing = threading.Lock()
        self.slice_ends = 0.0

    def wait(self) -> None:
        # Work that frees as much as it makes never wakes the collector, whose next pass would be long.
        gc.collect(1)
        called = threading.Event()
        with self._changing:
            self._line.append(called)
            self._line[0].set()
        try:
            called.wait()
            # gevent polls the sockets for a sleep above 0, and runs those that were ready during one of 0.
            time.sleep(1e-9)
            time.sleep(0)
        finally:
            with self._changing:
                self._line.remove(called)
                if self._line:
                    self._line[0].set()
        self.slice_ends = time.monotonic() + SLICE_SECONDS


_turns = _Turns()


def give_way(_progress: object = None) -> None:
    """Wait for another turn if the present slice is spent. Otherwise this is one look at the clock."""
    if time.monotonic() >= _turns.slice_ends:
        _turns.wait()


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """The items, giving way before each."""
    for item in items:
        give_way()
        yield item


def in_pieces(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    """Runs of `size` items, giving way between them."""
    for first in range(0, len(items), size):
        if first:
            give_way()
        yield items[first : first + size]


def let_go(items: list[Any]) -> None:
    """Empty a long list, giving way: freeing thousands of records is long work too."""
    while items:
        del items[-_FREED_AT_ONCE:]
        give_way()
