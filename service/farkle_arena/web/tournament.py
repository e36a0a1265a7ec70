"""The tournament page."""

from functools import partial

from flask import Response, request

from farkle_arena.store import Store
from farkle_arena.store.records import Tournament
from farkle_arena.views.standings import standings_view
from farkle_arena.views.tournaments import tournament_view

from .bars import Axis
from .bracket import bracket_rounds
from .commands import commands
from .cross_table import cross_table
from .errors import if_missing
from .rendering import ready_store, render
from .shared_pages import shared_page


def page(tournament_id: str) -> Response:
    store = ready_store()
    with if_missing("There is no such tournament. It may have been deleted."):
        tournament = store.results.tournament(tournament_id)
        # Only the commands for entering hold the address, and one reader's must never reach another.
        address = request.host_url if tournament.status == "scheduled" else None
        shared = shared_page(store, tournament.id, tournament.revision, address)
        return shared.reply(partial(_render, store, tournament), changing=tournament.status == "running")


def _render(store: Store, tournament: Tournament) -> str:
    view = tournament_view(tournament)
    if tournament.started_at is None:
        how = commands(tournament.id, view["needs_entry_code"])
        return render("tournament_entry", tournament=view, rules=tournament.rules, commands=how)
    rows, matches = standings_view(store, tournament)["standings"], store.results.matches(tournament)
    knockout = tournament.format == "knockout"
    return render(
        "tournament_play",
        tournament=view,
        rules=tournament.rules,
        rows=rows,
        axis=Axis.around(rows),
        round=max((match.round for match in matches), default=0),
        bracket=bracket_rounds(tournament, matches) if knockout else None,
        cross=None if knockout else cross_table(tournament, matches, rows),
    )
