"""What owners ask of a ladder, and who has room on one. `rules` is a preset's name, as it was typed."""

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import Conflict, NotFound
from farkle_arena.store.ladders.change import LadderChange
from farkle_arena.store.ladders.records import Entry
from farkle_arena.store.ladders.registry import not_entered
from farkle_arena.wire.values import find_word

from .actors import Actor, own_bot
from .ladder_play import reset_pauses
from .ladder_roster import add_entry, remove_entry, update_entry
from .rates import HOUR, limit_rate

VERSIONS_AN_HOUR = 60  # Of one bot. Entering a ladder counts as one.
ABANDONED_SECONDS = 7 * 86_400  # A rated bot that is paused for this long may lose its place to a new one.
_HOUSE_REFUSAL = "A house bot is on every ladder, and stays there."


def ladder_named(settings: Settings, rules: str) -> str:
    if found := find_word(rules, settings.ladders):
        return found
    having = f"this arena has {', '.join(settings.ladders)}" if settings.ladders else "this arena has none"
    raise NotFound(f"ladder; {having}", "/v1/ladders")


def enter(store: Store, settings: Settings, actor: Actor, rules: str, reference: str) -> RegisteredBot:
    """Entering again changes nothing, except that a paused bot is called at once to see if it is back."""
    rules, bot = ladder_named(settings, rules), own_bot(store, actor, reference, _HOUSE_REFUSAL)
    if rules not in store.ladders.entered(bot.id):
        _count_version(store, bot.id)

    def edit(change: LadderChange) -> str | None:
        if (registered := change.registered_bot(bot.id)) is None:
            raise NotFound("bot", "/v1/bots")
        if bot.id in change.ladder.entries:
            update_entry(change, bot.id, registered)
            reset_pauses(change, bot.id)
            return None
        removed = _make_room(store, settings, change, registered)
        add_entry(change, registered)
        return removed

    if removed := store.ladders.change(rules, edit):
        _after_leaving(store, removed)
    store.presence.hasten_probe(bot.id)
    return bot


def _make_room(store: Store, settings: Settings, change: LadderChange, bot: RegisteredBot) -> str | None:
    """Refuse a bot that has no room. Returns the id of the bot that was removed, if the ladder was full."""
    entries = change.ladder.entries.values()
    most, most_each = settings.max_ladder_entries, settings.max_ladder_entries_per_owner
    if bot.owner_id != ADMIN and sum(entry.candidate.owner == bot.owner_id for entry in entries) >= most_each:
        detail = f"An owner may have {most_each} bots on a ladder. Take one off it first."
        raise Conflict("too_many_ladder_entries", detail)
    if len(entries) < most:
        return None
    if (replaced := _replaceable_entry(store, change)) is None:
        detail = f"A ladder here may have {most} entries, and this one is full. Ask the arena's admin."
        raise Conflict("ladder_full", detail)
    remove_entry(change, replaced.bot_id)
    return replaced.bot_id


def _replaceable_entry(store: Store, change: LadderChange) -> Entry | None:
    """Of the bots that are away, one that was never rated, or else one that is abandoned.

    A rated bot gets time to come back, or a stranger could delete its ratings by filling the ladder.
    """
    ladder, now = change.ladder, change.now
    away = [ladder.entries[bot_id] for bot_id in store.ladders.away(list(ladder.entries.values()))]
    away.sort(key=lambda entry: entry.paused_at or now)
    unrated = (entry for entry in away if not store.ladders.was_rated(ladder.rules, entry))
    abandoned = (entry for entry in away if now - (entry.paused_at or now) >= ABANDONED_SECONDS)
    return next(unrated, None) or next(abandoned, None)


def leave(store: Store, settings: Settings, actor: Actor, rules: str, reference: str) -> None:
    """The bot's ratings and games on that ladder are deleted."""
    rules, bot = ladder_named(settings, rules), own_bot(store, actor, reference, _HOUSE_REFUSAL)

    def edit(change: LadderChange) -> None:
        if bot.id not in change.ladder.entries:
            raise not_entered(rules)
        remove_entry(change, bot.id)

    store.ladders.change(rules, edit)
    _after_leaving(store, bot.id)


def _after_leaving(store: Store, bot_id: str) -> None:
    if not store.ladders.entered(bot_id):
        store.presence.stop_awaiting(bot_id)


def admit_version(store: Store, bot: RegisteredBot, version: str | None) -> None:
    """Refuse a new version of a bot that has brought too many to the ladders."""
    if version not in (None, bot.version) and store.ladders.entered(bot.id):
        _count_version(store, bot.id)


def _count_version(store: Store, bot_id: str) -> None:
    most = VERSIONS_AN_HOUR
    rule = f"A bot may bring {most} versions to the ladders in an hour, as each plays a burst of games."
    limit_rate(store, f"version {bot_id}", most, HOUR, rule, "too_many_versions")


def update_entries(store: Store, bot_id: str) -> None:
    """Bring a bot's entries up to date after it was changed or deleted.

    Do it before replying, as the owner may then start the new version. After a crash the scheduler does it.
    """
    for rules in store.ladders.entered_anywhere(bot_id):
        store.ladders.change(
            rules, lambda change: update_entry(change, bot_id, change.registered_bot(bot_id))
        )
