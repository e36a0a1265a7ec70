"""The tournament page."""

from functools import partial

from flask import redirect, request
from werkzeug.wrappers import Response as AnyResponse

from farkle_arena.engine import is_preset
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.bars import Axis
from farkle_arena.http.web.commands import commands
from farkle_arena.http.web.errors import find_tournament
from farkle_arena.http.web.rendering import render
from farkle_arena.http.web.shared_pages import shared_page
from farkle_arena.store.tournaments.policy import policy_of
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import MAX_EXTRA_GAMES
from farkle_arena.views.rounds import Rounds, rounds_around
from farkle_arena.views.sharing import cache_key
from farkle_arena.views.standings import row_views
from farkle_arena.views.tournaments import view_with_presence

from .absences import absences
from .bracket import bracket_rounds
from .cross_table import cross_table
from .tables import listed_tables


def tournament_page(tournament_id: str) -> AnyResponse:
    tournament = find_tournament(tournament_id)
    if not policy_of(tournament).listed:
        return redirect(f"/matches/{tournament.match_id(0)}")
    rounds = rounds_around(store(), tournament)
    what: tuple[object, ...] = ("page", cache_key(tournament), rounds)
    if tournament.status == "scheduled":
        # Its commands hold the address, and one reader's must never reach another.
        what += (request.host_url,)
    return shared_page(tournament.id, what, partial(_render, tournament, rounds), live=not tournament.ended)


def _render(tournament: Tournament, rounds: Rounds) -> str:
    view = view_with_presence(store(), tournament)
    page_of = partial(
        render,
        tournament=view,
        rules=tournament.rules,
        has_house_rules=not is_preset(tournament.rules),
        rounds=rounds,
    )
    if tournament.started_at is None:
        how = commands(tournament.id, view["needs_entry_code"])
        return page_of("tournament/entry", commands=how)
    matches = store().results.matches(tournament)
    rows = row_views(tournament, matches)
    knockout = tournament.format == "knockout"
    return page_of(
        "tournament/play",
        absent=absences(tournament, matches),
        rows=rows,
        axis=Axis.around(rows, [tournament.players_per_game]),
        round=matches[-1].round if matches else 0,
        bracket=bracket_rounds(tournament, matches) if knockout else None,
        most_extra_games=MAX_EXTRA_GAMES,
        cross=None if knockout else cross_table(tournament, matches, rows),
        tables=listed_tables(tournament, matches) if tournament.players_per_game > 2 else None,
    )
