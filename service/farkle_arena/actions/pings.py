"""Pinging a bot: a practice call, made while there is still time to mend what it finds."""

import time
from itertools import chain

from farkle_arena.store import Store
from farkle_arena.store.bots.presence import PING_SECONDS, PingResult
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import Unavailable
from farkle_arena.store.tournaments.records import Tournament

from .actors import Actor
from .errors import Forbidden
from .rates import MINUTE, limit_rate

PINGS_A_MINUTE = 20  # Of one bot by one owner.
_TOURNAMENTS_RECALLED = 50  # Of those that a bot has played in, the latest.
_WORKER_SECONDS = 2.0  # For a worker that is just starting.
_LONGEST_WAIT = PING_SECONDS + 5


def ping(store: Store, actor: Actor, reference: str) -> PingResult:
    """What the bot sent is for its owner and the admin. A tournament's creator gets only our words for it."""
    owner_id, bot = actor.require_token(), store.bots.get(reference)
    if bot.house:
        raise Forbidden("A house bot plays inside the arena, so there is nothing to ping.")
    own = actor.acts_for(bot.owner_id)
    if not (own or _has_entered_one_of(store, bot, owner_id)):
        raise Forbidden(
            "Only the bot's owner, the creator of a tournament that it has entered or the admin may do this."
        )
    rule = f"A bot may be pinged {PINGS_A_MINUTE} times a minute."
    limit_rate(store, f"ping {owner_id} {bot.id}", PINGS_A_MINUTE, MINUTE, rule)
    result = _await_ping(store, bot.id)
    if own or result.fault is None:
        return result
    return result._replace(fault=result.fault._replace(quote="", reply=None))


def ping_entrants(store: Store, tournament: Tournament, bots: list[RegisteredBot]) -> None:
    """Ask for pings without waiting for them. A running tournament wakes its bots by itself."""
    if tournament.status == "scheduled":
        store.presence.request_pings([bot.id for bot in bots if not bot.house])


def _has_entered_one_of(store: Store, bot: RegisteredBot, creator_id: str) -> bool:
    scheduled = map(store.results.find, store.presence.scheduled_tournaments())
    return any(
        one and one.owner_id == creator_id and any(entrant.id == bot.id for entrant in one.entrants)
        for one in chain(scheduled, store.results.page(None, _TOURNAMENTS_RECALLED, bot.id))
    )


def _await_ping(store: Store, bot_id: str) -> PingResult:
    began, (ping_id,) = time.monotonic(), store.presence.request_pings([bot_id])
    while True:
        waited = time.monotonic() - began
        time.sleep(min(0.01 + waited / 5, 0.25))
        pending, result = store.presence.ping_answer(bot_id, ping_id)
        if result:
            return result
        if not pending:  # The bot was deleted, or has a new URL.
            (ping_id,) = store.presence.request_pings([store.bots.get(bot_id).id])
        if waited > _LONGEST_WAIT or (
            waited > _WORKER_SECONDS and not store.workers.alive(store.database.now())
        ):
            detail = (
                "No worker made the ping, so this says nothing of the bot. "
                "The arena's admin should check that its workers and its scheduler are running."
            )
            raise Unavailable("no_worker", detail, retry_after=5)
