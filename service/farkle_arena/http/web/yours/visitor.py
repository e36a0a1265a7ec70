"""Who is looking at a page, and the rendering of one that is for their eyes alone."""

from dataclasses import dataclass

from flask import Response, request

from farkle_arena.actions.actors import Actor
from farkle_arena.actions.errors import Unidentified
from farkle_arena.bots import terms
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings
from farkle_arena.http.web.rendering import render
from farkle_arena.wire import Json, parse_json

_LONGEST_FIELDS = 32_768


@dataclass(frozen=True)
class Visitor(Actor):
    """An actor who is shown the page even if their token is `refused`."""

    refused: bool = False

    @property
    def address(self) -> str:
        """Of the page, to fetch it again with a token."""
        return request.full_path.removesuffix("?")


def visitor() -> Visitor:
    try:
        return Visitor(actor().owner_id)
    except Unidentified:
        return Visitor(refused=True)


def private_page(template: str, reader: Visitor, **values: object) -> Response:
    body = render(f"yours/{template}", visitor=reader, limits=_limits(), **values)
    return Response(body, headers={"Cache-Control": "no-store", "Vary": "Authorization"})


def followed_fields() -> Json:
    """What a form says so far, for a part that follows it."""
    request.max_content_length = _LONGEST_FIELDS
    try:
        typed = parse_json(request.get_data())
    except ValueError:
        return {}
    return typed if isinstance(typed, dict) else {}


def _limits() -> dict[str, int | str]:
    """Those that the API's schemas enforce, for the hints beside fields."""
    return {
        "name": settings().max_name_length,
        "entrants": settings().max_entrants,
        "concurrency": terms.MAX_CONCURRENCY,
        "usual_concurrency": terms.DEFAULT_CONCURRENCY,
        "usual_version": terms.DEFAULT_VERSION,
        "batch_size": terms.MAX_BATCH_SIZE,
        "least_timeout_ms": terms.MIN_TIMEOUT_MS,
        "timeout_ms": terms.MAX_TIMEOUT_MS,
    }
