"""Deletes what ended too long ago, for `FARKLE_KEEP_DAYS`."""

from collections.abc import Iterator
from contextlib import suppress

from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.core.errors import NotFound
from farkle_arena.system.logs import log

from . import ladder_closing, tournaments
from .actors import Actor

_AT_ONCE = 20


def delete_ended_before(store: Store, cutoff: float) -> Iterator[None]:
    """It yields after every few, so that the scheduler can do its other work in between."""
    created_before = cutoff  # Whatever ended before the cutoff was also created before it.
    while found := list(store.results.page(created_before, _AT_ONCE)):
        for tournament in found:
            if tournament.ended_at is not None and tournament.ended_at < cutoff:
                with suppress(NotFound):  # Someone else was first.
                    tournaments.delete(store, Actor(ADMIN), tournament.id)
                    log("tournament_expired", tournament_id=tournament.id)
        created_before = found[-1].created_at
        yield
    while ladder_ids := store.ladders.closed_before(cutoff, 1):
        ladder_closing.erase(store, ladder_ids[0], only_if_closed_by=cutoff)
        log("ladder_expired", ladder=ladder_ids[0])
        yield
