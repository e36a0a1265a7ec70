"""A connected bot's polls."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from farkle_arena.store import Store
from farkle_arena.store.bots.exchange import Answer, HandedCall, Poll
from farkle_arena.store.bots.polls import TokenReplaced
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys
from farkle_arena.store.core.errors import Conflict

from .actors import Actor
from .errors import Forbidden, Unidentified

DEFAULT_WAIT_MS, MAX_WAIT_MS = 20_000, 60_000


@dataclass(frozen=True)
class PollRequest:
    """Answers to hand in, and how long to wait for more calls."""

    answers: Sequence[Answer]
    wait_ms: int
    version: str | None = None


@lru_cache(maxsize=4096)
def _as_registered(store: Store, bot_id: str) -> RegisteredBot:
    """A bot's owner and kind never change, and the exchange finds out if it has been deleted."""
    return store.bots.get(bot_id)


def poll(
    store: Store, actor: Actor, token: str, reference: str, wanted: PollRequest, socket: int | None = None
) -> list[HandedCall]:
    """For the owner alone: whoever takes a bot's calls plays its games, which is not for the admin to do."""
    owner_id = actor.require_token()
    bot = _as_registered(store, reference) if keys.is_id(reference) else store.bots.get(reference)
    if bot.owner_id != owner_id:
        raise Forbidden("Only the bot's owner may take or answer its calls. Not even the admin may.")
    if bot.kind != "connected":
        detail = 'This bot is called at its URL. To poll for calls, register one with "kind": "connected".'
        raise Conflict("not_connected", detail)
    token_digest = "" if actor.is_admin else keys.digest(token)
    own = Poll(bot.id, owner_id, token_digest, wanted.version or "")
    try:
        return store.polls.poll(own, wanted.answers, wanted.wait_ms / 1000, socket)
    except TokenReplaced:
        raise Unidentified("invalid_token", "This token has been replaced. Use the new one.") from None
