"""Calls to a bot's URL, each bounded in time, size and address."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from math import inf
from urllib.parse import urlsplit

import certifi
import pycurl

from farkle_arena.protocol.addresses import BotNetworks
from farkle_arena.protocol.faults import Failure

from .calls import Call
from .connection import CONNECT_SECONDS, Connection, Route
from .curl import Dialler
from .names import Name
from .reactor import Reactor

OVERDUE_SECONDS = 5.0
_UNRESOLVED = Failure("unreachable", "The name in the bot's URL did not resolve.", may_pass=True)


class HttpClient:
    """What the HTTP transports of one process share."""

    def __init__(self, reactor: Reactor, networks: BotNetworks, ca_bundle: str | None) -> None:
        self.reactor, self.networks, self.ca_bundle = reactor, networks, ca_bundle or certifi.where()
        self.dialler = Dialler(reactor)
        self.name = lru_cache(maxsize=4096)(partial(Name, reactor))


class HttpTransport:
    """One URL and its kept connections. It follows no redirect, decompresses nothing and uses no proxy.

    Deadlines are the reactor's, since libcurl's would blame the bot for a stall of ours.
    """

    def __init__(
        self, client: HttpClient, url: str, given_locally: bool, on_free: Callable[[], None]
    ) -> None:
        self._on_free, self._overdue = on_free, set[Call]()
        parts, share = urlsplit(url), pycurl.CurlShare()
        for shared in (pycurl.LOCK_DATA_CONNECT, pycurl.LOCK_DATA_DNS, pycurl.LOCK_DATA_SSL_SESSION):
            share.setopt(pycurl.SH_SHARE, shared)
        self._reactor, self._name = client.reactor, client.name(parts.hostname or "")
        self._route = Route(
            reactor=client.reactor,
            dialler=client.dialler,
            networks=client.networks.for_url(given_locally),
            ca_bundle=client.ca_bundle,
            url=url,
            name=self._name,
            port=parts.port or (443 if parts.scheme == "https" else 80),
            share=share,
            on_due=self._look_by,
            on_end=self._finish,
        )
        self._unaddressed: dict[Call, float] = {}  # Each with the time to give up on the name.
        self._in_flight: dict[Call, Connection] = {}
        self._idle: deque[Connection] = deque()  # The open ones last.
        self._alarm_at = inf

    @property
    def overdue(self) -> int:
        return len(self._overdue)

    def send(self, call: Call) -> None:
        if self._reactor.now >= self._name.stale_at:
            self._name.refresh(self._send_unaddressed)
        if self._name.addresses:
            self._in_flight[call] = connection = self._idle.pop() if self._idle else Connection(self._route)
            connection.start(call)
        else:
            self._unaddressed[call] = due = self._reactor.clock + max(call.timeout, CONNECT_SECONDS)
            self._look_by(due)

    def withdraw(self, call: Call) -> None:
        self._unaddressed.pop(call, None)
        if connection := self._in_flight.pop(call, None):
            connection.close()

    def close(self) -> None:
        for call in self._overdue:
            self.withdraw(call)
        while self._idle:
            self._idle.pop().close()
        self._route.share.close()

    def _finish(self, connection: Connection) -> None:
        call = connection.call
        del self._in_flight[call]
        if call in self._overdue:
            self._overdue.remove(call)
            self._on_free()
        else:
            self._reactor.ended.append(call)
        if connection.socket is not None:
            self._idle.append(connection)
            return
        self._idle.appendleft(connection)
        if call.failure and call.failure.may_pass:
            self._name.stale_at = -inf  # It may have moved.

    def _send_unaddressed(self) -> None:
        for call in list(self._unaddressed):
            if self._name.addresses:
                del self._unaddressed[call]
                self.send(call)
            else:
                self._give_up_on_name(call)

    def _give_up_on_name(self, call: Call) -> None:
        del self._unaddressed[call]
        call.failure = _UNRESOLVED
        self._reactor.ended.append(call)

    def _keep_slot(self, connection: Connection) -> None:
        """End a call as a timeout, but wait on for its reply: hanging up would not stop the bot's work."""
        call, connection.call = connection.call, replace(connection.call)
        self._in_flight[connection.call] = self._in_flight.pop(call)
        self._overdue.add(connection.call)
        connection.due += OVERDUE_SECONDS
        call.seconds = call.timeout
        call.failure = Failure("timeout", f"No whole reply came within {call.timeout * 1000:.0f} ms.")
        self._reactor.ended.append(call)

    def _look_by(self, clock: float) -> None:
        if clock < self._alarm_at:
            self._alarm_at = clock
            self._reactor.at(clock, partial(self._check_deadlines, clock))

    def _check_deadlines(self, clock: float) -> None:
        if clock != self._alarm_at:
            return
        self._alarm_at = inf
        for call in [call for call, due in self._unaddressed.items() if due <= clock]:
            self._give_up_on_name(call)
        for connection in [one for one in self._in_flight.values() if one.due <= clock]:
            if connection.socket is None or connection.call in self._overdue or connection.has_reply:
                connection.give_up()
            else:
                self._keep_slot(connection)
        dues = [*self._unaddressed.values(), *(connection.due for connection in self._in_flight.values())]
        self._look_by(min(dues, default=inf))
