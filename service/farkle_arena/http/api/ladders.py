"""The standing ladders."""

from dataclasses import dataclass

from flask import Response

from farkle_arena.actions import ladders
from farkle_arena.actions.bots import named_in
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.views.ladder_entries import LadderEntryView, entry_view
from farkle_arena.views.ladder_mistakes import leaks_view, worst_mistakes
from farkle_arena.views.ladders import (
    LadderStandingsView,
    LadderView,
    ladder_summaries,
    standings_csv,
    standings_of,
)
from farkle_arena.views.leaks import LeaksView
from farkle_arena.views.mistakes import MistakeView
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .paging import Page, PageQuery, PageRequest, page_of_views
from .results import CSV_REPLY, LeaksQuery, LeaksRequest, MistakesQuery, MistakesRequest, csv_reply
from .shapes.requests import BotReference, ChoiceField
from .smorest import Blueprint

blueprint = Blueprint(
    "ladders", "Have a bot ranked against everyone, with no organiser. Reading is public.", stored=True
)

ONE = "/v1/ladders/<rules>"
ENTRY = f"{ONE}/entries/<name:bot_id>"


@dataclass(frozen=True)
class LadderRequest(PageRequest):
    format: str


class LadderQuery(PageQuery):
    loads_into = LadderRequest

    format = ChoiceField(("json", "csv"), load_default="json", about="CSV has every row.")


class LadderMistakesQuery(MistakesQuery):
    bot = BotReference(required=True, about="An id or a name.", metadata={"examples": ["bold"]})


def _named(rules: str) -> str:
    return ladders.ladder_named(settings(), rules)


def _entered(rules: str, reference: str) -> str:
    """The id of the bot that a query names."""
    bot = named_in(store(), "bot", reference)
    if not (bot.house or rules in store().ladders.entered(bot.id)):
        raise BadValue("bot", f"{shown(reference)} is not on this ladder", "unknown_bot")
    return bot.id


@blueprint.operation("GET", "/v1/ladders")
@blueprint.arguments(PageQuery, "query")
def list_ladders(asked: PageRequest) -> Page[LadderView]:
    """List the ladders"""
    return page_of_views(asked, ladder_summaries(store(), settings())[asked.offset :])


@blueprint.operation("GET", ONE, responses=CSV_REPLY)
@blueprint.arguments(LadderQuery, "query")
def get_ladder(asked: LadderRequest, rules: str) -> LadderStandingsView | Response:
    """Read a ladder's standings"""
    rules = _named(rules)
    if asked.format == "csv":
        return csv_reply(standings_csv(store(), rules), f"ladder-{rules}")
    standings = standings_of(store(), rules)
    page = page_of_views(asked, standings.rows[asked.offset :])
    return {**standings.ladder, "standings": page["items"], "next_cursor": page["next_cursor"]}


@blueprint.operation("PUT", ENTRY, token="required", refuses=(403, 409))
def enter_ladder(rules: str, bot_id: str) -> LadderEntryView:
    """Enter a bot on a ladder

    For its owner or the admin. It plays from now on, as each of its versions. Entering twice is harmless.
    On a full ladder it takes the place of a paused bot that was never rated, or has been away for a week.
    """
    bot = ladders.enter(store(), settings(), actor(), rules, bot_id)
    return entry_view(store(), _named(rules), bot.id)


@blueprint.operation("GET", ENTRY)
def get_ladder_entry(rules: str, bot_id: str) -> LadderEntryView:
    """Read each version's rating, results and latest games"""
    return entry_view(store(), _named(rules), bot_id)


@blueprint.operation("DELETE", ENTRY, status=204, token="required", refuses=(403,))
def leave_ladder(rules: str, bot_id: str) -> None:
    """Take a bot off a ladder

    For its owner or the admin. Its ratings there are deleted.
    """
    ladders.leave(store(), settings(), actor(), rules, bot_id)


@blueprint.operation("GET", f"{ONE}/mistakes")
@blueprint.arguments(LadderMistakesQuery, "query")
def list_ladder_mistakes(asked: MistakesRequest, rules: str) -> Page[MistakeView]:
    """List the costliest decisions of a bot's present version

    The worst 10 of each of its latest 10 matches are kept.
    """
    rules = _named(rules)
    worst = worst_mistakes(store(), rules, _entered(rules, asked.bot or ""), asked.offset + asked.limit + 1)
    return page_of_views(asked, worst[asked.offset :])


@blueprint.operation("GET", f"{ONE}/leaks")
@blueprint.arguments(LeaksQuery, "query")
def get_ladder_leaks(asked: LeaksRequest, rules: str) -> LeaksView:
    """Find out why a bot's present version loses

    From its latest 10 matches.
    """
    rules = _named(rules)
    return leaks_view(store(), rules, _entered(rules, asked.bot))
