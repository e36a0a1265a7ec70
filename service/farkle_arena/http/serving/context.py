"""What a route or a page reaches for while it serves a request."""

from flask import current_app, request

from farkle_arena.settings import Settings
from farkle_arena.store import Store

REQUEST_ID = "farkle.request_id"  # Its key in the WSGI environment.


def settings() -> Settings:
    found: Settings = current_app.config["SETTINGS"]
    return found


def store() -> Store:
    """The store, once Redis is known to answer and to hold a format that this release reads."""
    found: Store = current_app.config["STORE"]
    found.database.ready()
    return found


def request_id() -> str:
    return str(request.environ.get(REQUEST_ID, "unknown"))
