"""A bot's skill: the mean of its luck-adjusted results, with an interval."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

_NORMAL_QUANTILE = 1.959964  # For 95%, two-sided.
_FIRST_T_QUANTILES = (12.7062, 4.3027, 3.1824, 2.7764)  # For 1 to 4 degrees of freedom.
UNSEEN = 3  # What has not happened in n games may still, at 95%, happen in 3 of every n.


class Moments(NamedTuple):
    """A running summary of a match's rotations, in each of which a bot has every seat once: pairs, at two."""

    pairs: int = 0
    mean: float = 0.0
    squares: float = 0.0  # The sum of squared deviations from the mean.

    def plus(self, value: float) -> "Moments":
        mean = self.mean + (value - self.mean) / (self.pairs + 1)
        return Moments(self.pairs + 1, mean, self.squares + (value - self.mean) * (value - mean))


def estimate_skill(matches: Sequence[Moments], seats: int = 2) -> tuple[float, tuple[float, float]] | None:
    """The mean over all pairs, and its 95% interval; None without a pair.

    The opponents are fixed, so only the spread within each match is noise:

        variance   = sum over matches of pairs * sample variance / all pairs²
        half-width = sqrt(t² * variance + (3 / games)²)

    t has Satterthwaite's degrees of freedom. The second term allows for a rare blunder not yet seen.
    """
    pairs, mean = _overall(matches)
    if not pairs:
        return None
    if pairs == 1:
        return _within_bounds(mean), (0.0, 1.0)
    strata = _strata(matches)
    parts = [stratum.pairs * stratum.squares / (stratum.pairs - 1) / pairs**2 for stratum in strata]
    variance, noise = sum(parts), 0.0
    if variance > 0:
        shares = zip(parts, strata, strict=True)
        freedom = 1 / sum([(part / variance) ** 2 / (stratum.pairs - 1) for part, stratum in shares])
        noise = t_quantile(freedom) * sqrt(variance)
    skill, half_width = _within_bounds(mean), hypot(noise, UNSEEN / (seats * pairs))
    return skill, (_within_bounds(skill - half_width), _within_bounds(skill + half_width))


def _strata(matches: Sequence[Moments]) -> list[Moments]:
    """The matches, with those of one pair pooled: they show no spread, and pooling errs wide."""
    strata = sorted([match for match in matches if match.pairs > 1])
    singles = [match for match in matches if match.pairs == 1]
    if len(singles) == 1:
        singles.append(strata.pop(0))
    return [*strata, pooled(singles)] if singles else strata


def _overall(matches: Sequence[Moments]) -> tuple[int, float]:
    """How many pairs there are, and their mean."""
    pairs = sum([match.pairs for match in matches])
    return pairs, sum([match.pairs * match.mean for match in matches]) / max(pairs, 1)


def pooled(matches: Sequence[Moments]) -> Moments:
    """The summary of all these matches' rotations together."""
    pairs, mean = _overall(matches)
    return Moments(
        pairs, mean, sum(match.squares + match.pairs * (match.mean - mean) ** 2 for match in matches)
    )


def t_quantile(freedom: float) -> float:
    """Student's t at 97.5%: from a table for few degrees of freedom, else by Fisher's expansion."""
    if freedom < len(_FIRST_T_QUANTILES) + 1:
        return _FIRST_T_QUANTILES[min(max(int(freedom + 1e-9), 1), len(_FIRST_T_QUANTILES)) - 1]
    normal = _NORMAL_QUANTILE
    first = (normal**3 + normal) / 4
    second = (5 * normal**5 + 16 * normal**3 + 3 * normal) / 96
    third = (3 * normal**7 + 19 * normal**5 + 17 * normal**3 - 15 * normal) / 384
    return normal + first / freedom + second / freedom**2 + third / freedom**3


def _within_bounds(rate: float) -> float:
    """The rate, held to 0 to 1. Only final figures are, since clipping games would bias the mean."""
    return min(max(rate, 0.0), 1.0)
