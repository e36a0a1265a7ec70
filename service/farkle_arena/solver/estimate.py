"""A stand-in for a solved table, made in milliseconds: the game as a race of independent turns."""

from math import sqrt

import numpy as np

from farkle_arena.engine import first_bank

from .points import TurnStats
from .reach import NEGLIGIBLE, reach_chances
from .tables.table import Table, layers
from .throws import Throws

_MAX_SCORES = 128
_LOGISTIC = 1.7  # The logistic curve with this slope is closest to the normal distribution.


def log_odds_per_point(throws: Throws, stats: TurnStats) -> float:
    """The log-odds that a point is worth at the start of a game."""
    return _LOGISTIC / sqrt(2 * stats.variance * max(1.0, throws.rules.target / stats.mean))


def estimated_table(throws: Throws, stats: TurnStats) -> Table:
    """A table for at most _MAX_SCORES scores, spread evenly up to the target.

    The turns needed for d points are about normal, with mean d / mean and variance d * var / mean³.
    """
    rules, reach = throws.rules, reach_chances(throws)
    count = min(_MAX_SCORES, throws.rows(rules.target) + 1)
    spacing = rules.target / (count - 1)
    left = rules.target - spacing * np.arange(-1, count).clip(0)
    overshoot = (1 + stats.variance / stats.mean**2) / 2
    turns = left / stats.mean + overshoot
    variance = left * stats.variance / stats.mean**3 + overshoot**2 / 4
    to_open = 1 / max(reach[0, 0], NEGLIGIBLE) - 1 / max(reach[0, -1], NEGLIGIBLE)
    delay = max(0.0, to_open - first_bank(rules) / stats.mean / 2)
    turns[0] += delay
    variance[0] += delay**2
    # The mover wins a tie in turns, which is worth half of one. With equal turns that is the later one's.
    starts = (0.0, 1.0) if layers(rules) == 2 else (0.5,)
    spread = np.sqrt(variance[None, :] + variance[:, None])
    lead = np.concatenate([(turns[None, :] - turns[:, None] + start) / spread for start in starts])
    return Table(rules, spacing, (1 + np.tanh(_LOGISTIC * lead / 2)) / 2, reach, exact=False)
