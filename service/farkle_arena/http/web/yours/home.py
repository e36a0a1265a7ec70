"""The page of a visitor's token, bots, tournaments and ladders."""

from flask import Response

from farkle_arena.http.serving.context import store
from farkle_arena.http.web.paging import cursor, split
from farkle_arena.views.bots import bot_view
from farkle_arena.views.ladders import ladder_view
from farkle_arena.views.tournaments import tournament_view

from .visitor import private_page, visitor

TOURNAMENTS_A_PAGE, LADDERS_A_PAGE, BOTS_A_PAGE = 10, 10, 20


def page() -> Response:
    reader, before, after = visitor(), cursor("before"), cursor("after")
    if (owner_id := reader.owner_id) is None:
        return private_page("home", reader)
    bots, later = split(store().bots.page(after, BOTS_A_PAGE + 1, owner_id), BOTS_A_PAGE)
    found = store().results.page(before, TOURNAMENTS_A_PAGE + 1, owner_id=owner_id)
    tournaments, older = split(found, TOURNAMENTS_A_PAGE)
    ladders_before = cursor("ladders_before")
    ladders, older_ladders = split(
        store().ladders.page(ladders_before, LADDERS_A_PAGE + 1, owner_id), LADDERS_A_PAGE
    )
    seen = store().presence.of([bot.id for bot in bots])
    return private_page(
        "home",
        reader,
        bots=[bot_view(bot, seen[bot.id]) for bot in bots],
        tournaments=[(tournament_view(one), one.entry_code) for one in tournaments],
        ladders=[ladder_view(store(), ladder) for ladder in ladders],
        ladders_before=ladders_before,
        older_ladders=older_ladders,
        before=before,
        older=older,
        after=after,
        later=later,
    )
