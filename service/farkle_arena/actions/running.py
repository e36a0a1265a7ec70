"""What the arena does to a tournament by itself. The scheduler and the jobs ask, so there is no actor.

Each raises a `Refusal` if someone else has started, ended or deleted the tournament meanwhile.
"""

from farkle_arena.store import Store
from farkle_arena.store.records import Tournament


def start_or_cancel(store: Store, tournament_id: str) -> Tournament:
    """Start a tournament whose time has come, or cancel it if too few bots have entered for a game."""
    return store.lifecycle.start(tournament_id, or_cancel=True)


def pair_or_finish(store: Store, tournament_id: str) -> Tournament:
    """Pair the next round, or finish if there is none. While a match is open it does neither."""
    return store.lifecycle.next_round(tournament_id)


def end_lapsed_loans(store: Store, tournament_id: str) -> bool:
    """Withdraw each borrowed bot that has left its ladders or was deleted. Returns whether it had loans."""
    tournament = store.results.tournament(tournament_id)
    playing = [
        bot for entrant, bot in enumerate(tournament.entrants) if entrant not in tournament.disqualified
    ]
    loans = [bot.id for bot in playing if bot.id in tournament.borrowed]
    registered = store.bots.many(loans)
    for bot_id in loans:
        if bot_id not in registered or not store.ladders.entered(bot_id):
            store.lifecycle.end_loan(tournament_id, bot_id)
    return bool(loans)


def fail(store: Store, tournament_id: str, reason: str) -> Tournament:
    """End a tournament that cannot go on, keeping its finished games. The reason is public."""
    return store.lifecycle.end(tournament_id, "failed", reason)
