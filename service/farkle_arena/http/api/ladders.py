"""The standing ladders, and those that organisers create."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask import Response, request

from farkle_arena.actions import ladder_organising, ladders
from farkle_arena.actions.bots import named_in
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.serving.locality import is_from_this_machine
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.views.ladder_entries import LadderEntryView, entry_view
from farkle_arena.views.ladder_mistakes import leaks_view, worst_mistakes
from farkle_arena.views.ladders import (
    LadderStandingsView,
    LadderView,
    ladder_summaries,
    ladder_view,
    standings_csv,
    standings_of,
)
from farkle_arena.views.leaks import LeaksView
from farkle_arena.views.mistakes import MistakeView
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .paging import OwnedQuery, OwnedRequest, Page, PageQuery, PageRequest, keyed_page, page_of_views
from .results import CSV_REPLY, LeaksQuery, LeaksRequest, MistakesQuery, MistakesRequest, csv_reply
from .shapes.ladders import LadderChangesSchema, LadderEntryRequestSchema, LadderRequestSchema
from .shapes.requests import BotReference, ChoiceField
from .smorest import Blueprint
from .tournaments import EntryCodeView

blueprint = Blueprint(
    "ladders",
    "Have bots rated at any hour, on a standing ladder or your own. Reading is public.",
    stored=True,
)

ONE = "/v1/ladders/<ladder_id>"
ENTRY = f"{ONE}/entries/<name:bot_id>"


@dataclass(frozen=True)
class LadderPageRequest(PageRequest):
    format: str


class LadderQuery(PageQuery):
    loads_into = LadderPageRequest

    format = ChoiceField(("json", "csv"), load_default="json", about="CSV has every row.")


class LadderMistakesQuery(MistakesQuery):
    bot = BotReference(required=True, about="An id or a name.", metadata={"examples": ["bold"]})


def _entered(ladder_id: str, reference: str) -> str:
    """The id of the bot that a query names."""
    if bot_id := store().ladders.bot_on(ladder_id, reference):
        return bot_id
    named_in(store(), "bot", reference)
    raise BadValue("bot", f"{shown(reference)} is not on this ladder", "unknown_bot")


@blueprint.operation(
    "POST", "/v1/ladders", status=201, location="/v1/ladders/{id}", token="required", refuses=(409,)
)
@blueprint.arguments(LadderRequestSchema)
def create_ladder(wanted: ladder_organising.LadderRequest) -> LadderView:
    """Create a ladder for a course or a club"""
    ladder = ladder_organising.create(store(), settings(), actor(), wanted, is_from_this_machine(request))
    return _creators_view(ladder, sets_url=wanted.notify_url is not None)


def _creators_view(ladder: Ladder, sets_url: bool) -> LadderView:
    view = ladder_view(store(), ladder)
    if sets_url and ladder.receiver:
        view["notify_secret"] = ladder.receiver.secret
    return view


@blueprint.operation("GET", "/v1/ladders")
@blueprint.arguments(OwnedQuery, "query")
def list_ladders(asked: OwnedRequest) -> Page[LadderView]:
    """List the standing ladders, or one owner's, newest first"""
    if asked.owner is None:
        return page_of_views(asked, ladder_summaries(store(), settings())[asked.offset :])
    found = store().ladders.page(asked.cursor, asked.limit + 1, asked.owner)
    return keyed_page(asked, found, lambda one: one.created_at, lambda one: ladder_view(store(), one))


@blueprint.operation("GET", ONE, responses=CSV_REPLY)
@blueprint.arguments(LadderQuery, "query")
def get_ladder(asked: LadderPageRequest, ladder_id: str) -> LadderStandingsView | Response:
    """Read a ladder's standings"""
    ladder_id = store().ladders.get(ladder_id).id
    if asked.format == "csv":
        return csv_reply(standings_csv(store(), ladder_id), f"ladder-{ladder_id.removeprefix('ladder_')}")
    standings = standings_of(store(), ladder_id)
    page = page_of_views(asked, standings.rows[asked.offset :])
    return {**standings.ladder, "standings": page["items"], "next_cursor": page["next_cursor"]}


