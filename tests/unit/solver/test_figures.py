"""Figures that other programs, or published odds, give for the same rules."""

import pytest

from farkle_arena.engine import PRESETS, Player, State, new_game
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.points import expected_points
from farkle_arena.solver.throws import throws_for

FARKLE, BASIC = PRESETS["farkle"].rules, PRESETS["basic"].rules


def farkles(rules, dice):
    return throws_for(rules, False).tree.farkle[dice] * 6**dice


def chance(state, kind="roll"):
    advice = coach_for(state.rules).advise(state)
    assert advice.exact
    return next(value for move, value in advice.actions if move.type == kind)


def test_farkles_among_all_throws():
    assert [farkles(FARKLE, dice) for dice in range(6, 0, -1)] == pytest.approx([1080, 600, 204, 60, 16, 4])
    assert farkles(BASIC, 6) == pytest.approx(1440)


def test_farkle_has_228_groups_of_scoring_throws():
    assert (throws_for(FARKLE, False).tree.chance > 0).sum() == 228


@pytest.mark.parametrize(
    ("preset", "digits"), [("playmonster", "542.06324"), ("basic", "446.571440"), ("farkle", "534.287063")]
)
def test_best_mean_turn(preset, digits):
    mean, exact = expected_points(PRESETS[preset].rules, True, 0, 6)
    assert exact
    assert f"{mean:.{len(digits) - 4}f}" == digits


def test_where_max_score_banks():
    def banks_from(dice):
        amounts = range(50, 20_000, 50)
        return next(points for points in amounts if points >= expected_points(FARKLE, True, points, dice)[0])

    assert [banks_from(dice) for dice in range(6, 0, -1)] == [16600, 2800, 950, 400, 250, 300]


def test_first_player_wins():
    assert f"{chance(new_game(FARKLE, 'AB')):.6f}" == "0.529149"
    assert f"{chance(new_game(BASIC, 'AB')):.6f}" == "0.536953"
    assert f"{chance(State(BASIC, (Player('A'), Player('B', 200, True)))):.6f}" == "0.504002"


def bank_of_a_five(score, against):
    players = (Player("A", score - 350, True), Player("B", against, True))
    return chance(State(FARKLE, players, 0, "keep", 300, (5, 2, 3)), "bank")


def test_lesser_keeps_count():
    assert f"{bank_of_a_five(9950, against=9700):.4f}" == "0.5203"


def test_more_points_can_be_worse_near_a_final_round():
    assert bank_of_a_five(9950, against=9900) == pytest.approx(0.45, abs=0.01)
    assert bank_of_a_five(10_000, against=9900) == pytest.approx(0.04, abs=0.01)
