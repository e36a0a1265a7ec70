"""A `Failure` says why a call or an action failed. A `Fault` is a failure charged to one decision."""

from collections.abc import Mapping
from typing import NamedTuple

from farkle_arena.game.game import FaultKind

FAILED_CALLS_TO_FORFEIT_MATCH = 10  # In a row.
REPLY_SHOWN = 300  # Bytes of a failed reply that its owner may see.


class Failure(NamedTuple):
    """Why a call failed. `detail` is our own words. `quote` may repeat what the server sent."""

    kind: FaultKind
    detail: str
    quote: str = ""
    transient: bool = False  # A retry may succeed, as when the bot is restarting.
    broken: bool = False  # The connection was made, then lost.
    item: bytes | None = None  # This decision's own part of a batch's reply.


class Fault(NamedTuple):
    """A failed decision, as the bot's owner is told of it."""

    game: int
    at: float
    failure: Failure
    request: Mapping[str, object]
    status: int | None
    seconds: float
    reply: bytes
    traceback: str = ""  # Of the error that a program gave in place of an action.
