"""The mark on copies of the solver. The benchmark of the same name measures it under every preset."""

import pytest

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.rating.solver_likeness import GradedGames, plays_like_solver
from farkle_arena.solver.coach import coach_for
from tests.benchmarks.solver_likeness import disguised_copy, graded_games, house_bot, is_marked, share_marked


def test_a_copy_that_plays_the_second_choice_in_near_ties_is_marked():
    coach = coach_for(DEFAULT_RULES)
    games = graded_games(coach, disguised_copy(coach), coach.max_score, 20)
    assert games[:, 1].sum() > 0
    assert share_marked(games, 200) == 1


@pytest.mark.parametrize("rival", ["solver", "random"])
def test_max_score_is_not_marked_even_where_its_mistakes_cost_nothing(rival):
    coach = coach_for(DEFAULT_RULES)
    games = graded_games(coach, coach.max_score, house_bot(rival, coach), 40)
    assert not is_marked(games.repeat(100, axis=0))


@pytest.mark.parametrize(
    ("results", "marked"),
    [
        ([], False),
        ([GradedGames(10, 400, 0.0, 0.5)], True),
        ([GradedGames(2, 80, 0.0, 0.5)] * 5, True),
        ([GradedGames(4, 160, 0.0, 0.5)], False),
        ([GradedGames(1, 400, 0.0, None)], False),
        ([GradedGames(100, 4000, 0.0, 1.0)], False),
        ([GradedGames(100, 40_000, 1.0, 0.5)], False),
    ],
    ids=["no games", "perfect", "in several matches", "too few", "no skill", "one-sided", "long games"],
)
def test_the_mark_takes_enough_decisions_that_mattered(results, marked):
    assert plays_like_solver(results) is marked
