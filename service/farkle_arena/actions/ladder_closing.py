"""Closing, reopening and deleting an organiser's ladder. The scheduler calls these too, so none has an actor.

A ladder is closed from its `closes_at` on, whether or not anything is running then: Redis refuses a commit
that was prepared for an open ladder once that time has come. What is done here only tidies up after it.
"""

from contextlib import suppress
from math import inf

from farkle_arena.store import Store
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.ladders.change import LadderChange

from .ladder_entries import keep_figures, update_entry
from .ladder_play import abandon_match

_MATCHES_ERASED_AT_ONCE = 200


def close_if_due(change: LadderChange) -> None:
    """Stop the play of a ladder whose closing time has come. This happens once for each close."""
    if change.ladder.record.is_closed(change.now) and not change.ladder.record.stopped:
        _stop_play(change)
        if change.ladder.record.receiver:
            change.announce()


def close_now(change: LadderChange) -> None:
    if not change.ladder.record.is_closed(change.now):
        change.ladder.record.closes_at = change.now
    close_if_due(change)


def _stop_play(change: LadderChange) -> None:
    """The matches under way are not counted, since some of their games may have come after the close."""
    change.even_if_full()
    for tournament_id in list(change.ladder.open):
        abandon_match(change, tournament_id)
    change.ladder.record.stopped = True
    change.save_record()


def reopen(store: Store, change: LadderChange) -> None:
    """The entries catch up with what happened to their bots while the ladder was closed."""
    ladder = change.ladder
    ladder.record.stopped = False
    change.save_record()
    bots = store.bots.many(list(ladder.entries))
    for bot_id, entry in list(ladder.entries.items()):
        if bot_id not in bots:
            keep_figures(change, bot_id)
            continue
        update_entry(change, bot_id, bots[bot_id])
        if entry.paused_at is not None:
            change.await_return(bot_id)


def erase(store: Store, ladder_id: str, only_if_closed_by: float | None = None) -> None:
    """Delete a ladder, in several commits if it is large. If that is cut short, the ladder is left closed.

    With `only_if_closed_by`, a ladder that has been reopened since that time is spared.
    """

    def step(change: LadderChange) -> bool:
        record = change.ladder.record
        if only_if_closed_by is not None and (record.closes_at or inf) > only_if_closed_by:
            return True
        if not record.stopped:
            record.closes_at = min(record.closes_at or change.now, change.now)
            _stop_play(change)
        elif matches := store.ladders.match_ids(ladder_id, _MATCHES_ERASED_AT_ONCE):
            change.erase_matches(matches)
        else:
            change.erase_ladder()
            return True
        return False

    with suppress(NotFound):  # Someone else has deleted it.
        while not store.ladders.change(ladder_id, step):
            pass
