"""The little of HTTP/1.1 that a call needs: how its request begins, and where its reply ends.

A whole libcurl transfer for each call costs too much CPU, and llhttp refuses replies that home-made servers
send and that bots may rely on, such as one that gives its `Content-Length` twice.
"""

import re
import time
from base64 import b64encode
from collections.abc import Generator
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from farkle_arena.protocol.faults import Failure

from .calls import Call

MOST_HEADER_BYTES = 300 * 1024
_LONGEST_REMEMBERED = 512
_LONGEST_PAUSE_SECONDS = 6 * 3600
_CHUNKED, _UNTIL_CLOSED = -1, -2  # In place of a length.
_MOST_DIGITS = 18  # A longer length cannot be meant.
_MOST_BYTES_FOR_A_BYTE = 6  # In a chunk of its own.

_BLANK_LINE = re.compile(rb"\n\r?\r?\n")  # Text mode on Windows doubles the carriage return.
_STATUS = re.compile(rb"http/(\d\.\d)[ \t]+([1-9]\d\d)", re.IGNORECASE)
_FOLD = re.compile(rb"\r?\n[ \t]")
_FIELD = re.compile(rb"\n(connection|content-length|retry-after|server|transfer-encoding):([^\r\n]*)")
_CHUNK_LINE = re.compile(rb"[\r\n]{0,3}+([0-9a-fA-F]{0,16}+)[^\n]*+\n")  # With the end of the chunk before.
_TOO_LONG = Failure("too_large", "The reply's headers are too long.")


class Misspoken(Exception):
    """The reply cannot be read any further."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Head(NamedTuple):
    """What matters in a reply's status line and headers."""

    status: int
    length: int
    stays_open: bool  # The connection can take another call.
    retry_after: bytes
    server: bytes  # In lower case.


def request_head(url: str, tidied: str) -> bytes:
    """The lines that all the calls to a URL begin with. `tidied` is libcurl's form of it, without a login."""
    given, parts = urlsplit(url), urlsplit(tidied)
    query = f"?{parts.query}" if "?" in url.partition("#")[0] else ""
    host = parts.netloc.rpartition("@")[2].removesuffix(":443" if parts.scheme == "https" else ":80")
    lines = [f"POST {parts.path}{query} HTTP/1.1", f"Host: {host}"]
    if given.username or given.password:
        login = unquote_to_bytes(f"{given.username}:{given.password or ''}")
        lines.append(f"Authorization: Basic {b64encode(login).decode()}")
    lines += ["User-Agent: farkle-arena", "Accept: */*", "Accept-Encoding: identity"]
    return "\r\n".join([*lines, "Content-Type: application/json", ""]).encode()


def reading(call: Call, received: bytes) -> Generator[None, bytes, Head]:
    """Fills in a call from its reply, which began with `received`. Raises Misspoken.

    It yields to be sent more. If the bot has closed the connection instead, throw it an EOFError.
    """
    start = searched = 0
    while True:
        if received[start : start + 1] in b"\r\n":  # Some servers end a reply with more than its length.
            start = searched = len(received) - len(received[start:].lstrip(b"\r\n"))
        if blank := _BLANK_LINE.search(received, searched):
            text = received[start : blank.start()]
            head = _remembered_head(text) if len(text) <= _LONGEST_REMEMBERED else _read_head(text)
            start = searched = blank.end()
        elif b"HTTP/".startswith(received[start : start + 5].upper()):
            searched = max(start, len(received) - 3)
            try:
                received += yield
            except EOFError:
                if not (line := _STATUS.match(received, start)):
                    raise
                call.status = int(line[2])
                raise _not_http("No blank line ends its headers.") from None
        else:
            raise _not_http("It does not begin with a status line.")
        if searched > MOST_HEADER_BYTES:
            raise Misspoken(_TOO_LONG)
        if blank and head.status >= 200:  # Any below that only says that the reply is on its way.
            break
    call.status, length = head.status, head.length
    if head.retry_after:
        call.retry_after = _pause(head.retry_after)
    if length == _CHUNKED:
        surplus = yield from _reading_chunks(call, received[start:])
    else:
        call.reply = received[start:]
        while (length == _UNTIL_CLOSED or len(call.reply) < length) and len(call.reply) <= call.max_reply:
            try:
                call.reply += yield
            except EOFError:
                if length != _UNTIL_CLOSED:
                    raise
                length = len(call.reply)
        if surplus := 0 <= length < len(call.reply):
            call.reply = call.reply[:length]
        if len(call.reply) > call.max_reply:
            raise _too_large(call)
    return head._replace(stays_open=False) if surplus else head


