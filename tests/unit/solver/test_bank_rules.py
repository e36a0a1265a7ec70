"""Advice and house play under pits, the barrel, the dump truck, overtaking and knock-backs."""

from functools import partial

import pytest

from farkle_arena.engine import PRESETS, legal_moves
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.house import HOUSE_BOTS, house_strategy
from farkle_arena.solver.partial_turn import PartialTurn, moves_after_keep
from farkle_arena.solver.seats import certain_result
from farkle_arena.solver.thresholds import bank_at, to_scale
from farkle_arena.wire import read_state
from tests.benchmarks.games_saved import agreement, play_match, skill_of


def position(rules, *players, points=0, roll=(), **more):
    seated = [player if isinstance(player, dict) else {"score": player} for player in players]
    turn = {"points": points, "roll": list(roll)}
    return read_state({"rules": rules, "players": seated, "turn": turn} | more)


def values(state, objective=None):
    """The best value of each type of action."""
    return {move.type: value for move, value in coach_for(state.rules).advise(state, objective).actions[::-1]}


def choice(bot, state):
    return house_strategy(bot, coach_for(state.rules))(state, legal_moves(state), None).type


def with_last_bank(score, points, **more):
    return {"score": score, "earlier_scores": [0, score - points]} | more


@pytest.mark.parametrize("rival", ["max-score", "cautious"])
@pytest.mark.parametrize("preset", ["thousand", "dix-mille"])
def test_solver_beats_the_other_bots_and_skill_agrees_with_its_wins(preset, rival):
    rules = PRESETS[preset].rules
    coach = coach_for(rules)
    bot = coach.max_score if rival == "max-score" else partial(bank_at, to_scale(rules, 300))
    results = play_match(rules, coach.best, bot, 160 if rival == "max-score" else 60, "beats")
    _, (low, _) = skill_of(results.adjusted)
    assert low > 0.5
    assert agreement("", results)["met"]
    assert results.saved > 3


@pytest.mark.parametrize("preset", ["thousand", "dix-mille"])
def test_advice_says_that_it_estimates(preset):
    assert coach_for(PRESETS[preset].rules).advise(position(preset, 0, 0))[:2] == ("win_probability", False)


@pytest.mark.parametrize("bot", ["max-score", "solver"])
def test_a_bank_onto_the_dump_truck_is_avoided(bot):
    choices = [choice(bot, position("thousand", score, 400, points=45, roll=[1, 2])) for score in (495, 500)]
    assert choices == ["bank", "roll"]


def test_expected_points_are_what_the_score_gains():
    def bank(score):
        return values(position("thousand", score, 0, points=45, roll=[1, 2]), "expected_points")["bank"]

    assert [bank(score) for score in (400, 500, 850)] == [55, 0, 30]


def test_expected_points_on_the_barrel_count_only_a_win():
    barrel = {"base": "basic", "dice": 2, "target": 1000, "barrel": 900, "keep": "best"}
    on_barrel = values(position(barrel, 900, 0), "expected_points")
    same_minimum = {"base": "basic", "dice": 2, "min_bank": 100, "keep": "best"}
    assert on_barrel == pytest.approx(values(position(same_minimum, 900, 0), "expected_points"))
    assert on_barrel["roll"] < values(position(barrel | {"barrel": False}, 900, 0), "expected_points")["roll"]


@pytest.mark.parametrize(("score", "least"), [(100, 5), (220, 80), (880, 120)])
def test_a_hand_may_be_banked_only_out_of_a_pit_or_off_the_barrel(score, least):
    def actions(points):
        _, moves = moves_after_keep(position("thousand", score, 0), PartialTurn(points, 2))
        return [move.type for move in moves]

    assert (actions(least - 5), actions(least)) == (["roll"], ["bank", "roll"])


def test_overtaking_is_worth_the_rivals_loss():
    def bank(rival):
        return values(position("thousand", 400, rival, points=50, roll=[1, 2]))["bank"]

    assert bank(450) == bank(400) > bank(460)


def test_a_knock_back_is_worth_the_rivals_last_bank():
    equalled, behind = (
        position("dix-mille", 3000, rival, points=100, roll=[1, 2, 3, 4, 6])
        for rival in (with_last_bank(3200, 2000), 1200)
    )
    assert values(equalled)["bank"] == values(behind)["bank"]
    assert (choice("solver", equalled), choice("solver", behind)) == ("bank", "roll")


def test_a_large_last_bank_makes_a_third_farkle_worth_avoiding():
    def after(last_bank):
        mover = with_last_bank(4000, last_bank, farkles=2)
        return choice("solver", position("dix-mille", mover, 4000 - 50, points=100, roll=[1, 2, 3, 4, 6]))

    assert (after(50), after(3000)) == ("roll", "bank")


@pytest.mark.parametrize("bot", [*HOUSE_BOTS][1:])
def test_a_tie_with_the_closer_wins_by_knocking_them_back(bot):
    state = position("dix-mille", 9800, with_last_bank(10_000, 500), points=100, roll=[1, 2, 3, 4], closer=1)
    assert values(state)["bank"] == 1
    assert choice(bot, state) == "bank"


def test_a_bank_is_no_certain_loss_while_the_leader_can_be_knocked_back():
    state = position("dix-mille", 9000, 5000, with_last_bank(10_000, 3000), points=100, roll=[1, 2], closer=2)
    assert certain_result(state, legal_moves(state)[0]) == 0


@pytest.mark.parametrize(("bot", "threshold"), [("cautious", 30), ("bold", 100)])
def test_thresholds_are_scaled_in_thousand_and_as_released_in_dice_1000(bot, threshold):
    def choices(rules):
        states = [position(rules, 100, 0, points=threshold - short, roll=[5, 2, 3]) for short in (10, 5)]
        return [choice(bot, state) for state in states]

    assert (choices("thousand"), choices("dice-1000")) == (["roll", "bank"], ["roll", "roll"])
