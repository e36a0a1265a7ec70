"""What a ladder's organiser may ask for: to create, change, close or delete it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from farkle_arena.engine import Rules
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.core import keys
from farkle_arena.store.core.errors import Conflict
from farkle_arena.store.ladders.change import LadderChange
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.store.rosters import saving_roster
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .actors import Actor
from .errors import Forbidden
from .ladder_closing import close_if_due, close_now, erase, reopen
from .limits import admit_ladder_storage, admit_open_ladder, admit_rules
from .notifications import receiver_at
from .rosters import with_labels

_SAME_TIME_SECONDS = 0.001  # A reply gives a time to the millisecond.


@dataclass(frozen=True)
class LadderRequest:
    """A ladder to create."""

    name: str
    rules: Rules
    closes_at: float | None
    entry_code: str | None = field(repr=False)
    roster: Sequence[str] | None = field(repr=False)
    notify_url: str | None = field(repr=False)


def create(
    store: Store, settings: Settings, actor: Actor, wanted: LadderRequest, from_this_machine: bool
) -> Ladder:
    owner_id, now = actor.require_token(), store.database.now()
    _check_closing_time(wanted.closes_at, now)
    admit_rules(wanted.rules)
    ladder = Ladder(
        id=keys.new_id("ladder"),
        name=wanted.name,
        owner_id=owner_id,
        rules=wanted.rules,
        created_at=now,
        closes_at=wanted.closes_at,
        entry_code=wanted.entry_code,
        receiver=receiver_at(settings, wanted.notify_url, from_this_machine),
    )

    def edit(change: LadderChange) -> None:
        if wanted.roster is not None:
            _set_roster(store, change, wanted.roster)
        change.rely_on(store.owners.existing(owner_id))
        admit_open_ladder(store, settings, change)
        admit_ladder_storage(store, settings, change)

    store.ladders.add(ladder, edit)
    return ladder


def as_creator(store: Store, actor: Actor, reference: str) -> Ladder:
    """A ladder, for those who may read its codes and change it."""
    ladder = store.ladders.get(reference)
    if ladder.standing:
        raise Forbidden("A standing ladder has no organiser. The arena's FARKLE_LADDERS setting lists it.")
    actor.require("the ladder's creator", ladder.owner_id)
    return ladder


def update(
    store: Store,
    settings: Settings,
    actor: Actor,
    reference: str,
    changes: Mapping[str, Any],
    from_this_machine: bool,
) -> Ladder:
    """`changes` are fields of a `LadderRequest`, and None clears one."""
    ladder = as_creator(store, actor, reference)
    if changes.get("rules", ladder.rules) != ladder.rules:
        admit_rules(changes["rules"])
    receiver = receiver_at(settings, changes.get("notify_url"), from_this_machine, ladder.receiver)

    def edit(change: LadderChange) -> Ladder:
        record = change.ladder.record
        close_if_due(change)
        if "name" in changes:
            change.rename(changes["name"])
        if changes.keys() == {"name"}:
            change.even_if_full()
        if "rules" in changes:
            _set_rules(change, changes["rules"])
        if "entry_code" in changes:
            record.entry_code = changes["entry_code"]
        if "notify_url" in changes:
            record.receiver = receiver
        if "closes_at" in changes:
            _move_closing_time(store, settings, change, changes["closes_at"])
        if "roster" in changes:
            _set_roster(store, change, changes["roster"])
        change.save_record()
        admit_ladder_storage(store, settings, change)
        return record

    return store.ladders.change(ladder.id, edit)


def _set_rules(change: LadderChange, rules: Rules) -> None:
    if rules != change.ladder.record.rules and change.ladder.was_entered:
        detail = "A ladder's rules cannot change once a bot has entered. Create another ladder."
        raise Conflict("rules_fixed", detail)
    change.ladder.record.rules = rules


def _set_roster(store: Store, change: LadderChange, labels: Sequence[str] | None) -> None:
    record = change.ladder.record
    before = store.rosters.of(record)
    after = with_labels(before, labels)
    if record.is_closed(change.now):
        entered = change.ladder.entries.keys() - {item.bot_id for item in after or ()}
        if lost := next((item for item in before if item.bot_id in entered), None):
            detail = (
                f"The ladder has closed, so {shown(lost.label)} could not enter again and would lose "
                "their row in the grade book. Keep that label, or remove its bot first."
            )
            raise Conflict("entry_closed", detail)
    change.save_record(saving_roster(record, after))


def _move_closing_time(
    store: Store, settings: Settings, change: LadderChange, closes_at: float | None
) -> None:
    record = change.ladder.record
    if closes_at and record.closes_at and abs(closes_at - record.closes_at) < _SAME_TIME_SECONDS:
        return
    _check_closing_time(closes_at, change.now)
    record.closes_at = closes_at
    if record.stopped:
        admit_open_ladder(store, settings, change)
        reopen(store, change)


def _check_closing_time(closes_at: float | None, now: float) -> None:
    """Games that were played since a time in the past cannot be taken back out of the ratings."""
    if closes_at is not None and closes_at <= now:
        raise BadValue("closes_at", "has passed; check its date and zone, or close the ladder now")


def close(store: Store, actor: Actor, reference: str) -> Ladder:
    """Closing a closed ladder changes nothing."""

    def edit(change: LadderChange) -> Ladder:
        close_now(change)
        return change.ladder.record

    return store.ladders.change(as_creator(store, actor, reference).id, edit)


def delete(store: Store, actor: Actor, reference: str) -> None:
    erase(store, as_creator(store, actor, reference).id)
