"""Lets a roomful of watchers share one rendering of a page."""

import gzip
import hashlib
import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache

from flask import Response, request

FRESH_SECONDS = 1.0
_REST = 5  # A page that is slow to render is kept this many times as long as it took.


class SharedPage:
    """Kept compressed: a cross-table shrinks to a small part of itself, in memory and on a room's wifi."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._packed, self._tag, self._stale_at = b"", "", 0.0

    def reply(self, render: Callable[[], str], changing: bool) -> Response:
        with self._lock:
            began = self._clock()
            if not self._packed or (changing and began >= self._stale_at):
                self._packed = gzip.compress(render().encode(), 5, mtime=0)
                self._tag = hashlib.sha256(self._packed).hexdigest()[:20]
                now = self._clock()
                self._stale_at = now + max(FRESH_SECONDS, _REST * (now - began))
            packed, tag = self._packed, self._tag
        if request.accept_encodings["gzip"]:
            response = Response(packed, headers={"Content-Encoding": "gzip"})
        else:
            response = Response(gzip.decompress(packed))
        response.vary.add("Accept-Encoding")
        response.set_etag(tag, weak=True)
        response.make_conditional(request)
        return response


@lru_cache(maxsize=64)
def shared_page(*key: Hashable) -> SharedPage:
    return SharedPage()
