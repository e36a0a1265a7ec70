"""A ladder's page, and its part in the home page."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from flask import redirect, request
from werkzeug.wrappers import Response as AnyResponse

from farkle_arena.engine import PRESETS, is_preset
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.commands import commands
from farkle_arena.http.web.errors import if_missing
from farkle_arena.http.web.paging import cursor
from farkle_arena.http.web.rendering import render
from farkle_arena.http.web.shared_pages import shared_page
from farkle_arena.ladder.records import GAMES_TO_RANK, HOUSE_ORDER
from farkle_arena.views.ladders import LadderRowView, LadderView, ladder_summaries, standings_of, subject_of

from .rating_scale import Scale

ROWS_A_PAGE, ROWS_AT_HOME = 50, 10
_FAR_BEHIND = 400


class Board(NamedTuple):
    """Some of a ladder's rows, and the arena's standing ladders to choose among."""

    ladder: LadderView
    ladders: list[LadderView]
    rows: list[LadderRowView]
    rows_revision: Hashable

    @property
    def scale(self) -> Scale:
        """Weak house bots and stragglers may fall off it, or they would squeeze the rest together."""
        entries = [row for row in self.rows if not row["house"]] or self.rows
        best = max((row["rating"] or 0 for row in entries), default=0)
        return Scale.around(row for row in entries if (row["rating"] or 0) >= best - _FAR_BEHIND)


def ladder_page(ladder_id: str) -> AnyResponse:
    """`?bot=` leads to the page that has that bot's row."""
    having = ", ".join(settings().ladders) or "none"
    with if_missing(f"There is no such ladder. It may have been deleted. This arena has {having}."):
        ladder = store().ladders.get(ladder_id)
    standings = standings_of(store(), ladder.id)
    pages = -(-len(standings.rows) // ROWS_A_PAGE)
    if sought := store().bots.find(request.args.get("bot", "")):
        for place, row in enumerate(standings.rows):
            if row["bot_id"] == sought.id:
                return redirect(f"/ladders/{ladder.id}?page={place // ROWS_A_PAGE + 1}#row-{sought.id}")
    number = min(max(int(cursor("page") or 1), 1), pages)
    rows = standings.rows[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE]
    view = standings.ladder
    board = Board(view, ladder_summaries(store(), settings()), rows, standings.rows_revision)
    how = commands(needs_code=view["needs_entry_code"], ladder=ladder.id)
    stopped = store().health.why_play_has_stopped() if view["status"] == "open" else None
    page = partial(
        render,
        "ladder/page",
        board=board,
        rules=ladder.rules,
        has_house_rules=not is_preset(ladder.rules),
        description=PRESETS[ladder.rules.base].description,
        stopped=stopped,
        games_to_rank=GAMES_TO_RANK,
        page=number,
        pages=pages,
        commands=how,
    )
    what = ("page", number, board.rows_revision, stopped, *how.values())
    return shared_page(subject_of(ladder.id), what, page, live=True)


def leading_board() -> Board | None:
    """The top of the ladder with the most entries. While a house bot has no rating, it has no row here."""
    if not (ladders := ladder_summaries(store(), settings())):
        return None
    standings = standings_of(store(), max(ladders, key=lambda one: one["entries"])["id"])
    top = standings.rows[: ROWS_AT_HOME + len(HOUSE_ORDER)]
    rows = [row for row in top if not row["house"] or row["rating"] is not None][:ROWS_AT_HOME]
    return Board(standings.ladder, ladders, rows, standings.rows_revision)
