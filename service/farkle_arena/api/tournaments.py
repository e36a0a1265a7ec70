"""Creating, entering, starting and ending tournaments."""

from collections.abc import Mapping

from flask import Response, request

from farkle_arena.actions import entries, tournaments
from farkle_arena.serving.access import actor
from farkle_arena.serving.context import settings, store
from farkle_arena.views.sharing import computing
from farkle_arena.views.tournaments import view_with_presence

from .paging import OwnedQuery, OwnedRequest, keyed_page, reply_in_pieces
from .replies import dumped, no_content
from .shapes.replies import page_of
from .shapes.tournaments import (
    EntryCodeSchema,
    EntryRequestSchema,
    TournamentChangesSchema,
    TournamentRequestSchema,
    TournamentSchema,
)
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
    "POST", "/v1/tournaments", token="required", refuses=(403, 409), parameters=[_IDEMPOTENCY_KEY]
)
@blueprint.arguments(TournamentRequestSchema)
@blueprint.response(201, TournamentSchema)
def create_tournament(wanted: tournaments.TournamentRequest) -> tuple[Mapping[str, object], dict[str, str]]:
    """Create a tournament

    A closed one without `starts_at` starts at once. An open one waits for `starts_at` or `/start`.
    """
    tournament = tournaments.create(
        store(), settings(), actor(), wanted, request.headers.get("Idempotency-Key")
    )
    return view_with_presence(store(), tournament), {"Location": f"/v1/tournaments/{tournament.id}"}


@blueprint.operation("GET", "/v1/tournaments")
@blueprint.arguments(OwnedQuery, "query")
@blueprint.response(200, page_of(TournamentSchema))
def list_tournaments(asked: OwnedRequest) -> Response:
    """List the tournaments, newest first"""
    schema, found = (
        TournamentSchema(),
        store().results.page(asked.cursor, asked.limit + 1, owner_id=asked.owner),
    )
    with computing("tournaments"):
        page = keyed_page(
            asked,
            found,
            lambda one: one.created_at,
            lambda one: dumped(schema, view_with_presence(store(), one)),
        )
    return reply_in_pieces(page)


@blueprint.operation("GET", ONE)
@blueprint.response(200, TournamentSchema)
def get_tournament(tournament_id: str) -> Mapping[str, object]:
    """Read a tournament and its progress"""
    return view_with_presence(store(), store().results.tournament(tournament_id))


@blueprint.operation("PATCH", ONE, token="required", refuses=(403, 409))
@blueprint.arguments(TournamentChangesSchema)
@blueprint.response(200, TournamentSchema)
def update_tournament(changes: Mapping[str, object], tournament_id: str) -> Mapping[str, object]:
    """Change a scheduled tournament

    Null clears `starts_at`, `entry_code`, `rounds` or `games_per_match`. `bots` and `rules` are replaced
    whole. It stays scheduled until `starts_at` or `/start`.
    """
    changed = tournaments.update(store(), settings(), actor(), tournament_id, changes)
    return view_with_presence(store(), changed)


@blueprint.operation("GET", f"{ONE}/entry-code", token="required", refuses=(403,))
@blueprint.response(200, EntryCodeSchema)
def get_entry_code(tournament_id: str) -> Mapping[str, object]:
    """Read the entry code again

    For the tournament's creator and the admin.
    """
    return {"entry_code": tournaments.as_creator(store(), actor(), tournament_id).entry_code}


@blueprint.operation("POST", f"{ONE}/entries", token="required", refuses=(403, 409))
@blueprint.arguments(EntryRequestSchema)
@blueprint.response(201, TournamentSchema)
def enter_bot(wanted: entries.EntryRequest, tournament_id: str) -> Mapping[str, object]:
    """Enter a bot

    While the tournament is scheduled and open, each owner may enter one bot. Its creator may add house bots.
    """
    return view_with_presence(store(), entries.enter(store(), actor(), tournament_id, wanted))


@blueprint.operation("DELETE", f"{ONE}/entries/<name:bot_id>", token="required", refuses=(403, 409))
@blueprint.response(204)
def remove_entry(tournament_id: str, bot_id: str) -> Response:
    """Withdraw or disqualify a bot

    Its owner may withdraw it before the start. The creator or the admin may remove it at any time; after
    the start that disqualifies it, and its matches are struck out. In a Swiss, each of those matches
    becomes a bye for the opponent, worth a drawn match.
    """
    entries.remove(store(), actor(), tournament_id, bot_id)
    return no_content()


@blueprint.operation("POST", f"{ONE}/start", token="required", refuses=(403, 409))
@blueprint.response(200, TournamentSchema)
def start_tournament(tournament_id: str) -> Mapping[str, object]:
    """Start a scheduled tournament now"""
    return view_with_presence(store(), tournaments.start(store(), actor(), tournament_id))


@blueprint.operation("POST", f"{ONE}/cancel", token="required", refuses=(403, 409))
@blueprint.response(200, TournamentSchema)
def cancel_tournament(tournament_id: str) -> Mapping[str, object]:
    """Cancel a tournament, keeping its finished games"""
    return view_with_presence(store(), tournaments.cancel(store(), actor(), tournament_id))


@blueprint.operation("DELETE", ONE, token="required", refuses=(403,))
@blueprint.response(204)
def delete_tournament(tournament_id: str) -> Response:
    """Delete a tournament and all its games"""
    tournaments.delete(store(), actor(), tournament_id)
    return no_content()
