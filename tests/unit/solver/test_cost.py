from random import Random

import pytest

from farkle_arena.engine import PRESETS, score
from farkle_arena.game import game
from farkle_arena.game.dice import GameDice
from farkle_arena.solver import cost
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.cost import game_cost, longest_turn, too_costly
from farkle_arena.solver.throws import throws_for
from farkle_arena.wire import read_rules
from tests.benchmarks.games_saved import play_game

FIVE_SINGLES = {"single": {"1": 100, "2": 20, "3": 30, "4": 40, "5": 50}}
FINE = {"single": {"2": 21, "5": 51}}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_accepted_up_to_a_target_of_100_000(preset):
    assert too_costly(PRESETS[preset].rules) is None
    assert too_costly(read_rules({"base": preset, "target": 100_000, "barrel": False})) is None


@pytest.mark.parametrize(
    "changes",
    [
        {"target": 1_000_000},
        {"opening": 5000},
        {"target": 100_000, "scoring": {"straight": 1501}},
        {"base": "dice-10000", "target": 100_000, "scoring": {"single": {"5": 25}}},
        {"scoring": {"single": {"2": 20, "3": 30}}},
        {"scoring": {"six_of_a_kind": 1_000_000}},
        {"scoring": FINE},
    ],
    ids=str,
)
def test_house_rules_are_accepted(changes):
    assert too_costly(read_rules(changes)) is None


@pytest.mark.parametrize(
    ("changes", "mend"),
    [
        ({"target": 1_000_000, "scoring": FIVE_SINGLES}, "fewer faces score as singles"),
        ({"opening": 1_000_000}, "Lower opening"),
        ({"min_bank": 20_000}, "Lower min_bank"),
        ({"base": "thousand", "target": 100_000}, "Move the barrel"),
        ({"target": 50_000, "pits": [[1000, 40_000]]}, "pits narrower"),
        ({"target": 1_000_000, "scoring": FINE}, "Lower the target, or"),
        ({"scoring": FINE, "floor": None, "farkle_streak": {"length": 1, "penalty": 9000}}, "penalties"),
    ],
    ids=str,
)
def test_costly_rules_are_refused_with_their_mend(changes, mend):
    assert mend in too_costly(read_rules(changes))


def test_the_limits_are_the_referees():
    assert (cost.MOST_TURNS, cost.MOST_THROWS) == (2 * game.MAX_TURNS, game.MAX_THROWS)


def test_the_longest_turn_is_that_of_thrown_dice():
    rules, random, throws = read_rules({"keep": "best", "hot_dice": "must_roll"}), Random(0), 0
    for _ in range(5000):
        in_hand = rules.dice
        while in_hand:
            throws += 1
            keeps = score(rules, tuple(random.choices(range(1, 7), k=in_hand))).keeps
            in_hand = keeps[0].dice_left if keeps else 0
    assert longest_turn(throws_for(rules, True)) == pytest.approx(throws / 5000, rel=0.04)


def test_the_counted_game_is_as_long_as_a_played_one():
    rules = read_rules({"target": 100_000})
    coach = coach_for(rules)
    steps = play_game(rules, (coach.max_score, coach.max_score), GameDice("long", 0, 0)).steps
    counted = game_cost(coach.evaluator, throws_for(rules, False))
    assert counted.turns == pytest.approx(sum(step.state.phase == "start" for step in steps), rel=0.25)
    assert counted.throws == pytest.approx(sum(bool(step.dice) for step in steps), rel=0.5)
