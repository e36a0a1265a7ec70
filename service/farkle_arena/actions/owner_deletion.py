"""Deleting an owner with all that they have.

The first commit ends the token and records the deletion. Each later step may be repeated, or run twice at
once, and begins by removing something so that a full Redis allows it. The last step removes the record, so
the scheduler can finish a deletion that was interrupted.
"""

from contextlib import suppress

from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.core.errors import NotFound

from . import bots, ladder_closing, renaming, tournaments
from .actors import Actor
from .errors import Forbidden

_AT_ONCE = 50


def delete_owner(store: Store, actor: Actor, owner_id: str) -> None:
    actor.require("that owner", owner_id)
    if owner_id == ADMIN:
        raise Forbidden("The admin cannot be deleted. Delete the admin's bots and tournaments one by one.")
    store.owners.begin_deletion(owner_id)
    finish_deletion(store, owner_id)


def finish_deletion(store: Store, owner_id: str) -> None:
    while found := list(store.results.page(None, _AT_ONCE, owner_id=owner_id)):
        for tournament in found:
            with suppress(NotFound):
                tournaments.delete(store, Actor(ADMIN), tournament.id)
    for ladder in store.ladders.page(None, -1, owner_id):
        ladder_closing.erase(store, ladder.id)
    renaming.anonymise_on_ladders(store, owner_id)
    for bot_id in store.owners.bots_to_delete(owner_id):
        bots.erase(store, bot_id)
    renaming.anonymise_in_tournaments(store, owner_id)
    store.owners.end_deletion(owner_id)
