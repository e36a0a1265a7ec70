"""Creating, entering, starting and ending tournaments."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar, TypedDict

from flask import request

from farkle_arena.actions import entries, tournaments
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.serving.locality import is_from_this_machine
from farkle_arena.store.tournaments.records import STATUSES, Status, Tournament
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.sharing import computing
from farkle_arena.views.tournaments import TournamentView, view_with_presence

from .paging import OwnedQuery, OwnedRequest, Page, keyed_page
from .shapes.requests import ChoiceField
from .shapes.tournaments import EntryRequestSchema, TournamentChangesSchema, TournamentRequestSchema
from .smorest import Blueprint

blueprint = Blueprint(
    "tournaments", "Run tournaments. Reading is public; creating takes a token.", stored=True
)

ONE = "/v1/tournaments/<tournament_id>"
_IDEMPOTENCY_KEY = {
    "in": "header",
    "name": "Idempotency-Key",
    "description": "For a day, the same key and body return the same tournament.",
    "schema": {"type": "string"},
}


@blueprint.operation(
    "POST",
    "/v1/tournaments",
    status=201,
    location="/v1/tournaments/{id}",
    token="required",
    refuses=(403, 409),
    parameters=[_IDEMPOTENCY_KEY],
)
@blueprint.arguments(TournamentRequestSchema)
def create_tournament(wanted: tournaments.TournamentRequest) -> TournamentView:
    """Create a tournament

    A closed one without `starts_at` starts at once. An open one waits for `starts_at` or `/start`.
    """
    key, local = request.headers.get("Idempotency-Key"), is_from_this_machine(request)
    tournament = tournaments.create(store(), settings(), actor(), wanted, key, local)
    return _creators_view(tournament, sets_url=wanted.notify_url is not None)


def _creators_view(tournament: Tournament, sets_url: bool) -> TournamentView:
    view = view_with_presence(store(), tournament)
    if sets_url and tournament.receiver:
        view["notify_secret"] = tournament.receiver.secret
    return view


@dataclass(frozen=True)
class TournamentsRequest(OwnedRequest):
    status: Status | None


class TournamentsQuery(OwnedQuery):
    loads_into: ClassVar[type[OwnedRequest]] = TournamentsRequest

    status = ChoiceField(
        STATUSES, load_default=None, about="Only those. A short page may still have a `next_cursor`."
    )


@blueprint.operation("GET", "/v1/tournaments")
@blueprint.arguments(TournamentsQuery, "query")
def list_tournaments(asked: TournamentsRequest) -> Page[TournamentView]:
    """List the tournaments, newest first"""

    def read() -> Page[TournamentView]:
        results, count, searched_to = store().results, asked.limit + 1, None
        if asked.status:
            found, searched_to = results.with_status(asked.status, asked.cursor, count, asked.owner)
        else:
            found = list(results.page(asked.cursor, count, owner_id=asked.owner))
        page = keyed_page(asked, found, lambda one: one.created_at, partial(view_with_presence, store()))
        if searched_to:
            page["next_cursor"] = repr(searched_to)
        return page

    with computing("tournaments"):
        return long_read(read)


@blueprint.operation("GET", ONE)
def get_tournament(tournament_id: str) -> TournamentView:
    """Read a tournament and its progress"""
    return view_with_presence(store(), store().results.tournament(tournament_id))


@blueprint.operation("PATCH", ONE, token="required", refuses=(403, 409))
@blueprint.arguments(TournamentChangesSchema)
def update_tournament(changes: Mapping[str, object], tournament_id: str) -> TournamentView:
    """Change a scheduled tournament

    Null clears `starts_at`, `entry_code`, `roster`, `notify_url`, `rounds` or `games_per_match`. `bots`,
    `rules` and `roster` are replaced whole. It stays scheduled until `starts_at` or `/start`. After the
    start, only `notify_url` can change, and for the admin `name`.
    """
    local = is_from_this_machine(request)
    changed = tournaments.update(store(), settings(), actor(), tournament_id, changes, local)
    return _creators_view(changed, sets_url="notify_url" in changes)


class EntryCodeView(TypedDict):
    entry_code: Annotated[str | None, "Null if there is none, or if only its digest was stored."]


@blueprint.operation("GET", f"{ONE}/entry-code", token="required", refuses=(403,))
def get_entry_code(tournament_id: str) -> EntryCodeView:
    """Read the entry code again

    For the tournament's creator and the admin.
    """
    return {"entry_code": tournaments.as_creator(store(), actor(), tournament_id).entry_code}


@blueprint.operation("POST", f"{ONE}/entries", status=201, token="required", refuses=(403, 409))
@blueprint.arguments(EntryRequestSchema)
def enter_bot(wanted: entries.EntryRequest, tournament_id: str) -> TournamentView:
    """Enter a bot

    While the tournament is scheduled and open, each owner may enter one bot. Its creator may add house bots.
    With a roster, each personal code holds one bot, and entering another with it replaces the first.
    """
    return view_with_presence(store(), entries.enter(store(), settings(), actor(), tournament_id, wanted))


@blueprint.operation(
    "DELETE", f"{ONE}/entries/<name:bot_id>", status=204, token="required", refuses=(403, 409)
)
def remove_entry(tournament_id: str, bot_id: str) -> None:
    """Withdraw or disqualify a bot

    Its owner may withdraw it before the start. The creator or the admin may remove it at any time; after
    the start that disqualifies it, and its matches are struck out. In a Swiss, each of those matches
    becomes a bye for the opponent, worth a drawn match.
    """
    entries.remove(store(), actor(), tournament_id, bot_id)


@blueprint.operation("POST", f"{ONE}/start", token="required", refuses=(403, 409))
def start_tournament(tournament_id: str) -> TournamentView:
    """Start a scheduled tournament now"""
    return view_with_presence(store(), tournaments.start(store(), actor(), tournament_id))


@blueprint.operation("POST", f"{ONE}/cancel", token="required", refuses=(403, 409))
def cancel_tournament(tournament_id: str) -> TournamentView:
    """Cancel a tournament, keeping its finished games"""
    return view_with_presence(store(), tournaments.cancel(store(), actor(), tournament_id))


@blueprint.operation("DELETE", ONE, status=204, token="required", refuses=(403,))
def delete_tournament(tournament_id: str) -> None:
    """Delete a tournament and all its games"""
    tournaments.delete(store(), actor(), tournament_id)
