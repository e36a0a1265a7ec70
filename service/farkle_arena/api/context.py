"""What a route reaches for: the settings, the store, and a JSON reply."""

from typing import Any

import orjson
from flask import Response, current_app

from farkle_arena.settings import Settings
from farkle_arena.store import Store


def settings() -> Settings:
    found: Settings = current_app.config["SETTINGS"]
    return found


def store() -> Store:
    found: Store = current_app.config["STORE"]
    found.database.ready()
    return found


def reply(value: Any, status: int = 200, location: str | None = None) -> Response:
    """Dumping through a schema would cost as much as all of Flask. Tests hold replies to their schemas."""
    body = value if isinstance(value, bytes) else orjson.dumps(value)
    response = Response(body, status, content_type="application/json")
    if location:
        response.headers["Location"] = location
    return response


def no_content() -> Response:
    response = Response(status=204)
    del response.headers["Content-Type"]
    return response
