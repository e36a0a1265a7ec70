"""Turns played for the most points on average, whatever the rivals' scores. An instant win banks none."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np

from farkle_arena.engine import Move, Player, Rules, least_bank, must_bank, room_left

from .lanes import Floats
from .slices import Sliced
from .throws import Throws, throws_for
from .turn import NO_BANK, solve_hands, solve_turn

BLOCK = 64  # Rows to a cached piece of the table.
_TOLERANCE = 1e-9
_EPSILON = 1e-6
_OFFER_ROUNDS = 10


class TurnStats(NamedTuple):
    """What a turn brings a player who is on the board."""

    mean: float
    variance: float
    farkle_chance: float
    cross_chance: float  # Of a bank that may give a cross.


class Expected(NamedTuple):
    """What a turn will bank on average, at best."""

    points: float
    exact: bool


def expected_points(rules: Rules, on_board: bool, turn_points: int, dice: int) -> Expected:
    """For a player with a score of 0, who throws `dice` with `turn_points`."""
    return _throwing(throws_for(rules, False), on_board, 0, None, turn_points, dice)


def expected_after(throws: Throws, player: Player, move: Move) -> Expected:
    """For a turn that goes on with `move`. Its keep is rounded to rows, so that one table serves a throw."""
    rules = throws.rules
    score = player.score if depends_on_score(rules) else 0  # Otherwise all scores share their cached blocks.
    if not move.throws:
        return Expected(float(_gained(rules, score, move.turn_points)), True)
    kept = (move.points + throws.unit // 2) // throws.unit * throws.unit
    turn_points, room = move.turn_points - move.points + kept, room_left(rules, player)
    return _throwing(throws, player.on_board, score, room, turn_points, throws.hands.number(move))


def depends_on_score(rules: Rules) -> bool:
    """Whether the player's score affects which banks are legal, or what they bring."""
    return bool(rules.pits or rules.barrel or rules.dump_truck)


def _gained(rules: Rules, score: int, points: Floats | int) -> Floats | int:
    """What banks of `points` add to a score: no more than the barrel allows, and 0 on the dump truck."""
    if rules.barrel:
        stopped = (rules.barrel < score + points) & (score + points < rules.target)
        points = np.where(stopped, rules.barrel - score, points)
    if rules.dump_truck:
        points = np.where(score + points == rules.dump_truck, 0, points)
    return points


def _throwing(
    throws: Throws, on_board: bool, score: int, room: int | None, turn_points: int, hand: int
) -> Expected:
    row = turn_points // throws.unit % BLOCK
    origin, landing = turn_points - row * throws.unit, None
    if room is not None:
        landing = throws.landing_row(room - origin)
        row = min(row, ceil(landing) - 1)  # Rounding may have put a throw on the target.
    rolls, exact = _block(throws, on_board, score, origin, landing)
    return Expected(rolls.item(row, hand - 1), exact)


@lru_cache(maxsize=1024)  # 3 kB each, or 20 with cosmic dice.
def _block(
    throws: Throws, on_board: bool, score: int, origin: int, landing: float | None
) -> tuple[Floats, bool]:
    """The values of throwing for BLOCK rows from `origin` turn points, and whether they are exact.

    Turn points have no upper bound, so the cap on them is doubled until it makes no difference.
    """
    rules, least = throws.rules, least_bank(throws.rules, on_board, score)
    rows = 2 * BLOCK + throws.largest_keep_rows + throws.rows(least - origin)
    rolls = np.full((BLOCK, len(throws.hands.all)), np.inf)
    while True:
        capped, banks = rolls, _banks(throws, least, origin, rows)
        banks[:] = _gained(rules, score, banks)
        if landing is not None and landing < rows and landing == int(landing):
            banks[int(landing)] = origin + landing * throws.unit  # However few points it is.
        rolls = solve_hands(throws, banks, 0.0, must_bank(rules, on_board), landing)[:BLOCK].clip(0, None)
        settled = landing is not None and landing < rows - 1
        settled = settled or bool(np.all(np.abs(rolls - capped) <= _TOLERANCE + 1e-14 * rolls))
        if settled or rows >= throws.max_rows:
            return rolls, settled and throws.unrounded
        rows *= 2


def _banks(throws: Throws, least: int, origin: int, rows: int) -> Floats:
    points = origin + throws.unit * np.arange(rows, dtype=np.float64)
    return np.where(points >= least, points, NO_BANK)


def _rows_that_matter(throws: Throws) -> int:
    rules = throws.rules
    return min(throws.max_rows, throws.rows(rules.target + rules.min_bank) + 2 * throws.largest_keep_rows)


def turn_stats(throws: Throws) -> TurnStats:
    """The statistics of a turn that is played for the most points.

    They are found by finite differences. Adding epsilon times a quantity to the rewards does not change the
    best play, so the turn's value rises by epsilon times the mean of that quantity.
    """
    banks = _banks(throws, throws.rules.min_bank, 0, _rows_that_matter(throws))
    points = np.maximum(banks, 0)

    def fresh(rewards: Floats, farkle: float = 0.0) -> float:
        return float(solve_turn(throws, rewards, farkle)[0, -1])

    mean, crosses = fresh(banks), throws.rules.crosses
    epsilon = _EPSILON * throws.unit
    square = (fresh(banks + epsilon * (points / throws.unit) ** 2) - mean) / epsilon * throws.unit**2
    crossing = (fresh(banks + epsilon * (points >= crosses.turn_points)) - mean) / epsilon if crosses else 0.0
    farkle_chance = min((fresh(banks, epsilon) - mean) / epsilon, 1 - _EPSILON)
    return TurnStats(
        max(mean, epsilon), max(square - mean**2, epsilon), max(farkle_chance, 0), max(crossing, 0)
    )


def valuing_offers(throws: Throws) -> Sliced[Floats]:
    """By an offer's (row, dice - 1): the chance that its taker banks, and the mean points if they do.

    The points include a cross's share of its penalty. They are net of the offer that the taker leaves in
    turn, which is found by damped iteration.
    """
    gross = _banks(throws, throws.rules.min_bank, 0, _rows_that_matter(throws))[:, None]
    if crosses := throws.rules.crosses:
        gross += (gross >= crosses.turn_points) * crosses.penalty / crosses.limit
    given_away = np.zeros((len(gross), throws.rules.dice))
    for _ in range(_OFFER_ROUNDS):
        rolls = solve_turn(throws, gross - given_away)
        given_away = (given_away + np.maximum(rolls - rolls[0, -1], 0)) / 2
        yield
    epsilon = _EPSILON * throws.unit
    rolls = solve_turn(throws, gross - given_away)
    banking = np.clip(1 - (solve_turn(throws, gross - given_away, epsilon) - rolls) / epsilon, _EPSILON, 1)
    return np.stack([banking, np.maximum(rolls, 0) / banking], axis=-1)
