"""Looks up bots' host names on threads of ours. libcurl waits for its own whenever a call is given up."""

import threading
from collections.abc import Callable
from functools import partial
from math import inf

from farkle_arena.protocol.addresses import look_up

from .reactor import Reactor

FRESH_SECONDS = 60.0


class Name:
    """A host's last known addresses. They stay in use while it is looked up again, and if that fails."""

    def __init__(self, reactor: Reactor, host: str) -> None:
        self._reactor, self.host = reactor, host
        self.addresses: list[str] = []
        self.stale_at = -inf
        self._listeners: set[Callable[[], None]] | None = None  # Of the look-up under way.

    def refresh(self, then: Callable[[], None]) -> None:
        if self._listeners is None:
            self._listeners = set()
            threading.Thread(target=self._look_up, daemon=True).start()
        self._listeners.add(then)

    def _look_up(self) -> None:
        self._reactor.soon(partial(self._take, look_up(self.host)))

    def _take(self, addresses: list[str]) -> None:
        self.addresses = addresses or self.addresses
        self.stale_at = self._reactor.now + FRESH_SECONDS if self.addresses else -inf
        listeners, self._listeners = self._listeners, None
        for listener in listeners or ():
            listener()
