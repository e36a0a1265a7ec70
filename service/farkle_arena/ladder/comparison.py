"""Whether one version of a bot is really better than another, however often that is asked.

An author watches until the answer pleases, and a 95% interval that is watched will miss sooner or later. So
each version's interval is widened to Robbins's normal-mixture bound, which holds at all times at once.
A duel's `Evidence` does the same by betting, but needs one stream of results between the two, in order.
"""

from collections.abc import Sequence
from math import hypot, log, sqrt
from typing import Literal, NamedTuple

from .ratings import chance, rating_for
from .records import ANCHOR_RATING, Rating, Version

MARGIN = 10.0  # Elo. Versions that are surely closer than this are equal.
_BROKEN = 0.1  # A version that forfeited this share of its games did not work.
_RISK = 0.05
_Z_95 = 1.959964
_TUNED_FOR = 50  # Games. The bound is tightest at about ten times as many.


class Comparison(NamedTuple):
    """How the latest version stands to an earlier one, in Elo."""

    verdict: Literal["better", "worse", "equal", "undecided"]
    difference: float
    interval: tuple[float, float]


def baseline(earlier: Sequence[Version]) -> Version | None:
    """The last version that worked: it was ranked, seldom forfeited, and was not failing when it left."""
    for version in reversed(earlier):
        broken = version.failing or version.totals.forfeits >= _BROKEN * version.totals.games
        if version.status == "ranked" and not broken:
            return version
    return None


def compare(latest: Version, before: Version) -> Comparison | None:
    """None until both have a rating."""
    if latest.rating is None or before.rating is None:
        return None
    difference = latest.rating.value - before.rating.value
    new_below, new_above = _margins(latest.rating, latest.totals.games)
    old_below, old_above = _margins(before.rating, before.totals.games)
    low, high = difference - hypot(new_below, old_above), difference + hypot(new_above, old_below)
    if low > 0 or high < 0:
        return Comparison("better" if low > 0 else "worse", difference, (low, high))
    return Comparison("equal" if max(-low, high) < MARGIN else "undecided", difference, (low, high))


def _margins(rating: Rating, played: int) -> tuple[float, float]:
    """How far below and above its rating a version may be.

    A rating forgets old games, so each time that they are all replaced is a new chance to err. The k-th
    such chance is given 1 / k² of the risk.
    """
    games = max(rating.games, 1)
    risk = _RISK / max(played / games, 1) ** 2
    widening = sqrt((1 + _TUNED_FOR / games) * log((1 + games / _TUNED_FOR) / risk**2)) / _Z_95
    # Noise is even in win rates. In Elo, the interval of a bot that hardly wins is lopsided.
    score = chance(rating.value, ANCHOR_RATING)
    ends = [score + widening * (chance(end, ANCHOR_RATING) - score) for end in rating.interval]
    low, high = (rating_for(end, ANCHOR_RATING) for end in ends)
    return rating.value - low, high - rating.value
