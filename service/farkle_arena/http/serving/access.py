"""Reads from a request who is calling. What they may do is for `actions` to say."""

from functools import lru_cache

from flask import request

from farkle_arena.actions.actors import Actor, identify
from farkle_arena.actions.errors import Unidentified
from farkle_arena.store import Store

from .context import settings, store


def bearer_token() -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    if not scheme or scheme.lower() == "basic":  # Basic belongs to a proxy in front.
        return None
    if scheme.lower() != "bearer" or not token.strip():
        raise Unidentified("invalid_token", "Send the token as `Authorization: Bearer TOKEN`.")
    return token.strip()


@lru_cache(maxsize=4096)
def _once_identified(known_to: Store, token: str) -> Actor:
    return identify(known_to, settings(), token)


def recall_actor() -> None:
    """Spare a look-up, for a route whose action itself checks that the token has not since been replaced."""
    if request.method == "POST" and (token := bearer_token()):
        request.environ["farkle.actor"] = _once_identified(store(), token)


def actor() -> Actor:
    """The caller, looked up once for each request."""
    if "farkle.actor" not in request.environ:
        token = bearer_token()
        request.environ["farkle.actor"] = Actor() if token is None else identify(store(), settings(), token)
    found: Actor = request.environ["farkle.actor"]
    return found
