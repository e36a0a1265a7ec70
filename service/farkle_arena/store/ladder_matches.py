"""A ladder's match is stored as an unlisted tournament of one match, and is played and shown as any other."""

import secrets
from collections.abc import Sequence

from farkle_arena.engine import PRESETS
from farkle_arena.ladder import MATCH_GAMES
from farkle_arena.protocol.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.tournament.dice import GameDice
from farkle_arena.tournament.game import Game
from farkle_arena.tournament.match import Match, seat_of

from . import keys
from .bots import Bot
from .database import Command
from .keys import TournamentKeys
from .ladder_records import GameResult
from .lifecycle import Change
from .records import Tournament, pack_match
from .results import Results

OWNER = "ladder"  # No token has this id.
MISTAKES_KEPT = 10  # Of each side, once the match has ended.
LATEST_GAMES = 10
LINGER_SECONDS = 3600  # A match that no version lists any more stays so long, as open pages link to it.


def new_match(rules: str, bots: Sequence[Bot], now: float) -> Change:
    """Each has a seed of its own, which can be shown as soon as it ends."""
    tournament = Tournament(
        id=keys.new_id("tournament"),
        name=f"The {rules} ladder",
        owner_id=OWNER,
        rules=PRESETS[rules].rules,
        format="round_robin",
        rounds=None,
        games_per_match=MATCH_GAMES,
        timeout_ms=DEFAULT_TIMEOUT_MS,
        rank_by="skill",
        entry="closed",
        entry_code_digest=None,
        seed=secrets.token_hex(32),
        seed_chosen=False,
        entrants=[],
        created_at=now,
        starts_at=None,
        started_at=now,
        status="running",
        ladder=rules,
    )
    change = Change(tournament)
    change.set_games_total(MATCH_GAMES)
    change.commands.append(("HSET", tournament.keys.matches, 0, pack_match(Match(0, 1, (0, 1), MATCH_GAMES))))
    open_match(change, bots)
    return change


def open_match(change: Change, bots: Sequence[Bot]) -> None:
    """Have it played, from any checkpoint, by the bots as they are now. Each has all its patience again."""
    own, change.tournament.entrants = change.tournament.keys, list(bots)
    change.commands.append(("HSET", own.open, 0, "0 1"))
    for side, bot in enumerate(bots):
        if not bot.house:
            change.commands += [("HSET", own.away, side, 0), ("HDEL", own.waited, side)]


def hold_match(change: Change) -> None:
    """Its job can save nothing from here on, so no later answer becomes part of it."""
    own = change.tournament.keys
    change.commands.append(("UNLINK", own.open, own.away, own.attempts))


def end_match(change: Change, match: Match) -> None:
    tournament = change.tournament
    if not tournament.ended:
        reason = None if match.finished else "One of its bots did not come back to finish it."
        change.end("finished" if match.finished else "cancelled", reason)
    for side in match.sides:
        change.commands.append(("ZREMRANGEBYRANK", tournament.keys.mistakes(side), 0, -MISTAKES_KEPT - 1))


def forgetting_match(tournament_id: str, at_once: bool) -> list[Command]:
    """Commands that delete one that has ended."""
    own = TournamentKeys(tournament_id)
    stored = [
        own.head,
        own.matches,
        own.games(0),
        *(key(side) for side in (0, 1) for key in (own.mistakes, own.leaks)),
    ]
    return [("UNLINK", *stored)] if at_once else [("EXPIRE", key, LINGER_SECONDS) for key in stored]


def last_results(results: Results, tournament: Tournament, match: Match) -> list[dict[int, GameResult]]:
    """By side, how each of the last finished games ended."""
    by_side: list[dict[int, GameResult]] = [{} for _ in match.sides]
    for number, choices in list(enumerate(results.games(tournament, match)))[-LATEST_GAMES:]:
        outcome = Game(tournament.rules, GameDice(tournament.seed, match.number, number), choices).outcome
        assert outcome is not None
        for side, own in enumerate(by_side):
            points = outcome.points(seat_of(side, number))
            own[number] = "won" if points == 1 else "drew" if points else "lost"
    return by_side
