"""Renders a page once for all who are watching it."""

import gzip
import hashlib
from collections.abc import Callable, Hashable
from typing import NamedTuple

from flask import Response, request

from farkle_arena.views.sharing import shared


class _Rendered(NamedTuple):
    """A finished page. It is kept compressed too, because a cross-table is large for a classroom's wifi."""

    plain: bytes
    compressed: bytes
    tag: str


def shared_page(subject: str, what: Hashable, render: Callable[[], str], live: bool = False) -> Response:
    """The reply for a page. `subject`, such as a tournament's id, `what` and `live` are those of `shared`."""
    page = shared(
        subject,
        what,
        lambda: _finished(render()),
        size=lambda page: len(page.plain) + len(page.compressed),
        live=live,
    )
    if request.accept_encodings["gzip"]:
        response = Response(page.compressed, headers={"Content-Encoding": "gzip"})
    else:
        response = Response(page.plain)
    response.vary.add("Accept-Encoding")
    response.set_etag(page.tag, weak=True)
    response.make_conditional(request)
    return response


def _finished(markup: str) -> _Rendered:
    plain = markup.encode()
    compressed = gzip.compress(plain, compresslevel=5, mtime=0)
    return _Rendered(plain, compressed, hashlib.sha256(compressed).hexdigest()[:20])
