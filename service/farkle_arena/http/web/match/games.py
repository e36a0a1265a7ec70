"""A match's list of games."""

from functools import partial

from flask import Response

from farkle_arena.game.replays import ResultFacts, result_facts
from farkle_arena.game.seating import seat_of
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.paging import cursor
from farkle_arena.http.web.rendering import render
from farkle_arena.http.web.shared_pages import shared_page
from farkle_arena.store.tournaments.games import stored_game
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match
from farkle_arena.views.times import rfc3339
from farkle_arena.views.tournaments import MatchView, match_views
from farkle_arena.views.versions import versions_played

from .links import finding_match, own_back_query

GAMES_A_PAGE = 25


class ListedGame(ResultFacts):
    number: int
    seats: list[int]  # By side.


def games_page(match_id: str) -> Response:
    with finding_match(match_id) as (tournament, match):
        [view] = match_views(store(), tournament, [match])
        pages = max(-(-match.games // GAMES_A_PAGE), 1)
        page = min(max(int(cursor("page") or 1), 1), pages)
        what = (
            "games page",
            match.number,
            page,
            tournament.revision,
            tournament.name,
            match.games,
            view["status"],
        )
        return shared_page(
            tournament.id,
            what,
            partial(_render_games, tournament, view, _played(tournament, match), page, pages),
        )


def _played(tournament: Tournament, match: Match) -> list[list[str]]:
    """By side, the versions to show."""
    versions = versions_played(tournament, [match])
    return [[] if tournament.entrants[entrant].house else versions[entrant] for entrant in match.sides]


def _render_games(
    tournament: Tournament, match: MatchView, played: list[list[str]], page: int, pages: int
) -> str:
    seats = tournament.players_per_game
    games: list[ListedGame] = [
        {
            "number": number,
            "seats": [seat_of(side, number, seats) for side in range(seats)],
            **result_facts(stored_game(store(), tournament, match["number"], number)),
        }
        for number in range(match["games_done"])[(page - 1) * GAMES_A_PAGE : page * GAMES_A_PAGE]
    ]
    return render(
        "match/games",
        tournament=tournament,
        match=match,
        back=own_back_query(tournament),
        has_withdrawn_bot=any(tournament.entrants[one].id in match["bots"] for one in tournament.withdrawn),
        played=played,
        begun_at=rfc3339(tournament.started_at),
        games=games,
        target=tournament.rules.target,
        page=page,
        pages=pages,
    )
