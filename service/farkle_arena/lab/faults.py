"""A bot's fault as its author is told of it: what was sent, what came back, and what to change."""

from collections.abc import Mapping
from typing import TypedDict

from farkle_arena.bots.base import Bot
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.programs.bot import ProgramBot
from farkle_arena.game.game import FaultKind
from farkle_arena.words.faults import mend

_PROGRAM_MENDS = {
    "timeout": "Answer within the request's timeout_ms, and look for a loop that never ends.",
    "unreachable": "Fix the error in the bot's log, and keep answering requests until the input ends.",
}


class FaultReport(TypedDict):
    kind: FaultKind
    detail: str  # In our words.
    quote: str  # In the words of the bot's server, or of the library that reported the error.
    mend: str  # What to change.
    status: int | None
    latency_ms: float
    reply: str  # The start of the reply.
    request: Mapping[str, object]
    traceback: str  # Of the error that a program gave in place of an action.


def fault_report(fault: Fault, bot: Bot) -> FaultReport:
    return {
        "kind": fault.failure.kind,
        "detail": fault.failure.detail,
        "quote": fault.failure.quote,
        "mend": _local_mend(fault, bot),
        "status": fault.status,
        "latency_ms": round(fault.seconds * 1000, 2),
        "reply": fault.reply.decode(errors="replace"),
        "request": fault.request,
        "traceback": fault.traceback,
    }


def _local_mend(fault: Fault, bot: Bot) -> str:
    """On the author's own computer a bot may be a program, and a bot's secret is an option."""
    if fault.traceback:
        return "Fix the error that the traceback shows."
    if isinstance(bot, ProgramBot) and fault.failure.kind in _PROGRAM_MENDS:
        return _PROGRAM_MENDS[fault.failure.kind]
    if fault.status in (401, 403):
        return "If the bot checks signatures, give the same signing secret to it and to --secret."
    return mend(fault.failure.kind, fault.status, bot.batch_size)
