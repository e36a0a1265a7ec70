"""Calls to a bot's URL, each bounded in time, size and address."""

import errno
import socket
from functools import lru_cache, partial
from math import inf
from typing import Any
from urllib.parse import urlsplit

import certifi
import pycurl

from farkle_arena.protocol.addresses import BotNetworks
from farkle_arena.protocol.faults import Failure

from .calls import Call, OurTrouble
from .curl import Transfers
from .names import Name
from .reactor import Reactor

CONNECT_SECONDS = 4.0  # Room for two lost SYNs, which is how a full listen queue looks from here.

_BROKEN = (
    pycurl.E_GOT_NOTHING,
    pycurl.E_SEND_ERROR,
    pycurl.E_RECV_ERROR,
    pycurl.E_PARTIAL_FILE,
    pycurl.E_SSL_CONNECT_ERROR,
)
_ABSENT = (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_OPERATION_TIMEDOUT)
_OUR_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)
_SMALL_BUFFER, _LARGE_BUFFER = 16_384, 120_000  # libcurl allocates one for each call that it sends.
_E_TOO_LARGE = 100  # pycurl has no name for it.
_UNRESOLVED = Failure("unreachable", "The name in the bot's URL did not resolve.", may_pass=True)


class HttpClient:
    """What the HTTP transports of one process share."""

    def __init__(self, reactor: Reactor, networks: BotNetworks, ca_bundle: str | None) -> None:
        self.reactor, self.networks, self.ca_bundle = reactor, networks, ca_bundle or certifi.where()
        self.transfers = Transfers(reactor)
        self.name = lru_cache(maxsize=4096)(partial(Name, reactor))


class HttpTransport:
    """One URL and its kept connections. It follows no redirect, decompresses nothing and uses no proxy.

    Deadlines are the reactor's, since libcurl's would blame the bot for a stall of ours.
    """

    def __init__(self, client: HttpClient, url: str) -> None:
        self.client, self.url, self._reactor = client, url, client.reactor
        self.keep_alive: bool | None = None  # Unknown until the first reply.
        self.share = pycurl.CurlShare()
        for shared in (pycurl.LOCK_DATA_CONNECT, pycurl.LOCK_DATA_DNS, pycurl.LOCK_DATA_SSL_SESSION):
            self.share.setopt(pycurl.SH_SHARE, shared)
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
        self.name, self.authority = client.name(host), f"{_bracketed(host)}:{port}"
        self._unaddressed: dict[Call, float] = {}  # Each with the time to give up on the name.
        self._in_flight: dict[Call, _Handle] = {}
        self._idle: list[_Handle] = []
        self._alarm_at = inf

    def send(self, call: Call) -> None:
        reactor = self._reactor
        if reactor.now >= self.name.stale_at:
            self.name.refresh(self._send_unaddressed)
        if not self.name.addresses:
            self._unaddressed[call] = deadline = reactor.clock + max(call.timeout, CONNECT_SECONDS)
        else:
            self._in_flight[call] = handle = self._idle.pop() if self._idle else _Handle(self)
            handle.start(call)
            deadline = reactor.clock + min(call.timeout, CONNECT_SECONDS)
        if deadline < self._alarm_at:
            self._set_alarm(deadline)

    def withdraw(self, call: Call) -> None:
        self._unaddressed.pop(call, None)
        if handle := self._in_flight.pop(call, None):
            self.client.transfers.stop(handle.curl)
            handle.curl.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().curl.close()
        self.share.close()

    def finish(self, handle: "_Handle", failure: Failure | None) -> None:
        call, curl = handle.call, handle.curl
        call.status = status = curl.getinfo(pycurl.RESPONSE_CODE) or None
        if status != 200:
            call.retry_after = curl.getinfo(pycurl.RETRY_AFTER)
        call.reply, call.failure, call.seconds = handle.reply, failure, self._reactor.now - handle.began
        self.client.transfers.stop(curl)
        del self._in_flight[call]
        self._reactor.ended.append(call)
        if failure and failure.may_pass:
            self.name.stale_at = -inf  # It may have moved.
        if handle.sniffing:
            curl.close()  # Later handles are set up for what it found.
        else:
            self._idle.append(handle)

    def _send_unaddressed(self) -> None:
        for call in list(self._unaddressed):
            if self.name.addresses:
                del self._unaddressed[call]
                self.send(call)
            else:
                self._give_up_on_name(call)

    def _give_up_on_name(self, call: Call) -> None:
        del self._unaddressed[call]
        call.failure = _UNRESOLVED
        self._reactor.ended.append(call)

    def _set_alarm(self, clock: float) -> None:
        self._alarm_at = clock
        self._reactor.at(clock, partial(self._check_deadlines, clock))

    def _check_deadlines(self, clock: float) -> None:
        if clock != self._alarm_at:
            return
        self._alarm_at = inf
        for call in [call for call, deadline in self._unaddressed.items() if deadline <= clock]:
            self._give_up_on_name(call)
        deadlines = list(self._unaddressed.values())
        for handle in list(self._in_flight.values()):
            deadline, failure = handle.deadline(clock)
            if deadline <= clock:
                self.finish(handle, failure)
            else:
                deadlines.append(deadline)
        if deadlines:
            self._set_alarm(min(deadlines))


