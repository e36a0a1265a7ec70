"""Bots, and their faults."""

from typing import Annotated, TypedDict, cast

from farkle_arena.bots.attendance import BotStatus
from farkle_arena.bots.decisions import DecisionRequest
from farkle_arena.bots.terms import DEFAULT_VERSION, BotKind
from farkle_arena.game.game import FaultKind
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.bots.faults import KeptFault
from farkle_arena.store.bots.presence import UNSEEN, PingFault, PingResult, Sighting
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.words.faults import WHAT_HAPPENED, mend

from .times import Timestamp, rfc3339


class PingFaultView(TypedDict):
    kind: FaultKind
    detail: str
    mend: Annotated[str, "What to change."]
    status: int | None
    reply: Annotated[str | None, "As in a fault, and only for the bot's owner and the admin."]


class BotView(TypedDict):
    id: str
    name: str
    version: str
    kind: BotKind
    house: bool
    description: Annotated[str | None, "How a house bot plays."]
    owner_id: str | None
    url: Annotated[str | None, "Shown to the owner and the admin."]
    max_concurrency: int | None
    batch_size: int | None
    created_at: Timestamp | None
    status: Annotated[BotStatus, "By its latest call or poll."]
    seen_at: Annotated[Timestamp | None, "When it last answered a call, rightly or not, or polled."]
    practice_fault: Annotated[
        PingFaultView | None,
        "Why its latest practice call failed, until it is up. The status is for the owner and the admin.",
    ]


class BotWithSecretView(BotView):
    signing_secret: Annotated[str, "Shown this once. It verifies the arena's calls."]
    token: Annotated[str | None, "Shown this once, when the request made an owner."]


class PingView(TypedDict):
    ok: Annotated[bool, "Whether the bot played a legal action."]
    latency_ms: Annotated[float | None, "Null if it gave no answer."]
    fault: PingFaultView | None


class FaultView(TypedDict):
    kind: FaultKind
    detail: str
    mend: Annotated[str, "What to change."]
    at: Timestamp
    ladder: Annotated[str | None, "The ladder that its match was played for."]
    tournament_id: str
    match_id: str
    game: int
    request: DecisionRequest
    status: int | None
    latency_ms: float
    reply: Annotated[str | None, "Its start, once the URL has played a legal action."]


def bot_view(bot: RegisteredBot, sighting: Sighting = UNSEEN, private: bool = False) -> BotView:
    """A bot as anyone may see it, or with `private` as its owner and the admin may."""
    return {
        "id": bot.id,
        "name": bot.name,
        "version": bot.version or DEFAULT_VERSION,
        "kind": bot.kind,
        "house": bot.house,
        "description": HOUSE_BOTS.get(bot.id),
        "owner_id": bot.owner_id,
        "url": bot.url if private else None,
        "max_concurrency": None if bot.house else bot.max_concurrency,
        "batch_size": None if bot.house else bot.batch_size,
        "created_at": None if bot.house else rfc3339(bot.created_at),
        "status": sighting.status,
        "seen_at": rfc3339(sighting.seen_at),
        "practice_fault": _practice_fault(bot, sighting, private),
    }


def _practice_fault(bot: RegisteredBot, sighting: Sighting, private: bool) -> PingFaultView | None:
    """A connected bot is up as soon as it polls again, and its last practice call then explains nothing."""
    if sighting.fault is None or sighting.status == "up":
        return None
    return _ping_fault_view(sighting.fault if private else _made_public(sighting.fault), bot)


def _made_public(fault: PingFault) -> PingFault:
    """Hides the bot's reply and its status. Only `unreachable` keeps its detail, which names the cause."""
    happened = WHAT_HAPPENED[fault.kind]
    detail = fault.detail if fault.kind == "unreachable" else f"{happened[0].upper()}{happened[1:]}."
    return PingFault(fault.kind, detail, quote="", status=None, reply=None)


def ping_view(result: PingResult, bot: RegisteredBot) -> PingView:
    fault = _ping_fault_view(result.fault, bot) if result.fault else None
    return {"ok": fault is None, "latency_ms": result.latency_ms, "fault": fault}


def _ping_fault_view(fault: PingFault, bot: RegisteredBot) -> PingFaultView:
    return {
        "kind": fault.kind,
        "detail": f"{fault.detail} {fault.quote}".rstrip(),
        "mend": mend(fault.kind, fault.status, bot.batch_size, bot.connected),
        "status": fault.status,
        "reply": fault.reply,
    }


def fault_view(fault: KeptFault, bot: RegisteredBot) -> FaultView:
    return {
        "kind": fault.kind,
        "detail": f"{fault.detail} {fault.quote}" if fault.quote else fault.detail,
        "mend": mend(fault.kind, fault.status, bot.batch_size, bot.connected),
        "at": rfc3339(fault.at),
        "ladder": fault.ladder,
        "tournament_id": fault.tournament_id,
        "match_id": fault.match_id,
        "game": fault.game,
        "request": cast(DecisionRequest, fault.request),
        "status": fault.status,
        "latency_ms": fault.latency_ms,
        "reply": fault.reply,
    }
