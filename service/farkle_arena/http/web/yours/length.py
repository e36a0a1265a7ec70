"""An estimate of how long a tournament will take, from what its form says so far."""

import random
from functools import cache
from typing import NamedTuple

from farkle_arena.bots.terms import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, MIN_TIMEOUT_MS
from farkle_arena.engine import PRESETS, SIDES, after_move, legal_moves, new_game
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS, usual_games
from farkle_arena.http.serving.context import settings
from farkle_arena.http.web.rendering import render
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.solver.thresholds import bank_at, to_scale
from farkle_arena.tournament.formats import FORMATS, Lineup
from farkle_arena.wire import BadValue, Json, read_preset
from farkle_arena.wire.option_kinds import MAX_POINTS
from farkle_arena.wire.values import read_int, read_word
from farkle_arena.words import in_words

from .visitor import followed_fields


class AnswerSpeed(NamedTuple):
    """How a field of bots answers."""

    answer_ms: int  # With the trip.
    at_once: int  # The calls that each takes.
    seconds_a_call: float  # The arena's own work.


# The arena's figures are for the two cores of docs/internals/benchmarks.md.
_QUICK = AnswerSpeed(10, DEFAULT_CONCURRENCY, 0.0004)  # Bots at URLs, on a good network.
_SLOW = AnswerSpeed(50, 1, 0.001)  # Files that connect.py plays, on a crowded one.
_SECONDS_A_HOUSE_MOVE, _SECONDS_A_ROUND = 0.0001, 1.0
_BUSY_SHARE = 0.88  # Of a round robin, for which a bot has all the calls that it can take.
_SAMPLE_GAMES = 12


class Length(NamedTuple):
    bots: int
    games: int
    seconds: tuple[float, float]  # At each of `answer_ms`.
    slowest_seconds: float | None  # If one bot takes all its time. None among house bots.
    over_limit: int | None  # The arena's limit on games, if this is past it.
    answer_ms: tuple[int, int] = (_QUICK.answer_ms, _SLOW.answer_ms)


def length_part() -> str:
    length: Length | str
    try:
        length = estimate(followed_fields())
    except BadValue:
        length = "Its length cannot be estimated from these numbers."
    return render("yours/length", length=length)


def estimate(typed: Json) -> Length | str:
    """Or what it lacks, in words. `typed` has the form's fields by their names."""

    def number(name: str, usual: int, low: int, high: int) -> int:
        return read_int(typed.get(name) or usual, name, low, high)

    limits, rules = settings(), read_preset(typed.get("rules.base"), "rules.base")
    listed = typed["bots"] if isinstance(typed.get("bots"), list) else []
    size = min(len(listed), limits.max_entrants)
    if typed.get("entry") == "open" or "bots" not in typed:
        size = max(size, number("_expected", size, 0, limits.max_entrants))
    seats = number("players_per_game", MIN_SEATS, MIN_SEATS, MAX_SEATS)
    if size < seats:
        return f"It takes {in_words(seats)} bots or more."
    lineup = Lineup(
        read_word(typed.get("format"), "format", FORMATS),
        size,
        number("games_per_match", usual_games(seats), 2, 10**9),
        number("rounds", 0, 0, 1000),
        seats=seats,
    )
    target = number("rules.target", rules.target, 1, MAX_POINTS)
    timeout_ms = number("timeout_ms", DEFAULT_TIMEOUT_MS, MIN_TIMEOUT_MS, MAX_TIMEOUT_MS)
    decisions = max(decisions_a_game(rules.base) * target / rules.target, 2)
    return _length(lineup, decisions, size - sum(name in listed for name in HOUSE_BOTS), timeout_ms)


def _length(lineup: Lineup, decisions: float, called: int, timeout_ms: int) -> Length:
    """It ends when the busiest bot has answered and the arena has done its own work, whichever is later."""
    games, rounds = lineup.match_count * lineup.games_per_match, _rounds(lineup)
    busiest = {
        "round_robin": lineup.match_count * lineup.seats / lineup.size,
        "gauntlet": lineup.match_count,
    }.get(lineup.format, rounds)
    calls = busiest * lineup.games_per_match * decisions if called else 0
    share = called / lineup.size

    def seconds(pace: AnswerSpeed) -> float:
        a_decision = share * pace.seconds_a_call + (1 - share) * _SECONDS_A_HOUSE_MOVE
        answering = calls * min(pace.answer_ms, timeout_ms) / 1000 / pace.at_once / _BUSY_SHARE
        return max(games * lineup.seats * decisions * a_decision, answering) + rounds * _SECONDS_A_ROUND

    most = settings().max_games_per_tournament
    slowest = seconds(_SLOW._replace(answer_ms=timeout_ms)) if called else None
    return Length(
        lineup.size, games, (seconds(_QUICK), seconds(_SLOW)), slowest, most if games > most else None
    )


def _rounds(lineup: Lineup) -> int:
    """Those that wait for each other."""
    if lineup.format == "knockout":
        return (lineup.size - 1).bit_length()
    return lineup.swiss_rounds if lineup.format == "swiss" else 1


@cache
def decisions_a_game(preset: str) -> float:
    """One bot's, by a few seeded games between cautious players. A forced move is no decision."""
    rules, chance, decisions = PRESETS[preset].rules, random.Random(0), 0
    threshold = to_scale(rules, 300)
    for _ in range(_SAMPLE_GAMES):
        state = new_game(rules, ["one", "other"])
        while state.phase != "over":
            moves = legal_moves(state)
            decisions += len(moves) > 1
            move = bank_at(threshold, state, moves) if len(moves) > 1 else moves[0]
            sides = [chance.randint(1, SIDES) for _ in range(move.throws)]
            state = after_move(state, move, rules.cubes.showing(sides, move.sun_die_left), [])
    return decisions / _SAMPLE_GAMES / 2
