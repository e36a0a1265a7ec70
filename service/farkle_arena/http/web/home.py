"""The home page."""

from collections.abc import Sequence
from functools import partial

from flask import Response
from redis.exceptions import RedisError

from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.problems import Problem, as_problem
from farkle_arena.store.core.errors import Refusal
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.views.bots import bot_view
from farkle_arena.views.tournaments import tournament_view

from .commands import Commands, commands
from .ladder.page import Board, leading_board
from .paging import cursor, split
from .rendering import render
from .shared_pages import shared_page

TOURNAMENTS_A_PAGE, BOTS_A_PAGE = 10, 60
_MOST_RUNNING = 50


def page() -> Response:
    before, after = cursor("before"), cursor("after")
    try:
        board = leading_board()
        # The commands hold the address, and one reader's must never reach another.
        how = commands(ladder=board.ladder["id"] if board else None)
        what = (before, after, *how.values(), store().results.census(), board and board.rows_revision)
        return shared_page("home", what, partial(_render, before, after, board, how), live=True)
    except (RedisError, Refusal) as error:
        if (problem := as_problem(error)).code == "busy":
            raise
        return _without_storage(problem)


def _render(before: float | None, after: float | None, board: Board | None, how: Commands) -> str:
    dated, older = split(store().results.page(before, TOURNAMENTS_A_PAGE + 1), TOURNAMENTS_A_PAGE)
    bots, later = split(store().bots.page(after, BOTS_A_PAGE + 1), BOTS_A_PAGE)
    tournaments = dated if before is not None else _unended_first(dated)
    return render(
        "home",
        tournaments=[tournament_view(tournament) for tournament in tournaments],
        bots=[bot_view(bot) for bot in bots],
        before=before,
        older=older,
        after=after,
        later=later,
        board=board,
        commands=how,
    )


def _unended_first(newest: Sequence[Tournament]) -> list[Tournament]:
    """Those that are running and then those that wait, however old, and then the rest of the newest."""
    results, listed = store().results, {one.id: one for one in newest}
    ids = [*results.unended("running", _MOST_RUNNING), *results.unended("scheduled", TOURNAMENTS_A_PAGE)]
    listed |= {one.id: one for one in results.tournaments([one for one in ids if one.decode() not in listed])}
    return sorted(listed.values(), key=lambda one: (one.ended, one.status == "scheduled", -one.created_at))


def _without_storage(problem: Problem) -> Response:
    body = render("home_without_storage", detail=problem.detail, commands=commands())
    return Response(body, problem.status, {"Retry-After": str(problem.retry_after)})
