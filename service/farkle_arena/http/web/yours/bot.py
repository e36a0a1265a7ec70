"""The page on which an owner looks after a bot."""

import re
from itertools import chain, islice
from typing import NamedTuple

from flask import Response, request

from farkle_arena.actions import bots
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.bot.fault_groups import FaultGroup, fault_groups
from farkle_arena.http.web.errors import if_missing
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import NotFound
from farkle_arena.system.starters import join_line
from farkle_arena.views.bots import BotView, bot_view
from farkle_arena.views.ladders import LadderView, ladder_summaries, ladder_view
from farkle_arena.views.tournaments import TournamentView, tournament_view

from .visitor import private_page, visitor

FAULTS_READ = 100
TOURNAMENTS_READ = 30  # Of the bot's and of the arena's, the latest.


class OwnersView(NamedTuple):
    connect: str | None  # The command, less its token, if this visitor's token can connect the bot.
    ladders: list[LadderView]  # The standing ones, and any others that it is on.
    on_ladders: list[str]  # Their ids.
    tournaments: list[TournamentView]
    faults: list[FaultGroup]


def page(bot_id: str) -> Response:
    reader, bot = visitor(), _registered(bot_id)
    if not reader.acts_for(bot.owner_id):
        return private_page("bot", reader, bot=_view(bot), own=None)
    on_ladders = store().ladders.ladders_of(bot.id)
    organised = [ladder_view(store(), ladder) for ladder in on_ladders if not ladder.standing]
    own = OwnersView(
        connect=_connect_line(bot) if bot.connected and reader.owner_id == bot.owner_id else None,
        ladders=[*organised, *ladder_summaries(store(), settings())],
        on_ladders=[ladder.id for ladder in on_ladders],
        tournaments=_entered_or_open(bot),
        faults=fault_groups(bot, list(islice(bots.faults(store(), reader, bot.id), FAULTS_READ))),
    )
    return private_page("bot", reader, bot=_view(bot, private=True), own=own)


def status_part(bot_id: str) -> Response:
    reader, bot = visitor(), _registered(bot_id)
    return private_page("bot_status", reader, bot=_view(bot, private=reader.acts_for(bot.owner_id)))


def _registered(bot_id: str) -> RegisteredBot:
    with if_missing("Nobody has such a bot. It may have been deleted."):
        if (bot := store().bots.get(bot_id)).house:
            raise NotFound("registered bot", "/v1/bots")
    return bot


def _view(bot: RegisteredBot, private: bool = False) -> BotView:
    return bot_view(bot, store().presence.of([bot.id])[bot.id], private)


def _connect_line(bot: RegisteredBot) -> str:
    """Shells differ in their quoting, so the id stands in for a name that would need any."""
    plain = re.fullmatch(r"\w[\w.-]*", bot.name, re.ASCII)
    return join_line(request.host_url.rstrip("/"), name=bot.name if plain else bot.id)


def _entered_or_open(bot: RegisteredBot) -> list[TournamentView]:
    own, latest = (store().results.page(None, TOURNAMENTS_READ, bot_id) for bot_id in (bot.id, None))
    found = {
        one.id: one
        for one in chain(own, latest)
        if (not one.ended and one.entrant_named(bot.id) is not None)
        or (one.status == "scheduled" and one.entry == "open")
    }
    return [tournament_view(one) for one in sorted(found.values(), key=lambda one: -one.created_at)]
