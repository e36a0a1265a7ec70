"""Waits for sockets, timers and other threads, on behalf of every transport in a process."""

import os
import selectors
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count

from .calls import Call

_STALL_SECONDS = 0.01  # Any more of our own delay between two looks at the sockets is not charged.

OnReady = Callable[[int, int], None]  # Takes the socket, and its events as `selectors` names them.


class Reactor:
    """One thread's event loop. Only `soon` may be called from another.

    Timers run on `clock`, which stops while this process is stalled, and only after the sockets have been
    read once more. So a deadline never passes for a reply that we were too busy to read.
    """

    def __init__(self) -> None:
        self.clock = 0.0
        self.now = time.monotonic()  # When the clock was last read.
        self.idle_seconds = 0.0  # All that it has spent waiting.
        self.ended: list[Call] = []
        self.flushes: list[Callable[[], None]] = []  # Transports' work that is best done in bulk.
        self._selector = selectors.DefaultSelector()
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()
        self._from_threads: deque[Callable[[], None]] = deque()
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        # As files, so that a thread that rings after the close cannot reach a reused descriptor.
        self._bell, self._bell_push = open(reader, "rb", 0), open(writer, "wb", 0)  # noqa: SIM115
        self.watch(reader, selectors.EVENT_READ, self._answer_bell)

    def watch(self, socket: int, events: int, on_ready: OnReady) -> None:
        self.unwatch(socket)
        self._selector.register(socket, events, on_ready)

    def unwatch(self, socket: int) -> None:
        with suppress(KeyError):
            self._selector.unregister(socket)

    def at(self, clock: float, action: Callable[[], None]) -> None:
        """Act once the clock has reached a time. A timer cannot be called off."""
        heappush(self._timers, (clock, next(self._order), action))

    def soon(self, action: Callable[[], None]) -> None:
        """Act on the reactor's thread."""
        self._from_threads.append(action)
        with suppress(ValueError, OSError):  # It was closed.
            self._bell_push.write(b"!")

    def read_clock(self, paused: float = 0.0) -> float:
        now = time.monotonic()
        self.clock += min(now - self.now, paused + _STALL_SECONDS)
        self.now = now
        return self.clock

    def flush(self) -> None:
        for flush in self.flushes:
            flush()

    def wait(self, longest: float) -> list[Call]:
        """The calls that have ended, after waiting up to `longest` seconds for something to happen."""
        timers, looked_at = self._timers, self.read_clock()
        pause = 0.0 if self.ended else max(min(longest, timers[0][0] - looked_at), 0.0) if timers else longest
        ready = self._selector.select(pause)
        self.idle_seconds += self.read_clock(pause) - looked_at
        for key, events in ready:
            key.data(key.fd, events)
        self.flush()
        while timers and timers[0][0] <= looked_at:
            heappop(timers)[2]()
            self.flush()
        ended, self.ended = self.ended, []
        return ended

    def close(self) -> None:
        self._selector.close()
        self._bell_push.close()
        self._bell.close()

    def _answer_bell(self, socket: int, events: int) -> None:
        self._bell.read(4096)
        while self._from_threads:
            self._from_threads.popleft()()
