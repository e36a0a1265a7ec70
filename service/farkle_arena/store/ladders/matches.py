"""A ladder's match is stored as an unlisted tournament of one match. These are the commands that it needs."""

from collections.abc import Sequence

from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.database import Command
from farkle_arena.store.core.keys import LadderKeys, TournamentKeys
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import pack_match
from farkle_arena.tournament.match import Match

LINGER_SECONDS = 3600  # How long a match stays once no version lists it, since open pages link to it.


def add_match(change: TournamentChange) -> None:
    games = change.tournament.games_per_match
    change.set_games_total(games)
    change.commands.append(
        ("HSET", change.tournament.keys.matches, 0, pack_match(Match(0, 1, (0, 1), games)))
    )


def open_task(change: TournamentChange, bots: Sequence[RegisteredBot]) -> None:
    """Have the match played, from any checkpoint, by the bots as they are now and with all their patience."""
    own, change.tournament.entrants = change.tournament.keys, list(bots)
    change.commands.append(("HSET", own.open, 0, "0 1"))
    for side, bot in enumerate(bots):
        if not bot.house:
            change.mark_away(side)
            change.commands.append(("HDEL", own.waited, side))


def withdraw_task(change: TournamentChange) -> None:
    """The match's job can save nothing from here on, so no later answer becomes part of the match."""
    own = change.tournament.keys
    change.commands.append(("UNLINK", own.open, own.away, own.attempts))


def trim_mistakes(change: TournamentChange, most: int) -> None:
    """Keep only each side's costliest mistakes."""
    own = change.tournament.keys
    change.commands += [("ZREMRANGEBYRANK", own.mistakes(side), 0, -most - 1) for side in (0, 1)]


def listing_match(ladder: LadderKeys, tournament_id: str, now: float) -> list[Command]:
    """Commands that add a new match to its ladder's list, and take off those that have expired."""
    return [("ZADD", ladder.matches, "+inf", tournament_id), ("ZREMRANGEBYSCORE", ladder.matches, 0, now)]


def forgetting_match(ladder: LadderKeys, tournament_id: str, now: float, at_once: bool) -> list[Command]:
    """Commands that delete a match that has ended."""
    stored = TournamentKeys(tournament_id).all(matches=1, entrants=2)
    if at_once:
        return [("UNLINK", *stored), ("ZREM", ladder.matches, tournament_id)]
    expiring: list[Command] = [("EXPIRE", key, LINGER_SECONDS) for key in stored]
    return [*expiring, ("ZADD", ladder.matches, now + LINGER_SECONDS, tournament_id)]
