"""The tournament page."""

from collections.abc import Iterator
from functools import partial

from flask import redirect, request
from werkzeug.wrappers import Response as AnyResponse

from farkle_arena.serving.context import store
from farkle_arena.store.records import Tournament
from farkle_arena.system.pacing import let_go
from farkle_arena.tournament.match import MAX_EXTRA_GAMES
from farkle_arena.views.sharing import cache_key
from farkle_arena.views.standings import row_views
from farkle_arena.views.tournaments import view_with_presence

from ..bars import Axis
from ..commands import commands
from ..errors import find_tournament
from ..rendering import rendering
from ..shared_pages import shared_page
from .bracket import bracket_rounds
from .cross_table import cross_table
from .tables import listed_tables


def tournament_page(tournament_id: str) -> AnyResponse:
    tournament = find_tournament(tournament_id)
    if tournament.ladder:
        return redirect(f"/matches/{tournament.match_id(0)}")
    what: tuple[object, ...] = ("page", cache_key(tournament))
    if tournament.status == "scheduled":
        # Its commands hold the address, and one reader's must never reach another.
        what += (request.host_url,)
    return shared_page(tournament.id, what, partial(_render, tournament), live=not tournament.ended)


def _render(tournament: Tournament) -> Iterator[str]:
    view = view_with_presence(store(), tournament)
    if tournament.started_at is None:
        how = commands(tournament.id, view["needs_entry_code"])
        return rendering("tournament/entry", tournament=view, rules=tournament.rules, commands=how)
    matches = store().results.matches(tournament)
    rows = row_views(tournament, matches)
    knockout = tournament.format == "knockout"
    page = rendering(
        "tournament/play",
        tournament=view,
        rules=tournament.rules,
        rows=rows,
        axis=Axis.around(rows, [tournament.players_per_game]),
        round=matches[-1].round if matches else 0,
        bracket=bracket_rounds(tournament, matches) if knockout else None,
        most_extra_games=MAX_EXTRA_GAMES,
        cross=None if knockout else cross_table(tournament, matches, rows),
        tables=listed_tables(tournament, matches) if tournament.players_per_game > 2 else None,
    )
    let_go(matches)
    return page
