"""An organiser's pages for the roster of a ladder or a tournament: who has entered, and codes to print."""

from typing import Literal, NamedTuple

from flask import Response

from farkle_arena.http.serving.context import store
from farkle_arena.http.web.commands import Commands, commands
from farkle_arena.http.web.errors import find_organisers_ladder, find_tournament
from farkle_arena.views.ladders import ladder_view
from farkle_arena.views.rosters import RosterRowView, ladder_roster, tournament_roster
from farkle_arena.views.times import rfc3339

from .visitor import private_page, visitor


class Contest(NamedTuple):
    """The ladder or the tournament that a roster belongs to."""

    kind: Literal["ladder", "tournament"]
    id: str
    name: str
    takes_entries: bool
    editable: bool
    entry_ends_at: str | None

    @property
    def path(self) -> str:
        return f"/{self.kind}s/{self.id}"


def ladder_roster_page(ladder_id: str, template: str) -> Response:
    ladder = find_organisers_ladder(ladder_id)
    view = ladder_view(store(), ladder)
    contest = Contest("ladder", ladder.id, ladder.name, view["status"] == "open", True, view["closes_at"])
    rows = ladder_roster(store(), ladder) if visitor().acts_for(ladder.owner_id) else None
    return _page(template, contest, rows, commands(needs_code=True, ladder=ladder.id))


def tournament_roster_page(tournament_id: str, template: str) -> Response:
    tournament = find_tournament(tournament_id)
    waiting, starts_at = tournament.status == "scheduled", rfc3339(tournament.starts_at)
    contest = Contest("tournament", tournament.id, tournament.name, waiting, waiting, starts_at)
    rows = tournament_roster(store(), tournament) if visitor().acts_for(tournament.owner_id) else None
    return _page(template, contest, rows, commands(tournament.id, needs_code=True))


def _page(template: str, contest: Contest, rows: list[RosterRowView] | None, how: Commands) -> Response:
    return private_page(template, visitor(), contest=contest, rows=rows, commands=how)
