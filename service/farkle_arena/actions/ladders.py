"""Entering a bot on a ladder and taking it off. `rules` is a preset's name, as it was typed."""

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots import Bot
from farkle_arena.store.errors import NotFound
from farkle_arena.wire.values import find_word

from .actors import Actor, own_bot

VERSIONS_AN_HOUR = 60  # Of one bot. Entering a ladder counts as one.
_HOUSE_REFUSAL = "A house bot is on every ladder, and stays there."


def ladder_named(settings: Settings, rules: str) -> str:
    if found := find_word(rules, settings.ladders):
        return found
    having = f"this arena has {', '.join(settings.ladders)}" if settings.ladders else "this arena has none"
    raise NotFound(f"ladder; {having}", "/v1/ladders")


def enter(store: Store, settings: Settings, actor: Actor, rules: str, reference: str) -> Bot:
    """Entering again changes nothing, except that a paused bot is called at once to see if it is back."""
    rules, bot = ladder_named(settings, rules), own_bot(store, actor, reference, _HOUSE_REFUSAL)
    if rules not in store.ladders.entered(bot.id):
        store.meters.count_ladder_version(bot.id, VERSIONS_AN_HOUR)
    if removed := store.ladders.enter(rules, bot.id):
        _after_leaving(store, removed)
    store.presence.hasten_probe(bot.id)
    return bot


def leave(store: Store, settings: Settings, actor: Actor, rules: str, reference: str) -> None:
    """Its ratings and games on that ladder are deleted."""
    rules, bot = ladder_named(settings, rules), own_bot(store, actor, reference, _HOUSE_REFUSAL)
    store.ladders.leave(rules, bot.id)
    _after_leaving(store, bot.id)


def _after_leaving(store: Store, bot_id: str) -> None:
    if not store.ladders.entered(bot_id):
        store.presence.stop_awaiting(bot_id)


def admit_version(store: Store, bot: Bot, version: str | None) -> None:
    """Before a bot takes this version."""
    if version not in (None, bot.version) and store.ladders.entered(bot.id):
        store.meters.count_ladder_version(bot.id, VERSIONS_AN_HOUR)


def follow_change(store: Store, bot_id: str) -> None:
    """After a bot has changed, and before its owner is told so: they may then start the new version."""
    store.ladders.follow(bot_id)
    store.presence.hasten_probe(bot_id)


def follow_deletion(store: Store, bot_id: str) -> None:
    store.ladders.follow(bot_id)
    store.presence.stop_awaiting(bot_id)