def _reading_chunks(call: Call, first: bytes) -> Generator[None, bytes, bool]:
    """Returns whether anything came after the reply's end."""
    received, body, start = bytearray(first), bytearray(), 0

    def more() -> Generator[None, bytes, None]:
        call.reply = bytes(body)
        if len(received) > MOST_HEADER_BYTES + _MOST_BYTES_FOR_A_BYTE * call.max_reply:
            raise Misspoken(_TOO_LONG)
        received.extend((yield))

    while True:
        while not (line := _CHUNK_LINE.match(received, start)):
            yield from more()
        digits, line_end = line[1], line.end() - 1
        if not digits:
            raise _not_http("It is said to come in chunks, and does not.")
        if not (size := int(digits, 16)):
            break
        if len(body) + size > call.max_reply:
            raise _too_large(call)
        start = line_end + 1 + size
        while len(received) < start:
            yield from more()
        body += received[line_end + 1 : start]
    while not (blank := _BLANK_LINE.search(received, line_end)):
        line_end = max(line_end, len(received) - 3)
        yield from more()
    call.reply = bytes(body)
    return blank.end() < len(received)


def _read_head(text: bytes) -> Head:
    text = _FOLD.sub(b" ", text.lower())
    if not (line := _STATUS.match(text)):
        raise _not_http("It does not begin with the status line of HTTP/1.0 or 1.1.")
    status, fields = int(line[2]), _FIELD.findall(text)

    def field(wanted: bytes) -> bytes:
        return b",".join(value.strip() for name, value in fields if name == wanted)

    if status < 200 or status in (204, 304):
        length = 0
    elif b"chunked" in field(b"transfer-encoding"):
        length = _CHUNKED
    elif lengths := {one.strip() for one in field(b"content-length").split(b",")} - {b""}:
        numbers = {one.lstrip(b"0") or b"0" for one in lengths}
        if not (digits := b",".join(numbers)).isdigit():
            raise _not_http("Its Content-Length is not one number.")
        length = int(digits) if len(digits) <= _MOST_DIGITS else _UNTIL_CLOSED
    else:
        length = _UNTIL_CLOSED
    connection = field(b"connection")
    closes = b"close" in connection or (line[1] != b"1.1" and b"keep-alive" not in connection)
    retry_after = dict(fields).get(b"retry-after", b"").strip()
    return Head(status, length, not closes and length != _UNTIL_CLOSED, retry_after, field(b"server"))


# One server's heads differ in little but their date and length.
_remembered_head = lru_cache(maxsize=1024)(_read_head)


def _pause(retry_after: bytes) -> float:
    """It is a date, or a number of seconds."""
    try:
        seconds = parsedate_to_datetime(retry_after.decode("latin-1")).timestamp() - time.time()
    except (ValueError, OverflowError):
        seconds = float(number[0]) if (number := re.match(rb"\d+(\.\d+)?", retry_after)) else 0.0
    return min(max(seconds, 0.0), _LONGEST_PAUSE_SECONDS)


def _not_http(why: str) -> Misspoken:
    return Misspoken(Failure("bad_reply", f"The reply is not HTTP. {why}"))


def _too_large(call: Call) -> Misspoken:
    return Misspoken(Failure("too_large", f"The reply is longer than {call.max_reply} bytes."))