def _bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address


class _Handle:
    """A curl handle, used again and again for one URL."""

    call: Call

    def __init__(self, transport: HttpTransport) -> None:
        self._transport, self._client = transport, transport.client
        self.reply, self._buffer = b"", 0
        self.began = self._sent_at = 0.0
        self._allowed: bool | None = None  # Whether any address that it tried was allowed.
        self._error: OSError | None = None
        self._addresses: list[str] = []
        self.curl = curl = pycurl.Curl()
        curl.setopt(pycurl.URL, transport.url)
        curl.setopt(pycurl.SHARE, transport.share)
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.CAINFO, self._client.ca_bundle)
        curl.setopt(pycurl.USERAGENT, "farkle-arena")
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        curl.setopt(pycurl.WRITEFUNCTION, self._write)
        self._headers = [b"Content-Type: application/json", b"Accept-Encoding: identity", b"Expect:"]
        if not transport.keep_alive:
            self._headers.append(b"Connection: close")
            curl.setopt(pycurl.FORBID_REUSE, True)
        self.sniffing = transport.keep_alive is None
        if self.sniffing:
            curl.setopt(pycurl.HEADERFUNCTION, self._sniff)

    def start(self, call: Call) -> None:
        curl, reactor = self.curl, self._client.reactor
        self.call, self.reply, self._allowed, self._error = call, b"", None, None
        self.began, self._sent_at = reactor.now, reactor.clock
        if self._addresses is not self._transport.name.addresses:
            self._addresses = self._transport.name.addresses
            addresses = ",".join(map(_bracketed, self._addresses))
            curl.setopt(pycurl.RESOLVE, [f"{self._transport.authority}:{addresses}"])
        if (buffer := _LARGE_BUFFER if len(call.request) > _SMALL_BUFFER else _SMALL_BUFFER) != self._buffer:
            self._buffer = buffer
            curl.setopt(pycurl.UPLOAD_BUFFERSIZE, buffer)
        curl.setopt(pycurl.HTTPHEADER, call.signer.headers(call.request) + self._headers)
        curl.setopt(pycurl.POSTFIELDS, call.request)
        self._client.transfers.start(curl, self._on_end)

    def deadline(self, clock: float) -> tuple[float, Failure]:
        """When to look at the call again, and its failure if that time has come.

        The bot's time starts when the request is sent, so time spent connecting moves it.
        """
        timeout = self.call.timeout
        if connecting := self.curl.getinfo(pycurl.PRETRANSFER_TIME):
            late = Failure("timeout", f"No whole reply came within {timeout * 1000:.0f} ms.")
            return self._sent_at + connecting + timeout, late
        absent = Failure("unreachable", "No connection could be made in time.", may_pass=True)
        return min(self._sent_at + CONNECT_SECONDS, clock + timeout), absent

    def _on_end(self, code: int, message: str) -> None:
        if code and (self._error or code in (pycurl.E_OUT_OF_MEMORY, pycurl.E_SSL_CACERT_BADFILE)):
            self.call.trouble = OurTrouble(f"could not open a connection (curl error {code})")
        self._transport.finish(self, self._failure(code, message) if code else None)

    def _open_socket(self, purpose: int, target: Any) -> socket.socket | int:
        family, kind, protocol, address = target
        allowed = self._client.networks.allows(address[0])
        self._allowed = self._allowed or allowed
        self._client.transfers.drop_parked()
        try:
            return socket.socket(family, kind, protocol) if allowed else pycurl.SOCKET_BAD
        except OSError as error:
            self._error = error if error.errno in _OUR_ERRNOS else None
            return pycurl.SOCKET_BAD

    def _write(self, chunk: bytes) -> int | None:
        self.reply += chunk
        return 0 if len(self.reply) > self.call.max_reply else None

    def _sniff(self, header: bytes) -> None:
        # On a kept connection Python's http.server serves nobody else unless it has threads.
        if header.lower().startswith(b"server: basehttp"):
            self._transport.keep_alive = False
        elif not header.strip() and self._transport.keep_alive is None:
            self._transport.keep_alive = True

    def _failure(self, code: int, message: str) -> Failure:
        if self._allowed is False:
            return Failure("blocked_address", "The URL leads to an address where bots may not be.")
        if len(self.reply) > self.call.max_reply:
            return Failure("too_large", f"The reply is longer than {self.call.max_reply} bytes.")
        if code == _E_TOO_LARGE or "too large" in message.lower():
            return Failure("too_large", "The reply's headers are too long.")
        if code == pycurl.E_PEER_FAILED_VERIFICATION:
            return Failure(
                "unreachable", "The TLS certificate is not trusted, or not for this name.", message
            )
        if code in _BROKEN:
            detail = "The connection broke before a whole reply came."
            return Failure("unreachable", detail, message, may_pass=True, broken=True)
        if code in _ABSENT:
            return Failure("unreachable", "Nothing answered at the bot's URL.", may_pass=True)
        return Failure("bad_reply", "The reply is not HTTP.", message)
