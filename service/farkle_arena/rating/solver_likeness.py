"""Whether a bot gives away so little that it probably asks the solver for its moves.

`python -m tests.benchmarks solver_likeness` measures what these limits mark.
"""

from collections.abc import Iterable
from typing import NamedTuple

MOST_ERROR_RATE = 8e-5  # Under the preset that suits it best, `max-score` gives away over twice as much.
UNSEEN_ERRORS = 0.04  # A bot's costly mistakes are rare, so a few games may have missed them all.
MOST_DECISIONS_A_GAME = 70  # No preset averages more. In a longer game, each decision matters less.


class GradedGames(NamedTuple):
    """One bot's totals against the same opponents, such as those of a match."""

    games: int
    decisions: int  # Unforced ones.
    errors: float  # Win probability given away.
    skill: float | None


def plays_like_solver(results: Iterable[GradedGames]) -> bool:
    """Whether the bot's error rate is clearly below that of `max-score`."""
    errors, decisions = UNSEEN_ERRORS, 0.0
    for result in results:
        errors += result.errors
        decisions += _decisions_that_matter(result)
    return errors <= MOST_ERROR_RATE * decisions


def _decisions_that_matter(result: GradedGames) -> float:
    """A mistake costs little in a one-sided game, so against `random` every sound bot looks perfect."""
    closeness = 0.0 if result.skill is None else 4 * result.skill * (1 - result.skill)
    return closeness * min(result.decisions, MOST_DECISIONS_A_GAME * result.games)
