"""Owners and their bots."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from flask import Response, request
from werkzeug.exceptions import MethodNotAllowed

from farkle_arena.actions import bots, owners, pings
from farkle_arena.actions.actors import Actor
from farkle_arena.serving.access import actor
from farkle_arena.serving.context import settings, store
from farkle_arena.serving.locality import is_from_this_machine
from farkle_arena.serving.routing import has_encoded_slash
from farkle_arena.store.bots import Bot
from farkle_arena.store.presence import Sighting
from farkle_arena.views.bots import PingView, bot_view, fault_view, ping_view

from .paging import OwnedQuery, OwnedRequest, Page, PageQuery, PageRequest, keyed_page, offset_page
from .replies import no_content
from .shapes.bots import (
    BotChangesSchema,
    BotRequestSchema,
    BotSchema,
    BotWithSecretSchema,
    FaultSchema,
    IdentitySchema,
    OwnerSchema,
    PingSchema,
    RotationSchema,
)
from .shapes.replies import page_of
from .shapes.requests import Text
from .smorest import Blueprint

blueprint = Blueprint("bots", "Register bots. Reading is public; a URL is for its owner's eyes.", stored=True)

_ONE = "/v1/bots/<name:bot_id>"
_METHODS_BELOW = {
    "faults": ("GET", "HEAD", "OPTIONS"),
    "secret": ("OPTIONS", "POST"),
    "calls": ("OPTIONS", "POST"),
    "ping": ("OPTIONS", "POST"),
}


@blueprint.before_request
def _refuse_a_wrong_method() -> None:
    """`GET /v1/bots/a/secret` reads the bot `a/secret` if there is one. If not, it is the wrong method."""
    if str(request.url_rule) != _ONE or request.method == "OPTIONS":
        return
    reference = (request.view_args or {})["bot_id"]
    name, _, last = reference.rpartition("/")
    if (
        name
        and last in _METHODS_BELOW
        and not has_encoded_slash(request)
        and not store().bots.find(reference)
    ):
        raise MethodNotAllowed(_METHODS_BELOW[last])


def _shown_to(reader: Actor, bot: Bot, sighting: Sighting | None = None) -> Mapping[str, object]:
    return bot_view(
        bot, sighting or store().presence.of([bot.id])[bot.id], private=bots.may_see_url(reader, bot)
    )


def _with_secret(bot: Bot, token: str | None = None) -> Mapping[str, object]:
    view = bot_view(bot, store().presence.of([bot.id])[bot.id], private=True)
    return {**view, "signing_secret": bot.signing_secret, "token": token}


@blueprint.operation("POST", "/v1/owners", token="optional", refuses=(403,))
@blueprint.response(201, OwnerSchema)
def create_owner() -> owners.Credentials:
    """Get a token"""
    return owners.create(store(), settings(), actor())


@blueprint.operation("GET", "/v1/owners/me", token="required")
@blueprint.response(200, IdentitySchema)
def get_own_identity() -> Mapping[str, object]:
    """Check a token, and learn whose it is"""
    return {"id": actor().owner_id, "admin": actor().is_admin}


@blueprint.operation("POST", "/v1/owners/<owner_id>/token", token="required", refuses=(403,))
@blueprint.response(200, OwnerSchema)
def reissue_token(owner_id: str) -> owners.Credentials:
    """Replace a lost token

    For the admin. The old token stops working.
    """
    return owners.reissue_token(store(), actor(), owner_id)


@blueprint.operation("POST", "/v1/bots", token="optional", refuses=(403, 409))
@blueprint.arguments(BotRequestSchema)
@blueprint.response(201, BotWithSecretSchema)
def register_bot(wanted: bots.BotRequest) -> tuple[Mapping[str, object], dict[str, str]]:
    """Register a bot

    With a token the bot joins that owner. Without one, an owner is made and its `token` returned.
    """
    made = bots.register(store(), settings(), actor(), wanted, is_from_this_machine(request))
    return _with_secret(made.bot, made.token), {"Location": f"/v1/bots/{made.bot.id}"}


@blueprint.operation("GET", "/v1/bots", token="optional")
@blueprint.arguments(OwnedQuery, "query")
@blueprint.response(200, page_of(BotSchema))
def list_bots(asked: OwnedRequest) -> Page:
    """List the bots, house bots first"""
    reader, found = actor(), store().bots.page(asked.cursor, asked.limit + 1, asked.owner)
    seen = store().presence.of([bot.id for bot in found])
    return keyed_page(
        asked, found, lambda bot: bot.created_at, lambda bot: _shown_to(reader, bot, seen[bot.id])
    )


@blueprint.operation("GET", _ONE, token="optional")
@blueprint.response(200, BotSchema)
def get_bot(bot_id: str) -> Mapping[str, object]:
    """Read a bot"""
    return _shown_to(actor(), store().bots.get(bot_id))


@blueprint.operation("PATCH", _ONE, token="required", refuses=(403, 409))
@blueprint.arguments(BotChangesSchema)
@blueprint.response(200, BotSchema)
def update_bot(changes: bots.BotChanges, bot_id: str) -> Mapping[str, object]:
    """Change a bot

    A tournament that has started keeps the name, URL and batch size that it started with.
    """
    bot = bots.update(store(), settings(), actor(), bot_id, changes, is_from_this_machine(request))
    return _shown_to(actor(), bot)


@blueprint.operation("DELETE", _ONE, token="required", refuses=(403,))
@blueprint.response(204)
def delete_bot(bot_id: str) -> Response:
    """Delete a bot

    Its results stay. It leaves tournaments that have not started, and plays out those that have.
    """
    bots.delete(store(), actor(), bot_id)
    return no_content()


@blueprint.operation("POST", f"{_ONE}/secret", token="required", refuses=(403,))
@blueprint.arguments(RotationSchema)
@blueprint.response(200, BotWithSecretSchema)
def rotate_secret(wanted: Mapping[str, int], bot_id: str) -> Mapping[str, object]:
    """Replace the signing secret

    Matches in play use the new one within about a second.
    """
    return _with_secret(bots.rotate_secret(store(), actor(), bot_id, wanted["keep_old_seconds"]))


@blueprint.operation("POST", f"{_ONE}/ping", token="required", refuses=(403,))
@blueprint.response(200, PingSchema)
def ping_bot(bot_id: str) -> PingView:
    """Make a practice call to a bot

    For its owner, the admin, or the creator of a tournament that it has entered. It may take 20 seconds.
    """
    return ping_view(pings.ping(store(), actor(), bot_id), store().bots.get(bot_id))


@dataclass(frozen=True)
class FaultsRequest(PageRequest):
    tournament: str | None


class FaultsQuery(PageQuery):
    loads_into = FaultsRequest

    tournament = Text("a tournament's id", load_default=None, about="An id: only the faults in that one.")


@blueprint.operation("GET", f"{_ONE}/faults", token="required", refuses=(403,))
@blueprint.arguments(FaultsQuery, "query")
@blueprint.response(200, page_of(FaultSchema))
def list_faults(asked: FaultsRequest, bot_id: str) -> Page:
    """See why calls failed, latest first"""
    latest = bots.faults(store(), actor(), bot_id, asked.tournament)
    bot = store().bots.get(bot_id)
    return offset_page(asked, islice(latest, asked.offset, None), lambda fault: fault_view(fault, bot))
