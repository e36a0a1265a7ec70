"""A call to a bot, and what every transport does with one."""

from dataclasses import dataclass
from typing import Any, Protocol

from farkle_arena.protocol.faults import Failure
from farkle_workers.signing import Signer


class OurTrouble(RuntimeError):
    """A call failed for a reason on this side, which is never a bot's fault."""


@dataclass(slots=True, eq=False)
class Call:
    """A request to a bot. Its transport fills in the fields from `status` on as it ends."""

    request: bytes
    timeout: float  # Seconds, from when the bot has the request.
    max_reply: int
    signer: Signer
    about: Any  # The sender's own; a transport does not look at it.
    practice: bool = False  # It is from no real game, so it may be made twice.
    status: int | None = None
    reply: bytes = b""
    seconds: float = 0.0
    failure: Failure | None = None
    retry_after: float = 0.0  # Seconds for which the bot asked to be left alone.
    slept: bool = False  # It timed out, and was answered so much later that the bot cannot have been running.
    trouble: OurTrouble | None = None


class Transport(Protocol):
    """The way to one bot. No method waits for the bot."""

    @property
    def overdue(self) -> int:
        """How many calls have timed out, and still keep their slots."""

    def send(self, call: Call) -> None:
        """Start a call. It is added to the reactor's `ended` exactly once, unless it is withdrawn."""

    def withdraw(self, call: Call) -> None:
        """Give up a call, whether or not it has ended."""

    def close(self) -> None:
        """Let go of the bot. No call is in flight."""
