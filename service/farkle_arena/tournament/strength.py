"""How strong the matches so far show each entrant to be: by wins, and with the luck taken out."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from farkle_arena.rating.fits import Z_95, Array, Fit, Rated
from farkle_arena.rating.skill import UNSEEN, t_quantile

from .match import Match

_FEWEST_TO_JUDGE_BY_FIT = 5  # Matches. A fit follows fewer too closely for its misses to show their noise.


def by_wins(matches: Sequence[Match]) -> Rated | None:
    """The ratings of those who have played a game."""
    matches = [match for match in matches if match.games]
    if not matches:
        return None
    entrants, bots = _numbered(matches)
    won = _by_side([tally.points for match in matches for tally in match.tallies], len(matches))
    fit = Fit(len(entrants), bots, won.sum(axis=0), np.bincount(bots.ravel(), won.ravel()))
    return fit.rated(entrants)


def by_skill(matches: Sequence[Match]) -> Rated | None:
    """The ratings, from luck-adjusted results, of those who have played a rotation of the seats."""
    matches = [match for match in matches if match.tallies[0].pairs.pairs]
    if not matches:
        return None
    entrants, bots = _numbered(matches)
    moments = np.fromiter(
        chain.from_iterable([tally.pairs for match in matches for tally in match.tallies]), float
    )
    rotations, means, squares = (_by_side(moments[part::3], len(matches)) for part in range(3))
    won = means * rotations * len(bots)
    games = won.sum(axis=0).clip(0).round(9)  # Less those that all forfeited, as by wins.
    # As for `skill`, only a bot's total is held to what is possible: clipping matches would bias it.
    totals = np.bincount(bots.ravel(), won.ravel()).clip(0, _each_bots(bots, games))
    fit = Fit(len(entrants), bots, games, totals)
    return fit.rated(entrants, _noise(fit, won, rotations[0], squares))


def _numbered(matches: Sequence[Match]) -> tuple[list[int], Array]:
    """The entrants that are in these matches, and each side's index among them."""
    sides = np.fromiter(chain.from_iterable([match.sides for match in matches]), int)
    present = np.bincount(sides) > 0
    return np.flatnonzero(present).tolist(), _by_side((present.cumsum() - 1)[sides], len(matches))


def _by_side(values: Array | list[float], matches: int) -> Array:
    return np.reshape(values, (matches, -1)).T.copy()


def _each_bots(bots: Array, by_match: Array) -> Array:
    """The sum over each bot's matches."""
    return np.bincount(bots.ravel(), np.tile(by_match, len(bots)))


def _noise(fit: Fit, won: Array, rotations: Array, squares: Array) -> tuple[Array, Array]:
    """The covariance of the bots' luck-adjusted totals, and what a rare blunder not yet seen may add.

    A match's variance comes from the spread of its rotations. A match of one has none, so there it comes
    from how far the fit misses it, or else is that of plain wins. As in `estimate_skill`, it is widened for
    few degrees of freedom.
    """
    bots, seats = fit.bots, len(fit.bots)
    plain = fit.games * fit.chance * (1 - fit.chance)
    fewest = np.bincount(bots.ravel())[bots].min(axis=0)
    missed = (won - fit.games * fit.chance) ** 2 * fewest / np.maximum(fewest - 2, 1)
    spread = seats**2 * rotations * squares / np.maximum(rotations - 1, 1)
    freedom = _each_bots(bots, np.maximum(rotations - 1, 1))
    widening = np.array([t_quantile(each) / Z_95 for each in freedom.tolist()])[bots].max(axis=0) ** 2
    measured = widening * np.where(rotations > 1, spread, missed)
    deviation = np.sqrt(np.where((rotations > 1) | (fewest >= _FEWEST_TO_JUDGE_BY_FIT), measured, plain))
    # What one side gains, the others lose.
    correlation = (np.eye(seats) * seats - 1) / (seats - 1)
    noise = fit.by_meeting(deviation[:, None] * deviation * correlation[:, :, None])
    information = np.diag(fit.information)
    unseen = np.sqrt(np.minimum((UNSEEN / Z_95) ** 2 / information.clip(1e-9), 1))
    return noise, unseen[:, None] * fit.information * unseen
