"""A bot's latest faults, grouped for its owner."""

from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.bots.terms import DEFAULT_VERSION
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.match.links import back_query
from farkle_arena.store.bots.faults import KeptFault
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import NotFound
from farkle_arena.views.bots import FaultView, fault_view
from farkle_arena.views.times import rfc3339
from farkle_arena.views.versions import versions_played
from farkle_arena.words.faults import WHAT_HAPPENED

from .examples import first_replayable


class FaultGroup(NamedTuple):
    """Faults of one kind that have one mend, and are all the present version's or all earlier."""

    happened: str
    times: int
    last_at: str | None
    versions: list[str]  # That played the latest fault's match. Empty once that is deleted.
    is_present: bool
    example: FaultView  # The latest fault that has a replay, or else the latest.
    replay: str | None  # The address of the example's step.


def fault_groups(bot: RegisteredBot, latest_first: Sequence[KeptFault]) -> list[FaultGroup]:
    match_ids = {fault.match_id for fault in latest_first}
    versions = {match_id: _versions_in(match_id, bot) for match_id in match_ids}
    alike: dict[tuple[str, str, bool], list[KeptFault]] = {}
    for fault in latest_first:
        is_present = versions[fault.match_id] == [bot.version]
        alike.setdefault((fault.kind, fault_view(fault, bot)["mend"], is_present), []).append(fault)
    return [_group(bot, faults, versions[faults[0].match_id]) for faults in alike.values()]


def _group(bot: RegisteredBot, faults: Sequence[KeptFault], versions: list[str]) -> FaultGroup:
    shown, example = first_replayable(faults) or (faults[0], None)
    words = WHAT_HAPPENED[shown.kind]
    return FaultGroup(
        happened=words[0].upper() + words[1:],
        times=len(faults),
        last_at=rfc3339(faults[0].at),
        versions=versions,
        is_present=versions == [bot.version],
        example=fault_view(shown, bot),
        replay=example.address(back_query([bot.id], shown.ladder)) if example else None,
    )


def _versions_in(match_id: str, bot: RegisteredBot) -> list[str]:
    try:
        tournament, match = store().results.match(match_id)
    except NotFound:
        return []
    entrant = next(one for one in match.sides if tournament.entrants[one].id == bot.id)
    return versions_played(tournament, [match])[entrant] or [DEFAULT_VERSION]
