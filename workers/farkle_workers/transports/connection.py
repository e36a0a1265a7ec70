"""One connection to a bot's server, and the call that is on it."""

import errno
import socket
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any

import pycurl

from farkle_arena.protocol.addresses import BotNetworks
from farkle_arena.protocol.faults import Failure

from .calls import Call, OurTrouble
from .curl import Dialler
from .framing import Head, Misspoken, reading, request_head
from .names import Name
from .reactor import Reactor

CONNECT_SECONDS = 4.0  # Room for two lost SYNs, which is how a full listen queue looks from here.
_LONGEST_IDLE_SECONDS = 118.0  # After two minutes, a router on the way may have forgotten it.
_JUST_READ_SECONDS = 0.002  # What a server says so soon could as well cross the next call on the wire.
_READ_BYTES, _READING_SECONDS = 16_384, 0.001  # A long reply in tiny pieces must not hold up other calls.
_OUR_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_ABSENT = (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_OPERATION_TIMEDOUT)


@dataclass(slots=True)
class Route:
    """What the connections to one URL share."""

    reactor: Reactor
    dialler: Dialler
    networks: BotNetworks
    ca_bundle: str
    url: str
    name: Name
    port: int
    share: pycurl.CurlShare
    on_due: Callable[[float], None]  # Is told each new time by which a call must have got on.
    on_end: Callable[["Connection"], None]
    head: bytes = b""  # How each request begins. Unknown until the first connection.
    keep_alive: bool | None = None  # Unknown until the first reply.


