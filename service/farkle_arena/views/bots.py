"""Bots, and their faults."""

from collections.abc import Mapping
from typing import TypedDict

from farkle_arena.bots.attendance import BotStatus
from farkle_arena.lab.faults import WHAT_HAPPENED, mend
from farkle_arena.protocol.terms import BotKind
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.bots import Bot
from farkle_arena.store.faults import KeptFault
from farkle_arena.store.presence import UNSEEN, PingFault, PingResult, Sighting
from farkle_arena.tournament.game import FaultKind

from .times import rfc3339


class PingFaultView(TypedDict):
    kind: FaultKind
    detail: str
    mend: str
    status: int | None
    reply: str | None


class BotView(TypedDict):
    id: str
    name: str
    version: str | None
    kind: BotKind
    house: bool
    description: str | None
    owner_id: str | None
    url: str | None
    max_concurrency: int | None
    batch_size: int | None
    created_at: str | None
    status: BotStatus
    seen_at: str | None
    practice_fault: PingFaultView | None


class PingView(TypedDict):
    ok: bool
    latency_ms: float | None
    fault: PingFaultView | None


class FaultView(TypedDict):
    kind: FaultKind
    detail: str
    mend: str
    at: str | None
    ladder: str | None
    tournament_id: str
    match_id: str
    game: int
    request: Mapping[str, object]
    status: int | None
    latency_ms: float
    reply: str | None


def bot_view(bot: Bot, sighting: Sighting = UNSEEN, private: bool = False) -> BotView:
    """A bot as anyone may see it, or with `private` as its owner and the admin may."""
    return {
        "id": bot.id,
        "name": bot.name,
        "version": bot.version,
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


def _practice_fault(bot: Bot, sighting: Sighting, private: bool) -> PingFaultView | None:
    """A connected bot is up as soon as it polls again, and its last practice call then explains nothing."""
    if sighting.fault is None or sighting.status == "up":
        return None
    return _ping_fault_view(sighting.fault if private else _made_public(sighting.fault), bot)


def _made_public(fault: PingFault) -> PingFault:
    """Without the reply or its status. Only `unreachable` has causes that its kind does not tell apart."""
    happened = WHAT_HAPPENED[fault.kind]
    detail = fault.detail if fault.kind == "unreachable" else f"{happened[0].upper()}{happened[1:]}."
    return PingFault(fault.kind, detail, quote="", status=None, reply=None)


def ping_view(result: PingResult, bot: Bot) -> PingView:
    fault = _ping_fault_view(result.fault, bot) if result.fault else None
    return {"ok": fault is None, "latency_ms": result.latency_ms, "fault": fault}


def _ping_fault_view(fault: PingFault, bot: Bot) -> PingFaultView:
    return {
        "kind": fault.kind,
        "detail": f"{fault.detail} {fault.quote}".rstrip(),
        "mend": mend(fault.kind, fault.status, bot.batch_size, bot.connected),
        "status": fault.status,
        "reply": fault.reply,
    }


def fault_view(fault: KeptFault, bot: Bot) -> FaultView:
    return {
        "kind": fault.kind,
        "detail": f"{fault.detail} {fault.quote}" if fault.quote else fault.detail,
        "mend": mend(fault.kind, fault.status, bot.batch_size, bot.connected),
        "at": rfc3339(fault.at),
        "ladder": fault.ladder,
        "tournament_id": fault.tournament_id,
        "match_id": fault.match_id,
        "game": fault.game,
        "request": fault.request,
        "status": fault.status,
        "latency_ms": fault.latency_ms,
        "reply": fault.reply,
    }
