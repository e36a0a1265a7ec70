"""Turns played for the most points on average, whatever the scores."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_arena.engine import Rules, must_bank

from .lanes import Floats
from .throws import Throws, first_bank, throws_for
from .turn import NO_BANK, solve_turn

_BLOCK = 64  # Rows to a cached piece of the table.
_TOLERANCE = 1e-9
_NUDGE = 1e-6
_OFFER_ROUNDS = 10


class Pace(NamedTuple):
    """What a turn brings a player who is on the board."""

    mean: float
    variance: float
    farkle_chance: float
    cross_chance: float  # Of a bank that may give a cross.


def expected_points(rules: Rules, on_board: bool, turn_points: int, dice: int) -> tuple[float, bool]:
    """The mean bank, at best, of a turn that throws `dice` with `turn_points`; and whether it is exact."""
    unit = throws_for(rules, False).unit
    row = turn_points // unit % _BLOCK
    rolls, exact = _block(rules, on_board, turn_points - row * unit)
    return rolls.item(row, dice - 1), exact


def rounded_points(rules: Rules, turn_points: int, keep_points: int) -> int:
    """The turn points after a keep, on the rows that start from `turn_points`: one table serves a throw."""
    unit = throws_for(rules, False).unit
    return turn_points + (keep_points + unit // 2) // unit * unit


@lru_cache(maxsize=256)
def _block(rules: Rules, on_board: bool, origin: int) -> tuple[Floats, bool]:
    """Turn points have no bound, so the cap on them is doubled until it makes no difference."""
    throws = throws_for(rules, False)
    rows = 2 * _BLOCK + throws.longest_climb + throws.rows(first_bank(rules, on_board) - origin)
    rolls = np.full((_BLOCK, rules.dice), np.inf)
    while True:
        capped, banks = rolls, _banks(throws, on_board, origin, rows)
        rolls = solve_turn(throws, banks, must_bank=must_bank(rules, on_board))[:_BLOCK].copy()
        settled = bool(np.all(np.abs(rolls - capped) <= _TOLERANCE + 1e-14 * rolls))
        if settled or rows >= throws.max_rows:
            return rolls, settled and throws.fine
        rows *= 2


def _banks(throws: Throws, on_board: bool, origin: int, rows: int) -> Floats:
    points = origin + throws.unit * np.arange(rows, dtype=np.float64)
    return np.where(points >= first_bank(throws.rules, on_board), points, NO_BANK)


def _rows_that_matter(throws: Throws) -> int:
    rules = throws.rules
    return min(throws.max_rows, throws.rows(rules.target + rules.min_bank) + 2 * throws.longest_climb)


def pace(throws: Throws) -> Pace:
    """A small nudge to the rewards leaves best play as it is, and so moves its value by the nudge's mean."""
    banks = _banks(throws, True, 0, _rows_that_matter(throws))
    points = np.maximum(banks, 0)

    def fresh(rewards: Floats, farkle: float = 0.0) -> float:
        return float(solve_turn(throws, rewards, farkle)[0, -1])

    mean, crosses = fresh(banks), throws.rules.crosses
    nudge = _NUDGE * throws.unit
    square = (fresh(banks + nudge * (points / throws.unit) ** 2) - mean) / nudge * throws.unit**2
    crossing = (fresh(banks + nudge * (points >= crosses.turn_points)) - mean) / nudge if crosses else 0.0
    farkle_chance = min((fresh(banks, nudge) - mean) / nudge, 1 - _NUDGE)
    return Pace(max(mean, nudge), max(square - mean**2, nudge), max(farkle_chance, 0), max(crossing, 0))


def offers(throws: Throws) -> Floats:
    """An offer as a gamble: by (row, dice - 1), the taker's chance to bank, and the points that then brings.

    The points include a cross's share of its penalty. They are net of the offer that the taker leaves in
    turn, which is found by damped iteration.
    """
    gross = _banks(throws, True, 0, _rows_that_matter(throws))[:, None]
    if crosses := throws.rules.crosses:
        gross += (gross >= crosses.turn_points) * crosses.penalty / crosses.limit
    given_away = np.zeros((len(gross), throws.rules.dice))
    for _ in range(_OFFER_ROUNDS):
        rolls = solve_turn(throws, gross - given_away)
        given_away = (given_away + np.maximum(rolls - rolls[0, -1], 0)) / 2
    nudge = _NUDGE * throws.unit
    rolls = solve_turn(throws, gross - given_away)
    banking = np.clip(1 - (solve_turn(throws, gross - given_away, nudge) - rolls) / nudge, _NUDGE, 1)
    return np.stack([banking, np.maximum(rolls, 0) / banking], axis=-1)