@blueprint.operation("PATCH", ONE, token="required", refuses=(403, 409))
@blueprint.arguments(LadderChangesSchema)
def update_ladder(changes: Mapping[str, object], ladder_id: str) -> LadderView:
    """Change a ladder

    For its creator and the admin. Null clears `closes_at`, `entry_code`, `roster` or `notify_url`. Clearing
    `closes_at`, or moving it into the future, opens a closed ladder again. `rules` cannot change once a bot
    has entered.
    """
    local = is_from_this_machine(request)
    ladder = ladder_organising.update(store(), settings(), actor(), ladder_id, changes, local)
    return _creators_view(ladder, sets_url="notify_url" in changes)


@blueprint.operation("POST", f"{ONE}/close", token="required", refuses=(403,))
def close_ladder(ladder_id: str) -> LadderView:
    """Close a ladder now, and freeze its standings

    For its creator and the admin. Closing twice is harmless.
    """
    return ladder_view(store(), ladder_organising.close(store(), actor(), ladder_id))


@blueprint.operation("DELETE", ONE, status=204, token="required", refuses=(403,))
def delete_ladder(ladder_id: str) -> None:
    """Delete a ladder, with its ratings and games

    For its creator and the admin.
    """
    ladder_organising.delete(store(), actor(), ladder_id)


@blueprint.operation("GET", f"{ONE}/entry-code", token="required", refuses=(403,))
def get_ladder_entry_code(ladder_id: str) -> EntryCodeView:
    """Read the entry code again

    For the ladder's creator and the admin.
    """
    return {"entry_code": ladder_organising.as_creator(store(), actor(), ladder_id).entry_code}


@blueprint.operation("PUT", ENTRY, token="required", refuses=(403, 409))
@blueprint.arguments(LadderEntryRequestSchema)
def enter_ladder(wanted: Mapping[str, str | None], ladder_id: str, bot_id: str) -> LadderEntryView:
    """Enter a bot on a ladder

    For its owner or the admin. It plays from now on, as each of its versions. Entering twice is harmless.
    A personal code holds one bot, so entering another with it removes the first. On a full standing ladder,
    the bot takes the place of a paused bot that was never rated, or has been away for a week.
    """
    ladder = store().ladders.get(ladder_id)
    bot = ladders.enter(store(), settings(), actor(), ladder, bot_id, wanted["entry_code"])
    return entry_view(store(), ladder.id, bot.id)


@blueprint.operation("GET", ENTRY)
def get_ladder_entry(ladder_id: str, bot_id: str) -> LadderEntryView:
    """Read each version's rating, results and latest games"""
    return entry_view(store(), store().ladders.get(ladder_id).id, bot_id)


@blueprint.operation("DELETE", ENTRY, status=204, token="required", refuses=(403, 409))
def leave_ladder(ladder_id: str, bot_id: str) -> None:
    """Take a bot off a ladder

    Its ratings there are deleted. Its owner may do this until the ladder closes. The ladder's creator and
    the admin may remove another owner's bot at any time.
    """
    ladders.leave(store(), actor(), store().ladders.get(ladder_id), bot_id)


@blueprint.operation("GET", f"{ONE}/mistakes")
@blueprint.arguments(LadderMistakesQuery, "query")
def list_ladder_mistakes(asked: MistakesRequest, ladder_id: str) -> Page[MistakeView]:
    """List the costliest decisions of a bot's present version

    The worst 10 of each of its latest 10 matches are kept.
    """
    ladder_id = store().ladders.get(ladder_id).id
    bot_id = _entered(ladder_id, asked.bot or "")
    worst = worst_mistakes(store(), ladder_id, bot_id, asked.offset + asked.limit + 1)
    return page_of_views(asked, worst[asked.offset :])


@blueprint.operation("GET", f"{ONE}/leaks")
@blueprint.arguments(LeaksQuery, "query")
def get_ladder_leaks(asked: LeaksRequest, ladder_id: str) -> LeaksView:
    """Find out why a bot's present version loses

    From its latest 10 matches.
    """
    ladder_id = store().ladders.get(ladder_id).id
    return leaks_view(store(), ladder_id, _entered(ladder_id, asked.bot))
