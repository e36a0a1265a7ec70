"""What a visitor can do on the page of an organiser's ladder: run it, or enter it."""

from typing import NamedTuple

from flask import Response

from farkle_arena.actions.listing import unlistable
from farkle_arena.game.seating import MIN_SEATS
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.errors import find_organisers_ladder
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.views.bots import BotView, bot_view
from farkle_arena.views.ladders import LadderRowView, ladder_view, standings_of
from farkle_arena.views.notifications import NotificationView, notification_view
from farkle_arena.views.rosters import RosterRowView, ladder_roster
from farkle_arena.wire.rules import dump_rules

from .finals import MOST_FINALISTS, Final, final_of, name_with
from .visitor import Visitor, private_page, visitor


class LadderControls(NamedTuple):
    """What the organiser's toolbar shows. It may be on a projector, so it shows no label or personal code."""

    entry_code: str | None
    roster: list[RosterRowView]
    entries: list[LadderRowView]
    final: Final | None
    finalists: list[BotView]  # The bots that a final of any size could have.
    too_late_for_final: bool
    notification: NotificationView


def toolbar_part(ladder_id: str) -> Response:
    ladder, reader = find_organisers_ladder(ladder_id), visitor()
    entries = [row for row in standings_of(store(), ladder.id).rows if not row["house"]]
    entered = {row["bot_id"] for row in entries}
    own = store().bots.page(None, settings().max_bots_per_owner, reader.owner_id) if reader.owner_id else []
    return private_page(
        "ladder_toolbar",
        reader,
        ladder=ladder_view(store(), ladder),
        organiser=_controls(reader, ladder, entries) if reader.acts_for(ladder.owner_id) else None,
        entered=[bot_view(bot) for bot in own if bot.id in entered],
        own_bots=[(bot.id, bot.name) for bot in own if bot.id not in entered],
    )


def _controls(reader: Visitor, ladder: Ladder, entries: list[LadderRowView]) -> LadderControls:
    # A ladder may keep the rows of deleted bots, which can play no final.
    existing = store().bots.many([row["bot_id"] for row in entries if row["rank"]])
    ranked = [row for row in entries if row["bot_id"] in existing]
    best = [existing[row["bot_id"]] for row in ranked[:MOST_FINALISTS]]
    too_late = bool(unlistable(store(), reader, best))
    terms = {"name": name_with(ladder.name, ": final"), "rules": dump_rules(ladder.rules), "rank_by": "skill"}
    seen = store().presence.of([bot.id for bot in best])
    return LadderControls(
        entry_code=None if ladder.has_roster else ladder.entry_code,
        roster=ladder_roster(store(), ladder),
        entries=entries,
        final=None if too_late else final_of(ranked, terms, MIN_SEATS, len(ranked)),
        finalists=[bot_view(bot, seen[bot.id]) for bot in best],
        too_late_for_final=too_late,
        notification=notification_view(store(), ladder),
    )
