"""What `plays_like_solver` marks under each preset: `max-score`, and a disguised copy of the solver.

Matches are drawn from real graded games. Everything is seeded, so the figures do not depend on the machine.
"""

import random

import numpy as np

from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.rating.solver_likeness import GradedGames, plays_like_solver
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.solver.house import house_strategy
from tests.benchmarks.games_saved import play_game, seeded_row

NEARLY_TIED = 0.001
LENGTHS = (10, 20, 40, 100, 200)  # Games in a match.
DRAWS = 1000


def disguised_copy(coach):
    """The solver, except that it plays the second choice whenever that is nearly as good."""

    def choose(state, moves):
        (best, most), (second, less) = coach.advise(state, moves=moves).actions[:2]
        return second if most - less < NEARLY_TIED else best

    return choose


def house_bot(name, coach):
    strategy, pick = house_strategy(name, coach), random.Random(0).randrange
    return lambda state, moves: strategy(state, moves, pick)


def graded_games(coach, bot, rival, games):
    """The bot's decisions, errors and luck-adjusted result in each game."""
    rows = []
    for number in range(games):
        seat = number % 2
        game = play_game(coach.rules, (rival, bot) if seat else (bot, rival), GameDice("copies", 0, number))
        graded = grade(coach, game.steps)
        adjusted = game.outcome.points(seat) - graded.lucks[seat]
        rows.append((graded.decisions[seat], graded.errors[seat], adjusted))
    return np.array(rows)


def is_marked(games):
    decisions, errors, points = games.sum(axis=0)
    return plays_like_solver([GradedGames(len(games), decisions, errors, np.clip(points / len(games), 0, 1))])


def share_marked(games, length):
    draws = np.random.default_rng(0).choice(games, (DRAWS, length))
    return np.mean([is_marked(match) for match in draws])


def error_rate(games):
    return games[:, 1].sum() / games[:, 0].sum()


def measure(games=300):
    for name, preset in PRESETS.items():
        coach = coach_for(preset.rules)
        rivals = {rival: house_bot(rival, coach) for rival in ("solver", "cautious", "random")}
        honest = {rival: graded_games(coach, coach.max_score, rivals[rival], int(games)) for rival in rivals}
        copy = graded_games(coach, disguised_copy(coach), rivals["solver"], int(games) // 3)
        wrongly = max(share_marked(played, length) for played in honest.values() for length in LENGTHS)
        rightly = [share_marked(copy, length) for length in LENGTHS]
        yield seeded_row(
            f"plays_like_solver under {name}, in matches of {', '.join(map(str, LENGTHS))} games",
            f"a disguised copy: error rate {error_rate(copy):.4%}, marked in "
            + ", ".join(f"{share:.1%}" for share in rightly),
            f"max-score: error rate {error_rate(honest['solver']):.4%} against solver and "
            f"{error_rate(honest['random']):.4%} against random, marked in at most {wrongly:.1%}",
            error_rate(copy) / error_rate(honest["solver"]),
            "max-score is marked in at most 0.1%, and the copy in at least 95% at 200 games",
            wrongly <= 0.001 and rightly[-1] >= 0.95,
        )
