"""When to stop a duel: a confidence sequence by betting, which stays valid however often it is looked at.

To rule out that a bot's skill is at most `rate`, start with a purse of 1 and multiply it after each seat
pair by 1 + stake * (result - rate). If the skill is at most `rate` the bet is at best fair, so the purse
ever reaches 40 with a chance of at most 1 in 40 (Ville's inequality). A second purse bets the other way.
"""

from math import log, sqrt
from typing import Literal

import numpy as np

from .skill import Moments

Verdict = Literal["better", "worse", "equal", "undecided"]

CONFIDENCE = 0.95
_PROOF = log(2 / (1 - CONFIDENCE))
# Forfeiting both games of a pair from won positions puts its result 1 below a half. No stake is more than
# that could pay, so the interval allows for it before it is seen, and is never narrower than ±3.7 / pairs.
_LARGEST_STAKE = 1.0
_LEAST_KEPT = 0.01  # An empty purse could never recover.


class Evidence:
    """What a duel has shown so far. Add the first bot's luck-adjusted result of each seat pair, in order."""

    def __init__(self, margin: float) -> None:
        self.moments = Moments()
        self._results: list[float] = []
        self._stakes: list[float] = []
        # Above a half, below it, and inside each end of the margin. Purses are kept as logarithms.
        self._bets = ((1, 0.5), (-1, 0.5), (1, 0.5 - margin), (-1, 0.5 + margin))
        self._purses = [0.0] * len(self._bets)

    def add(self, result: float) -> None:
        # Fixed before the result is looked at. It falls as noise adds up, so the interval keeps narrowing.
        squares = self.moments.squares
        stake = min(sqrt(2 * _PROOF / squares), _LARGEST_STAKE) if squares > 0 else _LARGEST_STAKE
        for index, (direction, rate) in enumerate(self._bets):
            self._purses[index] += log(max(1 + direction * stake * (result - rate), _LEAST_KEPT))
        self._results.append(result)
        self._stakes.append(stake)
        self.moments = self.moments.plus(result)

    @property
    def verdict(self) -> Verdict:
        better, worse, not_far_behind, not_far_ahead = self._purses
        if max(better, worse) >= _PROOF:
            return "better" if better > worse else "worse"
        return "equal" if min(not_far_behind, not_far_ahead) >= _PROOF else "undecided"

    @property
    def progress(self) -> float:
        """How much of the evidence for the nearest verdict is in, from 0 to 1."""
        better, worse, *within = self._purses
        return min(max(better, worse, min(within), 0.0) / _PROOF, 1.0)

    @property
    def skill(self) -> float:
        return min(max(self.moments.mean, 0.0), 1.0)

    def interval(self) -> tuple[float, float]:
        """The win rates that neither purse rules out."""
        results, stakes = np.array(self._results), np.array(self._stakes)

        def lowest(values: np.ndarray) -> float:
            low, high = 0.0, 1.0
            for _ in range(40):
                rate = (low + high) / 2
                purse = np.log(np.maximum(1 + stakes * (values - rate), _LEAST_KEPT)).sum()
                low, high = (rate, high) if purse >= _PROOF else (low, rate)
            return low

        return min(lowest(results), self.skill), max(1 - lowest(1 - results), self.skill)
