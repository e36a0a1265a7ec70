"""Registering and looking after bots."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from flask import request
from werkzeug.exceptions import MethodNotAllowed

from farkle_arena.actions import bots, pings
from farkle_arena.actions.actors import Actor
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.serving.locality import is_from_this_machine
from farkle_arena.http.serving.routing import has_encoded_slash
from farkle_arena.store.bots.presence import Sighting
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.bots import (
    BotView,
    BotWithSecretView,
    FaultView,
    PingView,
    bot_view,
    fault_view,
    ping_view,
)

from .paging import OwnedQuery, OwnedRequest, Page, PageQuery, PageRequest, keyed_page, offset_page
from .shapes.bots import BotChangesSchema, BotRequestSchema, RotationSchema
from .shapes.requests import TextField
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


def _shown_to(reader: Actor, bot: RegisteredBot, sighting: Sighting | None = None) -> BotView:
    return bot_view(
        bot, sighting or store().presence.of([bot.id])[bot.id], private=bots.may_see_url(reader, bot)
    )


def _with_secret(bot: RegisteredBot, token: str | None = None) -> BotWithSecretView:
    assert bot.signing_secret is not None  # Only house bots have none.
    view = bot_view(bot, store().presence.of([bot.id])[bot.id], private=True)
    return {**view, "signing_secret": bot.signing_secret, "token": token}


@blueprint.operation(
    "POST", "/v1/bots", status=201, location="/v1/bots/{id}", token="optional", refuses=(403, 409)
)
@blueprint.arguments(BotRequestSchema)
def register_bot(wanted: bots.BotRequest) -> BotWithSecretView:
    """Register a bot

    With a token the bot joins that owner. Without one, an owner is made and its `token` returned.
    """
    made = bots.register(store(), settings(), actor(), wanted, is_from_this_machine(request))
    return _with_secret(made.bot, made.token)


@blueprint.operation("GET", "/v1/bots", token="optional")
@blueprint.arguments(OwnedQuery, "query")
def list_bots(asked: OwnedRequest) -> Page[BotView]:
    """List the bots, house bots first"""
    reader = actor()

    def read() -> Page[BotView]:
        found = store().bots.page(asked.cursor, asked.limit + 1, asked.owner)
        seen = store().presence.of([bot.id for bot in found])
        return keyed_page(
            asked, found, lambda bot: bot.created_at, lambda bot: _shown_to(reader, bot, seen[bot.id])
        )

    return long_read(read)


@blueprint.operation("GET", _ONE, token="optional")
def get_bot(bot_id: str) -> BotView:
    """Read a bot"""
    return _shown_to(actor(), store().bots.get(bot_id))


@blueprint.operation("PATCH", _ONE, token="required", refuses=(403, 409))
@blueprint.arguments(BotChangesSchema)
def update_bot(changes: bots.BotChanges, bot_id: str) -> BotView:
    """Change a bot

    A tournament that has started keeps the name, URL and batch size that it started with. But when the
    admin gives a `name`, it replaces the old one in all results. The admin may do that for a deleted bot too,
    by its id.
    """
    bot = bots.update(store(), settings(), actor(), bot_id, changes, is_from_this_machine(request))
    return _shown_to(actor(), bot)


@blueprint.operation("DELETE", _ONE, status=204, token="required", refuses=(403,))
def delete_bot(bot_id: str) -> None:
    """Delete a bot

    Its results stay, and it is not called again. It leaves tournaments that have not started, and
    forfeits the rest of those that have. Where it was borrowed from a ladder, it is withdrawn instead.
    """
    bots.delete(store(), actor(), bot_id)


@blueprint.operation("POST", f"{_ONE}/secret", token="required", refuses=(403,))
@blueprint.arguments(RotationSchema)
def rotate_secret(wanted: Mapping[str, int], bot_id: str) -> BotWithSecretView:
    """Replace the signing secret

    Matches in play use the new one within about a second.
    """
    return _with_secret(bots.rotate_secret(store(), actor(), bot_id, wanted["keep_old_seconds"]))


@blueprint.operation("POST", f"{_ONE}/ping", token="required", refuses=(403,))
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

    tournament = TextField(
        "a tournament's id", load_default=None, about="An id: only the faults in that one."
    )


@blueprint.operation("GET", f"{_ONE}/faults", token="required", refuses=(403,))
@blueprint.arguments(FaultsQuery, "query")
def list_faults(asked: FaultsRequest, bot_id: str) -> Page[FaultView]:
    """See why calls failed, latest first"""
    latest = bots.faults(store(), actor(), bot_id, asked.tournament)
    bot = store().bots.get(bot_id)
    rest = islice(latest, asked.offset, None)
    return long_read(lambda: offset_page(asked, rest, lambda fault: fault_view(fault, bot)))
