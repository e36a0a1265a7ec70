"""One HTTP/1.1 connection, whose replies httptools parses."""

import asyncio
import re
import socket
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import cast

import httptools

from .faults import Failure
from .replies import Reply, too_large

MOST_HEADER_BYTES = 300 * 1024
_MOST_BYTES_FOR_A_BYTE = 6  # When each byte of a body comes in a chunk of its own.
_LONGEST_RETRY_AFTER = 6 * 3600


class HttpConnection(asyncio.Protocol):
    """It carries one request at a time. asyncio calls the methods of its Protocol, and httptools `on_…`."""

    def __init__(self) -> None:
        self.server = b""  # The `Server` header of the latest reply.
        self._coming: asyncio.Future[Reply] | None = None  # While a reply is awaited.
        self._open, self._keep_alive = True, False
        self._parser = httptools.HttpResponseParser(self)
        # Many bots have home-made servers. Leniency is safe here, since no reply is passed on to anyone.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_chunked_length=True,
            lenient_transfer_encoding=True,
            lenient_version=True,
            lenient_optional_cr_before_lf=True,
            lenient_optional_crlf_after_chunk=True,
            lenient_spaces_after_chunk_size=True,
        )

    @property
    def reusable(self) -> bool:
        return self._open and self._keep_alive

    def send(self, request: bytes, max_reply: int) -> asyncio.Future[Reply]:
        coming = self._coming = asyncio.get_running_loop().create_future()
        self._max_reply, self._received, self._keep_alive = max_reply, 0, False
        self._status: int | None = None
        self._headers: dict[bytes, bytes] = {}
        self._body = bytearray()
        if self._open:
            self._transport.write(request)
        else:
            self._finish(broken())
        return coming

    def time_out(self) -> Reply:
        """What has arrived by the deadline. If nothing has, the bot may still be working on the request."""
        reply = self._reply(Failure("timeout", ""))
        if self._coming and not self._received:
            reply.unfinished = self._coming
            self._coming.add_done_callback(lambda _: self.close())
        return reply

    def close(self) -> None:
        self._open, self._coming = False, None
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if not self._coming:  # Nobody asked for this.
            self.close()
            return
        self._received += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self._fail(Failure("bad_reply", "The reply is not HTTP.", f"{error}."))
        if not self._coming:
            return
        body_room = 0 if self._status is None else _MOST_BYTES_FOR_A_BYTE * self._max_reply
        if self._received > MOST_HEADER_BYTES + body_room:
            self._fail(Failure("too_large", "The reply's headers are too long."))
        else:
            self._acknowledge()

    def connection_lost(self, error: Exception | None) -> None:
        self._open = False
        if not self._coming:
            return
        has_length = (
            b"content-length" in self._headers
            or b"chunked" in self._headers.get(b"transfer-encoding", b"").lower()
        )
        if self._status is None and self._parser.get_status_code() >= 200 and self._received:
            self._status = self._parser.get_status_code()
            self._finish(Failure("bad_reply", "The reply is not HTTP. No blank line ends its headers."))
        elif self._status is None or has_length or error:
            self._finish(broken(str(error or "")))
        else:  # A reply with no length ends when its connection does.
            self._finish()

    def on_message_begin(self) -> None:
        self._headers = {}
        if not self._coming:  # A second reply to one request.
            self.close()

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:  # Lower ones say that the reply is on its way.
            self._status, self.server = status, self._headers.get(b"server", b"")

    def on_body(self, piece: bytes) -> None:
        if self._coming:
            self._body += piece
            if len(self._body) > self._max_reply:
                self._fail(too_large(self._max_reply))

    def on_message_complete(self) -> None:
        if self._status is not None:
            # A server may answer before it has read the whole request, to refuse it.
            self._keep_alive = (
                self._parser.should_keep_alive() and not self._transport.get_write_buffer_size()
            )
            self._finish()

    def _reply(self, failure: Failure | None) -> Reply:
        retry_after = self._headers.get(b"retry-after")
        return Reply(
            self._status,
            bytes(self._body),
            failure,
            retry_after=_seconds(retry_after) if retry_after else 0.0,
        )

    def _finish(self, failure: Failure | None = None) -> None:
        if self._coming and not self._coming.done():
            self._coming.set_result(self._reply(failure))
        self._coming = None

    def _fail(self, failure: Failure) -> None:
        self._finish(failure)
        self.close()

    def _acknowledge(self) -> None:
        """Servers such as Java's hold back the rest of a reply until its start is acknowledged: 40 ms."""
        if hasattr(socket, "TCP_QUICKACK") and (sock := self._transport.get_extra_info("socket")):
            with suppress(OSError):
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)


def broken(quote: str = "") -> Failure:
    detail = "The connection broke before a whole reply came."
    return Failure("unreachable", detail, quote, transient=True, broken=True)


def _seconds(retry_after: bytes) -> float:
    """The header is a date, or a number of seconds."""
    try:
        seconds = parsedate_to_datetime(retry_after.decode("latin-1")).timestamp() - time.time()
    except (ValueError, OverflowError):
        seconds = float(number[0]) if (number := re.match(rb"\d+(\.\d+)?", retry_after)) else 0.0
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER)
