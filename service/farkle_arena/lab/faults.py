"""A bot's fault as its author is told of it: what was sent, what came back, and what to change."""

from collections.abc import Mapping
from typing import TypedDict

from farkle_arena.bots.faults import Fault
from farkle_arena.game.game import FaultKind
from farkle_arena.words.faults import local_mend


class FaultReport(TypedDict):
    kind: FaultKind
    detail: str  # In our words.
    quote: str  # In the words of the bot's server, or of the library that reported the error.
    mend: str  # What to change.
    status: int | None
    latency_ms: float
    reply: str  # The start of the reply.
    request: Mapping[str, object]
    traceback: str  # Of a function that raised.


def fault_report(fault: Fault, batch_size: int) -> FaultReport:
    return {
        "kind": fault.failure.kind,
        "detail": fault.failure.detail,
        "quote": fault.failure.quote,
        "mend": local_mend(
            fault.failure.kind,
            fault.status,
            batch_size,
            raised=bool(fault.traceback),
            replied=bool(fault.reply),
        ),
        "status": fault.status,
        "latency_ms": round(fault.seconds * 1000, 2),
        "reply": fault.reply.decode(errors="replace"),
        "request": fault.request,
        "traceback": fault.traceback,
    }
