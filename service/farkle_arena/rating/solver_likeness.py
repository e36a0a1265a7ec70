"""Whether a bot gives away so little that it probably asks the solver for its moves.

`python -m tests.benchmarks solver_likeness` measures what these limits mark.
"""

from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

MOST_ERROR_RATE = 1e-4  # Where it does best, `max-score` gives away nearly twice as much.
_UNSEEN_ERRORS = 0.03
_MOST_DECISIONS_A_GAME = 50  # In a longer game each decision matters less, and so does each mistake.


class GradedGames(NamedTuple):
    """One bot's totals against the same opponents, such as those of a match."""

    games: int
    decisions: int  # Unforced ones.
    errors: float  # Win probability given away.
    skill: float | None


def plays_like_solver(results: Iterable[GradedGames]) -> bool:
    """Whether the bot's error rate is clearly below that of `max-score`."""
    errors = decisions = 0.0
    for result in results:
        errors += result.errors
        decisions += _decisions_that_matter(result)
    # Costly mistakes are rare, so a short run may miss them. As with any count of rare events, the noise is
    # even on a scale of square roots, so the margin is added there.
    return (sqrt(errors) + sqrt(_UNSEEN_ERRORS)) ** 2 <= MOST_ERROR_RATE * decisions


def _decisions_that_matter(result: GradedGames) -> float:
    """A mistake costs little in a one-sided game, so against `random` every sound bot looks perfect."""
    closeness = 0.0 if result.skill is None else 4 * result.skill * (1 - result.skill)
    return closeness * min(result.decisions, _MOST_DECISIONS_A_GAME * result.games)
