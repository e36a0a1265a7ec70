"""Intervals for win rates, and ratings by Luce's model, which at two seats is Bradley-Terry."""

from collections.abc import Sequence
from math import log, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Array = NDArray[Any]

Z_95 = 1.959964
MEAN_RATING = 1500
PRIOR_SPREAD = 400  # Rating points. The prior keeps a bot that won or lost everything finite.
_ELO_PER_LOGIT = 400 / log(10)
_PRIOR = (_ELO_PER_LOGIT / PRIOR_SPREAD) ** 2


def wilson_interval(points: float, games: int) -> Interval:
    """The 95% interval of a win rate: (p + z²/2n ± z·sqrt(p(1 − p)/n + z²/4n²)) / (1 + z²/n)."""
    rate, pull = points / games, Z_95**2 / games
    spread = Z_95 * sqrt(rate * (1 - rate) / games + pull / (4 * games))
    return max((rate + pull / 2 - spread) / (1 + pull), 0.0), min(
        (rate + pull / 2 + spread) / (1 + pull), 1.0
    )


class Rated(NamedTuple):
    """Some entrants' ratings, and the covariance of their distances from the mean.

    `unseen` adds to that what rare blunders, not yet seen, may hide.
    """

    entrants: Sequence[int]
    ratings: Array
    covariance: Array
    unseen: Array
    noisier: Array | None  # By skill: each one's variance over what plain wins would give, and at least 1.

    def with_intervals(self) -> dict[int, tuple[float, Interval]]:
        margins = (Z_95 * np.sqrt(np.diag(self.covariance + self.unseen).clip(0))).tolist()
        each = zip(self.entrants, self.ratings.tolist(), margins, strict=True)
        return {entrant: (rating, (rating - by, rating + by)) for entrant, rating, by in each}

    def as_shown(self) -> dict[int, float]:
        """To a tenth of a point, so that no difference too small to show decides a rank."""
        return {
            entrant: round(rating, 1)
            for entrant, rating in zip(self.entrants, self.ratings.tolist(), strict=True)
        }

    def rank_ranges(self, size: int) -> dict[int, tuple[int, int]]:
        """The best and worst rank that each entrant may truly have, at 95%, in a field of `size`.

        A range misses only if one of the bot's `size - 1` rivals is put clearly on the wrong side of it. So
        each comparison may err in 5% / `size`, which for two bots is the usual two-sided test.
        """
        # Only the unseen blunders of the bot that is ahead could close a gap, and they are bounded already.
        spread = NormalDist().inv_cdf(1 - 0.05 / size) ** 2 * self.covariance + Z_95**2 * self.unseen / 2
        inward = self._inward()
        own = np.diag(spread)[:, None] * inward**2
        ahead = self.ratings[:, None] - self.ratings > np.sqrt(
            (own + own.T - 2 * spread * inward * inward.T).clip(0)
        )
        best, worst = 1 + ahead.sum(axis=0), size - ahead.sum(axis=1)
        return dict(zip(self.entrants, zip(best.tolist(), worst.tolist(), strict=True), strict=True))

    def _inward(self) -> Array:
        """How much smaller each bot's deviation would be, were it midway to each other bot.

        A skill near 0 or 1 gives a rating that is vague only outward, since a game tells most at even odds.
        Ratings by wins are left alone: a few lucky games are enough to make one extreme.
        """
        if self.noisier is None:
            return np.ones_like(self.covariance)
        half_logits = (self.ratings - MEAN_RATING) / _ELO_PER_LOGIT / 2
        midway = (half_logits[:, None] + half_logits) / 2
        shrunk = np.minimum(np.cosh(midway) / np.cosh(half_logits)[:, None], 1)
        # Noise beyond that of wins does not grow on the way in.
        return np.asarray(shrunk * np.maximum(shrunk, self.noisier[:, None] ** -0.5))


class Fit:
    """The strengths that best explain each bot's `totals`, when `bots[s][m]` had side s of `games[m]` games.

    P(i wins at a table) = 10^(r_i / 400) / the sum of that over the table, with a normal prior on each r.
    Newton's method finds the posterior's peak. Arrays have a row for each side, since numpy adds long rows
    much faster than short ones.
    """

    def __init__(self, size: int, bots: Array, games: Array, totals: Array) -> None:
        self.bots, self.games, self._size = bots, games, size
        self._meetings = (bots[:, None] * size + bots).ravel()
        self._strength = np.zeros(size)
        for _ in range(200):
            odds = np.exp(self._strength)[bots]
            self.chance = odds / odds.sum(axis=0)
            expected = games * self.chance
            weight = self.by_meeting(expected[:, None] * self.chance)
            self.information = np.diag(weight.sum(axis=1)) - weight  # The covariance of totals of plain wins.
            self._curvature = self.information + _PRIOR * np.eye(size)
            surplus = totals - np.bincount(bots.ravel(), expected.ravel(), size)
            step = np.linalg.solve(self._curvature, surplus - surplus.mean() - _PRIOR * self._strength)
            longest = np.abs(step).max()
            self._strength += step / max(longest, 1.0)  # Full steps overshoot on one-sided results.
            if longest < 1e-7:
                break

    def by_meeting(self, values: Array) -> Array:
        """`values[s][t][m]`, of sides s and t in match m, summed for each two bots."""
        return np.bincount(self._meetings, values.ravel(), self._size**2).reshape(self._size, self._size)

    def rated(self, entrants: Sequence[int], noise: tuple[Array, Array] | None = None) -> Rated:
        """`noise` is the covariance of the totals, seen and unseen, if it is not that of plain wins."""
        response = np.linalg.inv(self._curvature)
        response -= response.mean(axis=0)  # Ratings are relative to their mean.
        covariance, unseen, noisier = response, np.zeros_like(response), None
        if noise is not None:
            covariance = response @ (noise[0] + _PRIOR * np.eye(self._size)) @ response.T
            unseen = response @ noise[1] @ response.T
            noisier = np.maximum(np.diag(covariance) / np.diag(response).clip(1e-12), 1)
        ratings, scale = MEAN_RATING + self._strength * _ELO_PER_LOGIT, _ELO_PER_LOGIT**2
        return Rated(entrants, ratings, covariance * scale, unseen * scale, noisier)
