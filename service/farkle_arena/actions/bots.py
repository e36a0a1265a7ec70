"""Registering and looking after bots. A `reference` is a bot's id or its name."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from farkle_arena.bots.terms import DEFAULT_VERSION, BotKind
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.faults import KeptFault
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.bots.registry import RegisteredBot, new_signing_secret
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Guard, retried
from farkle_arena.store.core.errors import Conflict, NotFound
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from . import ladders, renaming
from .actors import Actor, own_bot
from .admission import admit_new_owner
from .bot_urls import check_url

_HOUSE_REFUSAL = "A house bot has no owner, secret or faults, and never changes."

MAX_KEEP_OLD_SECONDS = 7 * 86_400


@dataclass(frozen=True)
class BotRequest:
    """A bot to register."""

    name: str
    url: str | None
    max_concurrency: int
    batch_size: int
    kind: BotKind = "http"
    version: str = DEFAULT_VERSION


@dataclass(frozen=True)
class BotChanges:
    """What to change of a bot. None leaves a field as it is."""

    name: str | None = None
    url: str | None = None
    max_concurrency: int | None = None
    batch_size: int | None = None
    version: str | None = None
    kind: BotKind | None = None  # It never changes, and is here to be refused if it would.


class Registered(NamedTuple):
    bot: RegisteredBot
    token: str | None  # Of the owner that was made for it, if one was.


def register(
    store: Store, settings: Settings, actor: Actor, wanted: BotRequest, from_this_machine: bool
) -> Registered:
    """The bot joins the actor's others. For an actor with no token, an owner is made."""
    if actor.owner_id is None:
        admit_new_owner(settings, actor)
    if wanted.kind == "http" and wanted.url is None:
        raise BadValue("url", 'is required, unless kind is "connected"')
    _check_url(settings, wanted.kind, wanted.url, from_this_machine)
    given = asdict(wanted) | {"url_given_locally": from_this_machine}
    given["connected"] = given.pop("kind") == "connected"

    def attempt() -> Registered:
        guards = _room_for_a_bot(store, settings, actor.owner_id)
        return Registered(*store.bots.register(actor.owner_id, *guards, **given))

    return retried(attempt)


def _room_for_a_bot(store: Store, settings: Settings, owner_id: str | None) -> list[Guard]:
    """Refuse a bot past its owner's limit. The guards hold while there is room."""
    if owner_id is None:
        return []
    count, unchanged = store.owners.count(owner_id, "bots")
    if owner_id != ADMIN and count >= (most := settings.max_bots_per_owner):
        raise Conflict("too_many_bots", f"An owner may have {most} bots. Delete one first.")
    return [unchanged, store.owners.existing(owner_id)]


def may_see_url(actor: Actor, bot: RegisteredBot) -> bool:
    """A URL may hold a password, and whoever knows it can flood the bot."""
    return actor.acts_for(bot.owner_id)


def update(
    store: Store,
    settings: Settings,
    actor: Actor,
    reference: str,
    changes: BotChanges,
    from_this_machine: bool,
) -> RegisteredBot:
    """A name that the admin gives replaces the old one in all results, even those of a deleted bot."""
    name_in_results = changes.name if actor.is_admin else None
    if name_in_results and store.bots.find(reference) is None:
        return _rename_deleted(store, reference, name_in_results)
    bot = own_bot(store, actor, reference, _HOUSE_REFUSAL)
    if changes.kind not in (None, bot.kind):
        raise BadValue("kind", f"is {bot.kind} for this bot, and cannot change; register another bot")
    _check_url(settings, bot.kind, changes.url, from_this_machine)
    given = {
        field: value for field, value in asdict(changes).items() if value is not None and field != "kind"
    }
    if changes.url is not None:
        given["url_given_locally"] = from_this_machine
    ladders.admit_version(store, bot, changes.version)
    bot = store.bots.change(bot.id, lambda old: replace(old, **given), even_if_full=bool(name_in_results))
    if name_in_results:
        renaming.rename_in_results(store, bot.id, name_in_results)
    ladders.update_entries(store, bot.id)
    if given.keys() != {"name"}:  # A new name needs no ping, and a full Redis would refuse one.
        store.presence.hasten_probe(bot.id)
    return bot


def _rename_deleted(store: Store, bot_id: str, name: str) -> RegisteredBot:
    bot = renaming.deleted_bot(store, bot_id) if keys.is_id(bot_id) else None
    if bot is None:
        raise NotFound("bot", "/v1/bots, or for a deleted bot the id in a tournament's entrants")
    store.bots.name_free(name)
    renaming.rename_in_results(store, bot_id, name)
    return replace(bot, name=name)


def delete(store: Store, actor: Actor, reference: str) -> None:
    erase(store, own_bot(store, actor, reference, _HOUSE_REFUSAL).id)


def erase(store: Store, bot_id: str) -> None:
    """Delete a bot, or finish a deletion that was interrupted."""
    with suppress(NotFound):
        store.bots.delete(bot_id)
    ladders.update_entries(store, bot_id)
    store.presence.stop_awaiting(bot_id)


def rotate_secret(store: Store, actor: Actor, reference: str, keep_old_seconds: int = 0) -> RegisteredBot:
    """Calls are signed with the secret that this replaces too, for `keep_old_seconds`."""
    bot = own_bot(store, actor, reference, _HOUSE_REFUSAL)

    def rotated(old: RegisteredBot) -> RegisteredBot:
        kept, until = (
            (old.signing_secret, time.time() + keep_old_seconds) if keep_old_seconds else (None, 0.0)
        )
        return replace(old, signing_secret=new_signing_secret(), old_secret=kept, old_secret_until=until)

    return store.bots.change(bot.id, rotated)


def faults(
    store: Store, actor: Actor, reference: str, tournament_id: str | None = None
) -> Iterator[KeptFault]:
    """The bot's latest failed calls, latest first."""
    return store.faults.latest(own_bot(store, actor, reference, _HOUSE_REFUSAL).id, tournament_id)


def named_in(store: Store, field: str, reference: str) -> RegisteredBot:
    """The bot that a request names in `field`. An unknown one is that field's fault."""
    if bot := store.bots.find(reference):
        return bot
    raise BadValue(field, f"there is no bot {shown(reference)}; see /v1/bots", "unknown_bot")


def _check_url(settings: Settings, kind: BotKind, url: str | None, from_this_machine: bool) -> None:
    if url is None:
        return
    if kind == "connected":
        raise BadValue("url", "is not for a connected bot, which polls for its calls; leave it out")
    check_url(settings.bot_networks.for_url(from_this_machine), url)
