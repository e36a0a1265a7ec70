"""Posts to one URL, with limits on time, size and address.

It follows no redirect, decompresses nothing and uses no proxy. General clients cost twice the CPU for a call.
"""

import asyncio
import errno
import ssl
import threading
import time
from base64 import b64encode
from concurrent.futures import Future
from functools import cache
from math import inf
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

import certifi

from .addresses import BotNetworks, look_up
from .deadlines import in_time
from .faults import Failure
from .http_connection import HttpConnection, broken
from .replies import LocalError, Reply

CONNECT_SECONDS = 4.0  # Room for two lost SYNs, which is how a full listen queue looks from here.
_ADDRESSES_TRIED = 3
_ADDRESSES_KEPT_SECONDS = 60.0
_LONGEST_IDLE_SECONDS = 118.0  # After two minutes, a router on the way may have forgotten a connection.
# Retry on a connection that breaks this soon. The server had probably closed it, and the bot gained no time.
_STALE_SECONDS = 0.1
_OUR_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


class HttpClient:
    """One URL, and the connections to it that are kept alive."""

    def __init__(self, url: str, networks: BotNetworks, ca_bundle: str | None = None) -> None:
        parts = urlsplit(url)
        self.url, self._networks, self._ca_bundle = url, networks, ca_bundle
        self._secure = parts.scheme == "https"
        self._host, self._port = parts.hostname or "", parts.port or (443 if self._secure else 80)
        self._head = _request_head(url)
        self._keep_alive = True
        self._idle: list[tuple[HttpConnection, float]] = []  # Each with the time of its last reply.
        self._addresses: list[str] = []
        self._lookup: Future[list[str]] | None = None
        self._looked_up_at = -inf

    async def post(self, body: bytes, headers: str, timeout: float, max_reply: int) -> Reply:
        """`headers` are whole lines. The timeout does not include the time taken to connect."""
        closing = "" if self._keep_alive else "Connection: close\r\n"
        request = f"{self._head}{headers}{closing}Content-Length: {len(body)}\r\n\r\n".encode() + body
        kept = self._kept_connection()
        reply = await self._exchange(kept, request, timeout, max_reply)
        hung_up = reply.status is None and reply.failure is not None and reply.failure.broken
        # The server may have closed the connection just as the request went out, with a 408 or without.
        if (hung_up and reply.seconds < _STALE_SECONDS) or (kept and (hung_up or reply.status == 408)):
            spent = reply.seconds
            reply = await self._exchange(None, request, max(timeout - spent, 0.0), max_reply)
            reply.seconds += spent
        if reply.timed_out:
            reply.failure = Failure("timeout", f"No whole reply came within {timeout * 1000:.0f} ms.")
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    async def _exchange(
        self, kept: HttpConnection | None, request: bytes, timeout: float, max_reply: int
    ) -> Reply:
        connection = kept or await self._connect()
        if isinstance(connection, Failure):
            return Reply(failure=connection)
        sent_at, coming = time.monotonic(), connection.send(request, max_reply)
        try:
            reply = coming.result() if await in_time(coming, timeout) else connection.time_out()
        except asyncio.CancelledError:
            connection.close()
            raise
        reply.seconds = time.monotonic() - sent_at
        # Python's single-threaded http.server blocks other clients while a connection is open, so close it.
        # Over HTTPS the peer is a tunnel, which may limit new connections, so keep that one open.
        if connection.server.startswith(b"BaseHTTP") and not self._secure:
            self._keep_alive = False
        if self._keep_alive and connection.reusable:
            self._idle.append((connection, time.monotonic()))
        elif not reply.unfinished:
            connection.close()
        return reply

    def _kept_connection(self) -> HttpConnection | None:
        while self._idle:
            connection, since = self._idle.pop()
            if connection.reusable and time.monotonic() - since < _LONGEST_IDLE_SECONDS:
                return connection
            connection.close()
        return None

    async def _connect(self) -> HttpConnection | Failure:
        """Each address is checked here, and that very address is connected to, so DNS cannot swap it."""
        if not (addresses := await self._resolve()):
            return Failure("unreachable", "The name in the bot's URL did not resolve.", transient=True)
        failure = Failure("blocked_address", "The URL leads to an address where bots may not be.")
        for address in [*filter(self._networks.allows, addresses)][:_ADDRESSES_TRIED]:
            if not isinstance(opened := await self._connect_to(address), Failure):
                self._addresses = sorted(addresses, key=lambda other: other != address)
                return opened
            failure = opened
            if failure.broken or not failure.transient:
                break  # The server is there, so no other address would help.
        if failure.transient:
            self._looked_up_at = -inf  # The host may have moved.
        return failure

    async def _connect_to(self, address: str) -> HttpConnection | Failure:
        tls, name = (_tls_context(self._ca_bundle), self._host.rstrip(".")) if self._secure else (None, None)
        connecting = asyncio.ensure_future(
            asyncio.get_running_loop().create_connection(
                HttpConnection, address, self._port, ssl=tls, server_hostname=name
            )
        )
        try:
            if await in_time(connecting, CONNECT_SECONDS):
                return connecting.result()[1]
        except ssl.SSLCertVerificationError as error:
            detail = "The TLS certificate is not trusted, or not for this name."
            return Failure("unreachable", detail, error.verify_message)
        except (ssl.SSLError, ConnectionResetError, ConnectionAbortedError, UnicodeError) as error:
            return broken(str(error))
        except OSError as error:
            if error.errno in _OUR_ERRNOS:
                raise LocalError(f"could not open a connection ({error.strerror})") from error
        finally:
            connecting.cancel()
        return Failure("unreachable", "Nothing answered at the bot's URL.", transient=True)

    async def _resolve(self) -> list[str]:
        """The host's addresses, IPv4 first. The last known ones serve if the resolver fails or is slow."""
        if time.monotonic() - self._looked_up_at > _ADDRESSES_KEPT_SECONDS:
            if self._lookup is None or self._lookup.done():
                self._lookup = _start_lookup(self._host)
            lookup = asyncio.wrap_future(self._lookup)
            if await in_time(lookup, CONNECT_SECONDS) and (found := lookup.result()):
                if set(found) != set(self._addresses):
                    self._addresses = sorted(found, key=lambda address: ":" in address)
                self._looked_up_at = time.monotonic()
        return self._addresses


def _start_lookup(host: str) -> Future[list[str]]:
    """A look-up cannot be interrupted. In a thread of its own, a slow one delays no other, and no exit."""
    found: Future[list[str]] = Future()
    threading.Thread(target=lambda: found.set_result(look_up(host)), daemon=True).start()
    return found


@cache
def _tls_context(ca_bundle: str | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_bundle or certifi.where())
    except OSError as error:
        raise LocalError("could not read the certificate authorities") from error
    # From Python 3.13 the default refuses the certificates of many schools' own authorities.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _request_head(url: str) -> str:
    """The lines that every request to a URL begins with."""
    parts = urlsplit(url)
    path = urljoin("/", f"/.{parts.path}")  # Resolves `.` and `..`.
    query = f"?{parts.query}" if "?" in url.partition("#")[0] else ""
    host = parts.netloc.rpartition("@")[2].removesuffix(":443" if parts.scheme == "https" else ":80")
    lines = [f"POST {path}{query} HTTP/1.1", f"Host: {host}"]
    if parts.username or parts.password:
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        lines.append(f"Authorization: Basic {b64encode(login).decode()}")
    lines += ["User-Agent: farkle-arena", "Accept: */*", "Accept-Encoding: identity"]
    return "\r\n".join([*lines, "Content-Type: application/json", ""])
