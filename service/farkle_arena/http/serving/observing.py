"""What happens around every request: its id, its log line, its metrics and its CORS headers."""

import logging
import random
import re
import time
from functools import lru_cache

from flask import Request, Response, request
from prometheus_client import Counter, Histogram

from farkle_arena.system.logs import log

from .context import REQUEST_ID
from .cors import add_cors_headers
from .routing import NamingFlask

_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_PLAIN_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_IS_POLL = "farkle.is_poll"

REQUESTS = Counter("farkle_requests", "HTTP requests.", ("method", "route", "status"), registry=None)
DURATIONS = Histogram(
    "farkle_request_seconds",
    "Time spent on a request.",
    ("route",),
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5),
    registry=None,
)


@lru_cache(maxsize=1024)
def _meters(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return REQUESTS.labels(method, route, status), DURATIONS.labels(route)


def mark_as_poll() -> None:
    """Polls are many, and wait on purpose: one that succeeds is logged at `debug`, and not timed."""
    request.environ[_IS_POLL] = True


class ObservedFlask(NamingFlask):
    def full_dispatch_request(self) -> Response:
        began = time.perf_counter()
        incoming: Request = request._get_current_object()  # type: ignore[attr-defined]
        given = incoming.environ.get("HTTP_X_REQUEST_ID")
        own_id = given if given and _PLAIN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        incoming.environ[REQUEST_ID] = own_id
        response = super().full_dispatch_request()
        response.headers.add("X-Request-Id", own_id)
        add_cors_headers(incoming, response)
        # Labels come from our own routes, so a scanner cannot grow the metrics.
        method = incoming.method if incoming.method in _METHODS else "other"
        route = incoming.url_rule.rule if incoming.url_rule else "unknown"
        status, seconds = response.status_code, time.perf_counter() - began
        requests, durations = _meters(method, route, status)
        requests.inc()
        quiet = status == 200 and _IS_POLL in incoming.environ
        if not quiet:
            durations.observe(seconds)
        log(
            "request",
            logging.DEBUG if quiet else logging.INFO,
            request_id=own_id,
            client=incoming.remote_addr,
            owner_id=getattr(incoming.environ.get("farkle.actor"), "owner_id", None),
            method=method,
            path=incoming.path,
            status=status,
            ms=round(seconds * 1000, 2),
        )
        return response
