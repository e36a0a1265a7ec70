"""How every route replies: it returns a value of its reply's type, and that value is serialised as it is."""

from collections.abc import Callable
from types import NoneType
from typing import Any, get_type_hints

import orjson
from flask import Response
from flask.json.provider import JSONProvider
from marshmallow import Schema

from farkle_arena.wire import dump_json

from .shapes.derived import alternatives, schema_of


class FastJson(JSONProvider):
    """orjson as Flask's JSON, since the pages render views that hold its fragments."""

    def dumps(self, obj: Any, **_: Any) -> str:
        return dump_json(obj).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return orjson.loads(s)


def to_json(value: object) -> bytes:
    """Refuses a dataclass, so that a stored record with its secrets can never be sent by mistake."""
    return dump_json(value, option=orjson.OPT_PASSTHROUGH_DATACLASS)


def respond(value: object, status: int) -> Response:
    """A route returns a `Response` only for a body that is not JSON, and None for no body."""
    if isinstance(value, Response):
        return value
    if value is None:
        response = Response(status=status)
        del response.headers["Content-Type"]
        return response
    return Response(to_json(value), status, content_type="application/json")


def reply_schema(route: Callable[..., Any]) -> type[Schema] | None:
    """The schema of the JSON that a route is annotated to return, if it returns any."""
    returned = alternatives(get_type_hints(route)["return"])
    json_types = [one for one in returned if one not in (Response, NoneType)]
    return schema_of(*json_types) if json_types else None
