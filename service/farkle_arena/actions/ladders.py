"""What bots' owners ask of a ladder, and who has room on one. A reference is an id or a name, as typed."""

from collections.abc import Callable
from contextlib import suppress

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import Conflict, NotFound
from farkle_arena.store.ladders.change import LadderChange
from farkle_arena.store.ladders.records import Entry, Ladder
from farkle_arena.store.ladders.registry import not_entered
from farkle_arena.store.rosters import saving_roster

from .actors import Actor, own_bot
from .entry_codes import is_same_code, wrong_code
from .errors import Forbidden
from .ladder_closing import close_if_due
from .ladder_entries import add_entry, keep_figures, remove_entry, rename_entry, update_entry
from .ladder_play import reset_pauses
from .limits import admit_ladder_storage
from .rates import HOUR, limit_rate
from .rosters import claim

VERSIONS_AN_HOUR = 60  # Of one bot. Entering a ladder counts as one.
ABANDONED_SECONDS = 7 * 86_400  # A rated bot that is paused for this long may lose its place to a new one.
_HOUSE_REFUSAL = "A house bot is on every ladder, and stays there."


def enter(
    store: Store, settings: Settings, actor: Actor, ladder: Ladder, reference: str, entry_code: str | None
) -> RegisteredBot:
    """Entering again needs no code and changes nothing, except that a paused bot is called at once."""
    bot, counted = own_bot(store, actor, reference, _HOUSE_REFUSAL), False

    def edit(change: LadderChange) -> list[str]:
        nonlocal counted
        _require_open(change, "enter")
        if (registered := change.registered_bot(bot.id)) is None:
            raise NotFound("bot", "/v1/bots")
        before = set(change.ladder.entries)
        if entry_code is not None or not (actor.is_admin or bot.id in before):
            _use_code(store, change, bot.id, entry_code)
        if bot.id in before:
            update_entry(change, bot.id, registered)
            reset_pauses(change, bot.id)
        else:
            if not counted:  # Only once the code is right, and not again if the commit is retried.
                _count_version(store, bot.id)
                counted = True
            _make_room(store, settings, change, registered)
            add_entry(change, registered)
            admit_ladder_storage(store, settings, change)
        return list(before - change.ladder.entries.keys())

    for removed in store.ladders.change(ladder.id, edit):
        _after_leaving(store, removed)
    store.presence.hasten_probe(bot.id)
    return bot


def _require_open(change: LadderChange, to: str) -> None:
    if change.ladder.record.is_closed(change.now):
        raise Conflict(
            "entry_closed", f"This ladder has closed, so no bot may {to}. Its standings are final."
        )


def _use_code(store: Store, change: LadderChange, bot_id: str, typed: str | None) -> None:
    """Refuse a wrong code. A personal code passes to this bot, and the bot that had it leaves the ladder."""
    record = change.ladder.record
    if record.has_roster:
        roster, replaced = claim(store.rosters.of(record), typed, bot_id, change.ladder.entries)
        change.save_record(saving_roster(record, roster))
        if replaced:
            remove_entry(change, replaced)
    elif record.entry_code and not is_same_code(typed, record.entry_code):
        raise wrong_code()


def _make_room(store: Store, settings: Settings, change: LadderChange, bot: RegisteredBot) -> None:
    """Refuse a bot that has no room. On a full standing ladder, it may take the place of another."""
    entries = change.ladder.entries.values()
    most, most_each = settings.max_ladder_entries, settings.max_ladder_entries_per_owner
    if bot.owner_id != ADMIN and sum(entry.candidate.owner == bot.owner_id for entry in entries) >= most_each:
        detail = f"An owner may have {most_each} bots on a ladder. Take one off it first."
        raise Conflict("too_many_ladder_entries", detail)
    if len(entries) < most:
        return
    if not change.ladder.record.standing or (replaced := _replaceable_entry(store, change)) is None:
        detail = f"A ladder here may have {most} entries, and this one is full. Ask the arena's admin."
        raise Conflict("ladder_full", detail)
    remove_entry(change, replaced.bot_id)


