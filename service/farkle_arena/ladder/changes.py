"""Notices that a bot plays better or worse than it did, though its version is the same."""

from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from farkle_arena.rating.skill import UNSEEN

from .ratings import chance, house_ratings
from .records import House, Sample

PROOF = 5.0  # Standard errors. Every split is tested after every match, so even four raise false alarms.
_FEWEST = 3  # Matches on each side of a change. One bad match is a mishap, and stays in the rating.


class Shift(NamedTuple):
    """The clearest difference between a version's latest samples and those before."""

    size: float  # In standard errors.
    start: int  # The first of the latest.


class _Sums(NamedTuple):
    """Of how far results were from those expected."""

    matches: int = 0
    pairs: int = 0
    total: float = 0.0
    squares: float = 0.0  # Of each match's mean, once for each of its pairs.
    within: float = 0.0  # Of each pair, from its match's mean.

    def plus(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.matches + other.matches,
            self.pairs + other.pairs,
            self.total + other.total,
            self.squares + other.squares,
            self.within + other.within,
        )

    @property
    def mean(self) -> float:
        return self.total / self.pairs

    @property
    def variance(self) -> float:
        """Of the mean: the wider of the spreads of pairs and of matches, and a blunder not yet seen."""
        between = self.squares - self.total * self.mean
        spread = max((self.within + between) / (self.pairs - 1), between / (self.matches - 1))
        return spread / self.pairs + (UNSEEN / PROOF / (2 * self.pairs)) ** 2


def clearest_shift(samples: Sequence[Sample], rating: float, house: House) -> Shift:
    if len(samples) < 2 * _FEWEST:
        return Shift(0.0, 0)
    expected = {bot: chance(rating, known.value) for bot, known in house_ratings(house).items()}
    each = []
    for bot, (pairs, mean, squares) in samples:
        surplus = mean - expected.get(bot, mean)
        each.append(_Sums(1, pairs, pairs * surplus, pairs * surplus**2, squares))
    earlier = list(accumulate(each, _Sums.plus))
    later = list(accumulate(reversed(each), _Sums.plus))[::-1]
    return max(
        Shift(_apart(earlier[start - 1], later[start]), start)
        for start in range(_FEWEST, len(samples) - _FEWEST + 1)
    )


def _apart(one: _Sums, other: _Sums) -> float:
    return abs(one.mean - other.mean) / sqrt(one.variance + other.variance)
