"""libcurl on the reactor: any number of transfers at once, each costing nothing while it waits."""

import socket
from collections.abc import Callable
from contextlib import suppress
from math import inf
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any

import pycurl

from .reactor import Reactor

OnEnd = Callable[[int, str], None]  # Takes libcurl's error code, 0 for none, and its message.

_EVENTS = {
    pycurl.POLL_IN: EVENT_READ,
    pycurl.POLL_OUT: EVENT_WRITE,
    pycurl.POLL_INOUT: EVENT_READ | EVENT_WRITE,
}
_READINESS = {
    EVENT_READ: pycurl.CSELECT_IN,
    EVENT_WRITE: pycurl.CSELECT_OUT,
    EVENT_READ | EVENT_WRITE: pycurl.CSELECT_IN | pycurl.CSELECT_OUT,
}
_MOST_CONNECTIONS = 128  # Kept in one pool, which is one bot's.


class Transfers:
    """The transfers of one process. They share its parsed certificate authorities."""

    def __init__(self, reactor: Reactor) -> None:
        self._reactor = reactor
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, _MOST_CONNECTIONS)
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)
        self._on_end: dict[pycurl.Curl, OnEnd] = {}
        self._parked: dict[int, int] = {}  # See `_watch`.
        self._watched: dict[int, int] = {}  # What libcurl waits for on each socket.
        self._in_parts: set[int] = set()  # Sockets on which a reply has come in parts.
        self._running = 0
        self._stirred = False
        self._alarm_at = inf
        reactor.flushes.append(self._flush)

    def start(self, curl: pycurl.Curl, on_end: OnEnd) -> None:
        self._on_end[curl] = on_end
        self._multi.add_handle(curl)
        self._running += 1
        self._stirred = True

    def stop(self, curl: pycurl.Curl) -> None:
        del self._on_end[curl]
        self._multi.remove_handle(curl)

    def close(self) -> None:
        for curl in list(self._on_end):
            self.stop(curl)
        self._multi.close()

    def drop_parked(self) -> None:
        """Call before opening a socket: a parked one may have been closed, and its number be used again."""
        while self._parked:
            self._reactor.unwatch(self._parked.popitem()[0])

    def _watch(self, wanted: int, descriptor: int, multi: Any, data: Any) -> None:
        """A kept connection is wanted again with its next call, so it is only parked: left on the reactor."""
        if wanted not in _EVENTS:
            if descriptor in self._watched:
                self._parked[descriptor] = self._watched.pop(descriptor)
            return
        self._watched[descriptor] = wanted
        if self._parked.pop(descriptor, None) != wanted:
            self._reactor.watch(descriptor, _EVENTS[wanted], self._on_ready)
        if descriptor in self._in_parts:  # libcurl reads a quick first part as it sends the request.
            _acknowledge(descriptor)

    def _on_ready(self, descriptor: int, events: int) -> None:
        if descriptor not in self._watched:
            self._parked.pop(descriptor, None)
            self._reactor.unwatch(descriptor)
            return
        running = self._multi.socket_action(descriptor, _READINESS[events])[1]
        if running == self._running and events == EVENT_READ:
            self._in_parts.add(descriptor)
            _acknowledge(descriptor)
        self._running, self._stirred = running, True

    def _flush(self) -> None:
        """Start what was added, hand back what has ended, and set libcurl's next timer."""
        if not self._stirred:
            return
        self._stirred, multi = False, self._multi
        if (milliseconds := multi.timeout()) == 0:
            self._running = multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)[1]
            milliseconds = multi.timeout()
        if milliseconds >= 0 and (due := self._reactor.clock + milliseconds / 1000) < self._alarm_at:
            self._alarm_at = due
            self._reactor.at(due, self._on_alarm)
        if self._running < len(self._on_end):
            _, succeeded, failed = multi.info_read()
            for curl in succeeded:
                self._on_end[curl](0, "")
            for curl, code, message in failed:
                self._on_end[curl](code, message)

    def _on_alarm(self) -> None:
        if self._reactor.clock >= self._alarm_at:
            self._alarm_at, self._stirred = inf, True
            self._flush()


def _acknowledge(descriptor: int) -> None:
    """Acknowledge part of a reply at once. Servers such as Java's hold back the rest until then: 40 ms."""
    if hasattr(socket, "TCP_QUICKACK"):
        with suppress(OSError):  # libcurl may have closed it.
            borrowed = socket.socket(fileno=descriptor)
            try:
                borrowed.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            finally:
                borrowed.detach()