def _replaceable_entry(store: Store, change: LadderChange) -> Entry | None:
    """Of the bots that are away, one that was never rated, or else one that is abandoned.

    A rated bot gets time to come back, or a stranger could delete its ratings by filling the ladder.
    """
    ladder, now = change.ladder, change.now
    away = [ladder.entries[bot_id] for bot_id in store.ladders.away(list(ladder.entries.values()))]
    away.sort(key=lambda entry: entry.paused_at or now)
    unrated = (entry for entry in away if not store.ladders.was_rated(ladder.id, entry))
    abandoned = (entry for entry in away if now - (entry.paused_at or now) >= ABANDONED_SECONDS)
    return next(unrated, None) or next(abandoned, None)


def leave(store: Store, actor: Actor, ladder: Ladder, reference: str) -> None:
    """The bot's ratings and games there are deleted. After the close, only the organiser may remove a bot."""
    bot_id = store.ladders.bot_on(ladder.id, reference) or store.bots.get(reference).id

    def edit(change: LadderChange) -> None:
        if bot_id in change.ladder.house:
            raise Forbidden(_HOUSE_REFUSAL)
        entry = change.ladder.entries.get(bot_id)
        owner_id = entry.candidate.owner if entry else store.bots.get(bot_id).owner_id
        whom = "the bot's owner" if ladder.standing else "the bot's owner, the ladder's creator"
        actor.require(whom, owner_id, ladder.owner_id)
        if actor.owner_id == owner_id:
            _require_open(change, "leave")
        if entry is None:
            raise not_entered(ladder.id)
        close_if_due(change)  # Or removing the entry would count its matches.
        remove_entry(change, bot_id)

    store.ladders.change(ladder.id, edit)
    _after_leaving(store, bot_id)


def _after_leaving(store: Store, bot_id: str) -> None:
    if not store.ladders.ladders_of(bot_id):
        store.presence.stop_awaiting(bot_id)


def admit_version(store: Store, bot: RegisteredBot, version: str | None) -> None:
    """Refuse a new version of a bot that has brought too many to the ladders."""
    if version in (None, bot.version):
        return
    if any(not ladder.stopped for ladder in store.ladders.ladders_of(bot.id)):
        _count_version(store, bot.id)


def _count_version(store: Store, bot_id: str) -> None:
    most = VERSIONS_AN_HOUR
    rule = f"A bot may bring {most} versions to the ladders in an hour, as each plays a burst of games."
    limit_rate(store, f"version {bot_id}", most, HOUR, rule, "too_many_versions")


def update_entries(store: Store, bot_id: str) -> None:
    """Bring a bot's entries up to date after it was changed or deleted.

    Do it before replying, as the owner may then start the new version. After a crash the scheduler does it.
    """
    _change_each(store, bot_id, lambda change: update_entry(change, bot_id, change.registered_bot(bot_id)))


def rename_entries(store: Store, bot_id: str, name: str) -> None:
    """The bot may have been deleted."""
    _change_each(store, bot_id, lambda change: rename_entry(change, bot_id, name))


def disown_entries(store: Store, bot_id: str, name: str) -> None:
    """For a bot whose owner is being deleted. Organisers' ladders keep its figures under this name."""

    def edit(change: LadderChange) -> None:
        if bot_id in change.ladder.entries and not change.ladder.record.standing:
            keep_figures(change, bot_id)
            change.disown_entry(bot_id, name)

    _change_each(store, bot_id, edit)


def _change_each(store: Store, bot_id: str, edit: Callable[[LadderChange], object]) -> None:
    for ladder_id in store.ladders.entered_anywhere(bot_id):
        with suppress(NotFound):  # Its creator has just deleted it.
            store.ladders.change(ladder_id, edit)
