"""The rosters of tournaments and ladders."""

from collections.abc import Mapping

from flask import Response

from farkle_arena.actions import ladder_organising, tournaments
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import store
from farkle_arena.views.rosters import RosterRowView, RosterView, ladder_roster, tournament_roster
from farkle_arena.views.spreadsheets import as_csv

from .ladders import ONE as LADDER
from .results import CSV_REPLY, csv_reply
from .shapes.requests import ChoiceField, Request
from .smorest import Blueprint
from .tournaments import ONE as TOURNAMENT

blueprint = Blueprint(
    "rosters", "Personal codes and grade books, for the creator and the admin.", stored=True
)


class RosterQuery(Request):
    format = ChoiceField(("json", "csv"), load_default="json", about="CSV is the grade book.")


@blueprint.operation("GET", f"{LADDER}/roster", token="required", refuses=(403,), responses=CSV_REPLY)
@blueprint.arguments(RosterQuery, "query")
def get_ladder_roster(asked: Mapping[str, str], ladder_id: str) -> RosterView | Response:
    """Read each label's personal code, bot and rating on a ladder"""
    ladder = ladder_organising.as_creator(store(), actor(), ladder_id)
    return _reply(asked, ladder_roster(store(), ladder), ladder.id)


@blueprint.operation("GET", f"{TOURNAMENT}/roster", token="required", refuses=(403,), responses=CSV_REPLY)
@blueprint.arguments(RosterQuery, "query")
def get_tournament_roster(asked: Mapping[str, str], tournament_id: str) -> RosterView | Response:
    """Read each label's personal code, bot and result in a tournament"""
    tournament = tournaments.as_creator(store(), actor(), tournament_id)
    return _reply(asked, tournament_roster(store(), tournament), tournament.id)


def _reply(asked: Mapping[str, str], rows: list[RosterRowView], holder_id: str) -> RosterView | Response:
    if asked["format"] == "csv":
        return csv_reply(as_csv(RosterRowView, rows), f"grades-{holder_id}")
    return {"items": rows}
