from functools import cache

import pytest

from farkle_arena.engine import PRESETS, Step, play
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.wire import read_rules
from tests.benchmarks.games_saved import CAUTIOUS, coverage, faulting, play_game, play_match, with_forfeits

FARKLE = PRESETS["farkle"].rules
EXACT = [name for name in PRESETS if coach_for(PRESETS[name].rules).exact]


@cache
def against_cautious(preset, fault_rate):
    rules = PRESETS[preset].rules
    return play_match(rules, faulting(coach_for(rules).max_score, fault_rate, 0), CAUTIOUS, 200, "grading")


@pytest.mark.parametrize("preset", EXACT)
def test_a_result_is_the_starting_chance_plus_luck_and_the_errors_of_both(preset):
    rules = PRESETS[preset].rules
    for number in range(4):
        game = play_game(rules, (faulting(CAUTIOUS, 0.01, number), CAUTIOUS), GameDice("sum", 0, number))
        (start, _), (luck, _), (own, rivals), _, steps, _ = grade(coach_for(rules), game.steps)
        assert steps[-1].win_probability == pytest.approx(start + luck - own + rivals, abs=1e-5)
        if game.outcome.ending == "won":
            assert steps[-1].win_probability == game.outcome.points(0)


@pytest.mark.parametrize(
    "rules",
    [
        "farkle",
        "five-dice",
        "zilch",
        {"base": "dice-10000", "target": 3000},
        {"target": 3000, "scoring": {"single": {"5": 1}, "straight": 1501}},
    ],
    ids=str,
)
def test_the_luck_of_a_throw_averages_zero(rules):
    rules = read_rules(rules)
    game = play_game(rules, (CAUTIOUS, CAUTIOUS), GameDice("mean", 0, 0))
    throws = [step for step in game.steps if 0 < len(step.dice) < 5]
    for state, move, *_ in (*throws[:2], *throws[-2:]):
        lucks = [
            (grade(coach_for(rules), [Step(state, move, dice, play(state, move, dice)[0])]).lucks[0], orders)
            for dice, _, orders in rules.cubes.throws(move.throws)
        ]
        assert sum(luck * orders for luck, orders in lucks) / 6**move.throws == pytest.approx(0, abs=1e-9)
    assert throws


@pytest.mark.parametrize("fault_rate", [0, 0.03])
@pytest.mark.parametrize("preset", ["farkle", "five-dice"])
def test_the_adjusted_mean_agrees_with_the_raw_mean(preset, fault_rate):
    raw, adjusted = against_cautious(preset, fault_rate)
    assert abs(raw.mean() - adjusted.mean()) < 3 * (raw - adjusted).std() / len(raw) ** 0.5
    assert adjusted.var() < raw.var()


@pytest.mark.parametrize("preset", ["farkle", "five-dice"])
def test_intervals_cover_on_real_results(preset):
    sound, flaky = (against_cautious(preset, rate).adjusted for rate in (0, 0.03))
    assert flaky.mean() < sound.mean() - 0.1
    for population in (sound, with_forfeits(sound, 0.01), flaky):
        assert coverage(population, 10, 1000) >= 0.93
        assert coverage(population, 150, 1000) >= 0.93


def test_grades_agree_with_advice():
    coach = coach_for(FARKLE)
    game = play_game(FARKLE, (coach.best, CAUTIOUS), GameDice("advice", 0, 0))
    graded = grade(coach, game.steps)
    for step, verdict in zip(game.steps, graded.steps, strict=True):
        values = dict(coach.advise(step.state).actions)
        assert verdict.cost == pytest.approx(max(values.values()) - values[step.move], abs=1e-7)
        assert (verdict.best is None) == (len(values) == 1)
        assert values[verdict.best or step.move] == pytest.approx(max(values.values()), abs=1e-7)
    assert graded.errors[0] < 1e-6 < graded.errors[1]
    assert sum(graded.decisions) == len(game.choices)
    assert graded == grade(coach, game.steps)


def test_a_fault_is_a_cost_and_never_luck():
    game = play_game(FARKLE, (lambda state, moves: None, CAUTIOUS), GameDice("faults", 0, 0))
    graded = grade(coach_for(FARKLE), game.steps)
    faults = [verdict for step, verdict in zip(game.steps, graded.steps, strict=True) if step.lost]
    assert [(fault.luck, fault.cost > 0, fault.best is not None) for fault in faults] == [(0, True, True)] * 3
    assert graded.errors[0] == pytest.approx(sum(fault.cost for fault in faults))
    assert graded.decisions[0] == 3


def test_a_game_cut_short_keeps_the_luck_of_its_throws():
    coach, game = coach_for(FARKLE), RefereedGame(FARKLE, GameDice("short", 0, 0))
    assert grade(coach, []) == (pytest.approx((0.529149, 0.470851), abs=1e-6), (0, 0), (0, 0), (0, 0), [], [])
    game.forfeit((0, 1))
    graded = grade(coach, game.steps)
    assert graded.lucks[0] == pytest.approx(graded.steps[-1].win_probability - graded.starts[0], abs=1e-6)
    assert graded.lucks[0] != 0
