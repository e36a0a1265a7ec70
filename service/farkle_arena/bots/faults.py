"""A call that gave no legal action, and what its bot's owner is told of it."""

from collections.abc import Mapping
from typing import NamedTuple

from farkle_arena.game.game import FaultKind

FAILURES_TO_FORFEIT = 10  # Failed calls in a row that forfeit the rest of a match.
REPLY_SHOWN = 300  # Bytes of a failed reply that its owner may see.


class Failure(NamedTuple):
    """Why a call failed. `detail` is our own words. `quote` may repeat what the server sent."""

    kind: FaultKind
    detail: str
    quote: str = ""
    may_pass: bool = False  # A restart looks like this.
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
