"""A client's connection, with deadlines on what it sends and on what it reads."""

import errno
import logging
import socket
import struct
import time
from contextlib import suppress
from typing import Any

from gevent.socket import wait_write
from gunicorn.util import close_graceful
from werkzeug.exceptions import RequestTimeout

from farkle_arena.system.logs import log

SLOWEST_BYTES_A_SECOND = 1000
_TURN_SECONDS = 0.001
_UNSENT_BYTES = 16_384
_MOST_DISCARDED_BYTES = 16_000_000
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Connection:
    """A socket as gunicorn uses it, whose client may keep us waiting for `patience` seconds.

    Only time spent waiting for the client counts, so a handler may wait for as long as it likes. Bytes that
    move earn the time back, so a slow transfer lives and a drip does not.
    """

    def __init__(self, client: socket.socket, patience: float) -> None:
        self._client, self._patience, self._patience_left = client, patience, patience
        self._turn_began = time.monotonic()
        self._in_request = False
        # Or the kernel would take megabytes for a client that reads nothing, and hide a slow one's progress.
        with suppress(OSError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def begin_request(self) -> None:
        self._in_request, self._patience_left = True, self._patience

    def end_request(self) -> None:
        self._in_request = False

    def close_if_idle(self) -> None:
        if not self._in_request:
            with suppress(OSError):
                self._client.shutdown(socket.SHUT_RD)

    def close_gently(self) -> None:
        """Closing on a refused body that is still arriving would send a reset, and lose the refusal."""
        close_graceful(self._client, max_drain=_MOST_DISCARDED_BYTES)

    def recv(self, size: int) -> bytes:
        # Between requests, gunicorn's own deadline covers the wait and the whole head.
        self._client.settimeout(self._patience_left if self._in_request else None)
        began = time.monotonic()
        try:
            data = self._client.recv(size)
        except TimeoutError:
            raise RequestTimeout(
                f"The body stopped for {self._patience} seconds, or came at under "
                f"{SLOWEST_BYTES_A_SECOND:,} bytes a second. Send it again, with the right Content-Length."
            ) from None
        self._account(began, len(data))
        return data

    def sendall(self, data: bytes) -> None:
        unsent = memoryview(data)
        try:
            while unsent:
                self._client.settimeout(self._patience_left)
                began = time.monotonic()
                if began - self._turn_began > _TURN_SECONDS:
                    # gevent switches only when a socket blocks, which a quick reader's never does.
                    wait_write(self._client.fileno(), self._patience_left)
                    self._turn_began = time.monotonic()
                sent = self._client.send(unsent)
                self._account(began, sent)
                unsent = unsent[sent:]
        except TimeoutError:
            log("client_dropped", logging.INFO, cause="it stopped reading")
            # A reset frees the kernel's buffers, and no client takes it for the reply's end.
            self._client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            raise ConnectionResetError(errno.ECONNRESET, "The client stopped reading.") from None

    def _account(self, began: float, moved: int) -> None:
        now = time.monotonic()
        left = self._patience_left - (now - began) + moved / SLOWEST_BYTES_A_SECOND
        self._patience_left = min(max(left, _TURN_SECONDS), self._patience)  # Zero would mean "never block".
        if now - began > _TURN_SECONDS:  # It blocked, so others have had their turn.
            self._turn_began = now
