"""libcurl on the reactor. It makes any number of connections at once, TLS included."""

from collections.abc import Callable
from math import inf
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any

import pycurl

from .reactor import Reactor

OnDialled = Callable[[int, str], None]  # Takes libcurl's error code, 0 for none, and its message.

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


class Dialler:
    """For the `CONNECT_ONLY` handles of one process. They share its parsed certificate authorities."""

    def __init__(self, reactor: Reactor) -> None:
        self._reactor = reactor
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)
        self._dialling: dict[pycurl.Curl, OnDialled] = {}
        self._stirred = False
        self._alarm_at = inf
        reactor.flushes.append(self._flush)

    def dial(self, curl: pycurl.Curl, then: OnDialled) -> None:
        self._dialling[curl] = then
        self._multi.add_handle(curl)
        self._stirred = True

    def hang_up(self, curl: pycurl.Curl) -> None:
        """Once for each `dial`, however far that has got."""
        self._dialling.pop(curl, None)
        self._multi.remove_handle(curl)

    def close(self) -> None:
        self._multi.close()

    def _watch(self, wanted: int, descriptor: int, multi: Any, data: Any) -> None:
        if wanted in _EVENTS:
            self._reactor.watch(descriptor, _EVENTS[wanted], self._on_ready)
        else:
            self._reactor.unwatch(descriptor)

    def _on_ready(self, descriptor: int, events: int) -> None:
        self._multi.socket_action(descriptor, _READINESS[events])
        self._stirred = True

    def _flush(self) -> None:
        """Start what was added, set libcurl's next timer, and hand over what has been dialled."""
        multi = self._multi
        while self._stirred:
            self._stirred = False
            if (milliseconds := multi.timeout()) == 0:
                multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
                milliseconds = multi.timeout()
            if milliseconds >= 0 and (due := self._reactor.clock + milliseconds / 1000) < self._alarm_at:
                self._alarm_at = due
                self._reactor.at(due, self._on_alarm)
            _, succeeded, failed = multi.info_read()
            for curl in succeeded:
                self._dialling.pop(curl)(0, "")
            for curl, code, message in failed:
                self._dialling.pop(curl)(code, message)

    def _on_alarm(self) -> None:
        if self._reactor.clock >= self._alarm_at:
            self._alarm_at, self._stirred = inf, True
            self._flush()