class Connection:
    """It is dialled when a call needs it, and again after it has closed."""

    call: Call  # The present one while it is `_busy`.

    def __init__(self, route: Route) -> None:
        self._route, self._reactor = route, route.reactor
        self.due = 0.0  # On the reactor's clock: when to give up dialling, or waiting for the reply.
        self.socket: int | None = None  # While it is open.
        self._dialled = self._busy = self._reused = self._keeping = self._paused = False
        self._began = self._time_left = self._idle_since = 0.0
        self._unsent: bytes | memoryview = b""
        self._reading: Generator[None, bytes, Head] | None = None  # From the reply's first byte.
        self._allowed: bool | None = None  # Whether any address that it tried was allowed.
        self._starved = False  # This machine had no socket to give.
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.URL, route.url)
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.SHARE, route.share)
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.CAINFO, route.ca_bundle)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)

    @property
    def has_reply(self) -> bool:
        """Whether the reply has begun."""
        return self._reading is not None

    def start(self, call: Call) -> None:
        self.call, self._busy, self._began = call, True, self._reactor.now
        self._reused = self._is_fit()
        if self._reused:
            self._send(call.timeout)
        else:
            self._dial(call.timeout)

    def give_up(self) -> None:
        """Its `due` has passed."""
        if self.socket is None:
            self._fail(Failure("unreachable", "No connection could be made in time.", may_pass=True))
        else:
            self._fail(Failure("timeout", f"No whole reply came within {self.call.timeout * 1000:.0f} ms."))

    def close(self) -> None:
        """For good. A call that is on it does not end."""
        self._hang_up()
        self._curl.close()

    def _is_fit(self) -> bool:
        """Whether it is open, and has said nothing unasked, such as a 408, since the reactor last looked."""
        idle = self._began - self._idle_since
        if self.socket is None or idle >= _LONGEST_IDLE_SECONDS:
            return False
        if idle < _JUST_READ_SECONDS:
            return True
        try:
            self._curl.recv(1)
        except BlockingIOError:
            return True
        except pycurl.error:
            pass
        return False

    def _dial(self, time_left: float) -> None:
        """The bot's time starts when the request is sent, so dialling takes none of `time_left`."""
        self._hang_up()
        route = self._route
        self._dialled, self._reused, self._allowed, self._starved = True, False, None, False
        self._time_left, self.due = time_left, self._reactor.clock + CONNECT_SECONDS
        addresses = ",".join(map(_bracketed, route.name.addresses))
        self._curl.setopt(pycurl.RESOLVE, [f"{_bracketed(route.name.host)}:{route.port}:{addresses}"])
        route.dialler.dial(self._curl, self._on_dialled)
        route.on_due(self.due)

    def _open_socket(self, purpose: int, target: Any) -> socket.socket | int:
        family, kind, protocol, address = target
        allowed = self._route.networks.allows(address[0])
        self._allowed = self._allowed or allowed
        try:
            return socket.socket(family, kind, protocol) if allowed else pycurl.SOCKET_BAD
        except OSError as error:
            self._starved = error.errno in _OUR_ERRNOS
            return pycurl.SOCKET_BAD

    def _on_dialled(self, code: int, message: str) -> None:
        if code:
            if self._starved or code in (pycurl.E_OUT_OF_MEMORY, pycurl.E_SSL_CACERT_BADFILE):
                self.call.trouble = OurTrouble(f"could not open a connection (curl error {code})")
            self._fail(self._why_not_dialled(code, message))
        elif (descriptor := self._curl.getinfo(pycurl.ACTIVESOCKET)) < 0:  # libcurl found it dead already.
            self._fail(_broken(""))
        else:
            route, self.socket = self._route, descriptor
            route.head = route.head or request_head(route.url, self._curl.getinfo(pycurl.EFFECTIVE_URL))
            self._reactor.watch(descriptor, EVENT_READ, self._on_ready)
            self._send(self._time_left)

    def _why_not_dialled(self, code: int, message: str) -> Failure:
        if self._allowed is False:
            return Failure("blocked_address", "The URL leads to an address where bots may not be.")
        if code == pycurl.E_PEER_FAILED_VERIFICATION:
            detail = "The TLS certificate is not trusted, or not for this name."
            return Failure("unreachable", detail, message)
        if code in _ABSENT:
            return Failure("unreachable", "Nothing answered at the bot's URL.", may_pass=True)
        return _broken(message)

    def _send(self, time_left: float) -> None:
        route, body = self._route, self.call.request
        self.due = due = self._reactor.clock + time_left
        self._keeping = keeping = bool(route.keep_alive)
        self._unsent = b"%s%sContent-Length: %d\r\n%s\r\n%s" % (
            route.head,
            self.call.signer.headers(body),
            len(body),
            b"" if keeping else b"Connection: close\r\n",
            body,
        )
        route.on_due(due)
        if not self._write():
            self._watch(EVENT_READ | EVENT_WRITE)

    def _write(self) -> bool:
        """Returns whether there is no more to write."""
        unsent = self._unsent
        try:
            while (sent := self._curl.send(unsent)) < len(unsent):
                unsent = memoryview(unsent)[sent:]
        except BlockingIOError:
            self._unsent = unsent
            return False
        except pycurl.error:  # Reading will tell why: a server may refuse a large body and hang up.
            self._keeping = False
        self._unsent = b""
        return True

    def _watch(self, events: int) -> None:
        assert self.socket is not None
        self._reactor.watch(self.socket, events, self._on_ready)

    def _on_ready(self, descriptor: int, events: int) -> None:
        if descriptor != self.socket:  # It was closed since the reactor looked.
            return
        if events != EVENT_READ and self._unsent and self._write():
            self._watch(EVENT_READ)
        until = time.monotonic() + _READING_SECONDS
        try:
            while True:
                received = self._curl.recv(_READ_BYTES)
                if not self._busy:  # Closed by the bot, or sent something that nobody asked for.
                    self._hang_up()
                    return
                if not self._reading:
                    if not received:
                        raise EOFError
                    self._reading = reading(self.call, received)
                    next(self._reading)
                elif received:
                    self._reading.send(received)
                else:
                    self._reading.throw(EOFError)
                if time.monotonic() > until:
                    break
        except StopIteration as whole:
            self._take(whole.value)
        except BlockingIOError:
            _acknowledge(descriptor)
        except Misspoken as error:
            self._fail(error.failure)
        except EOFError:
            self._on_broken("")
        except pycurl.error as error:
            self._on_broken(str(error.args[-1]))
        else:
            self._read_on_soon()

    def _read_on_soon(self) -> None:
        """TLS may hold more, which the socket would not show."""
        if not self._paused:
            self._paused = True
            self._reactor.at(self._reactor.clock, self._read_on)

    def _read_on(self) -> None:
        self._paused = False
        if self.socket is not None:
            self._on_ready(self.socket, EVENT_READ)

    def _take(self, head: Head) -> None:
        route = self._route
        if route.keep_alive is not False:
            # On a kept connection Python's http.server serves nobody else unless it has threads.
            route.keep_alive = not head.server.startswith(b"basehttp")
        if self._unsent or not (self._keeping and head.stays_open):
            self._hang_up()
        self._end()

    def _on_broken(self, message: str) -> None:
        if not self._busy:
            self._hang_up()
        elif self._reused and not self._reading:  # The bot may have closed it as the call went out.
            self._dial(self.due - self._reactor.clock)
        else:
            self._fail(_broken(message))

    def _fail(self, failure: Failure) -> None:
        self.call.failure = failure
        self._hang_up()
        self._end()

    def _end(self) -> None:
        self._busy, self._reading, self._idle_since = False, None, self._reactor.now
        self.call.seconds = self._idle_since - self._began
        self._route.on_end(self)

    def _hang_up(self) -> None:
        if self.socket is not None:
            self._reactor.unwatch(self.socket)
        if self._dialled:
            self._route.dialler.hang_up(self._curl)
        self.socket, self._dialled, self._unsent = None, False, b""


def _bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def _broken(message: str) -> Failure:
    detail = "The connection broke before a whole reply came."
    return Failure("unreachable", detail, message, may_pass=True, broken=True)


def _acknowledge(descriptor: int) -> None:
    """Acknowledge part of a reply at once. Servers such as Java's hold back the rest until then: 40 ms."""
    if hasattr(socket, "TCP_QUICKACK"):
        borrowed = socket.socket(fileno=descriptor)
        with suppress(OSError):
            borrowed.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        borrowed.detach()
