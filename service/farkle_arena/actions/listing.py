"""Which bots the creator of a tournament may list in it."""

import time
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import shown

from .actors import Actor
from .bots import named_in
from .errors import Forbidden

# How long after a tournament ends, or a ladder closes, its creator may list its entrants.
RELISTING_SECONDS = 7 * 86_400
TOURNAMENTS_RECALLED = 100  # How many of a creator's latest tournaments are searched for entrants.


class Listing(NamedTuple):
    bots: list[RegisteredBot]
    borrowed: frozenset[str]  # The ids of the newly listed bots that are allowed only by being on a ladder.


def listed_bots(
    store: Store, actor: Actor, references: Sequence[str], entered: Sequence[RegisteredBot] = ()
) -> Listing:
    """The bots that a request lists, by id or name. Those already `entered` may stay."""
    bots = [named_in(store, f"bots.{entrant}", reference) for entrant, reference in enumerate(references)]
    staying = {bot.id for bot in entered}
    strangers = _strangers(store, actor, [bot for bot in bots if bot.id not in staying])
    if refused := _on_no_ladder(store, strangers):
        raise Forbidden(
            f"{refused[0].name!r} has another owner, is on no standing ladder, and entered no tournament or "
            'ladder of yours that ended in the last week. Set entry to "open", and they can enter it.'
        )
    listed = set()
    for entrant, bot in enumerate(bots):
        if bot.id in listed:
            raise BadValue(f"bots.{entrant}", f"{shown(bot.name)} is listed twice")
        listed.add(bot.id)
    return Listing(bots, frozenset(bot.id for bot in strangers))


def unlistable(store: Store, actor: Actor, bots: Sequence[RegisteredBot]) -> list[RegisteredBot]:
    return _on_no_ladder(store, _strangers(store, actor, bots))


def _on_no_ladder(store: Store, bots: Sequence[RegisteredBot]) -> list[RegisteredBot]:
    return [bot for bot in bots if not store.ladders.entered(bot.id)]


def _strangers(store: Store, actor: Actor, bots: Sequence[RegisteredBot]) -> list[RegisteredBot]:
    """Those of the bots that are neither the house's, the actor's own, nor its recent entrants."""
    strangers = {bot.id: bot for bot in bots if not bot.house and not actor.acts_for(bot.owner_id)}
    if not strangers:
        return []
    since = time.time() - RELISTING_SECONDS
    for tournament in store.results.page(None, TOURNAMENTS_RECALLED, owner_id=actor.require_token()):
        if (tournament.ended_at or 0) > since:
            for entrant in tournament.entrants:
                # A borrowed bot stays a stranger, or listing it again would lift the limit on its games.
                if entrant.id not in tournament.borrowed:
                    strangers.pop(entrant.id, None)
        if not strangers:
            break
    return [bot for bot in strangers.values() if not _is_on_a_ladder_of(store, actor, bot, since)]


def _is_on_a_ladder_of(store: Store, actor: Actor, bot: RegisteredBot, since: float) -> bool:
    """Whether the bot is on a ladder that the actor created, and that had not closed by `since`."""
    ladders = store.ladders.ladders_of(bot.id)
    return any(one.owner_id == actor.owner_id and (one.closes_at or inf) > since for one in ladders)
