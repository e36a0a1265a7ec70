"""Grading, risks and house play at tables of several, under house rules and with cosmic dice."""

from functools import cache
from random import Random

import pytest

from farkle_arena.engine import SIDES, Step, after_leave, after_move, legal_moves, new_game, play
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import FORFEIT, grade
from farkle_arena.solver.house import HOUSE_BOTS, house_strategy
from farkle_arena.solver.points import expected_points
from farkle_arena.solver.tables.shipped import solve
from farkle_arena.wire import read_rules, read_state

SHORT = {"dice": 4, "target": 1000, "opening": 0}
COSMIC = {"base": "cosmic-wimpout", "target": 100}
RULES = {
    "cosmic": COSMIC,
    "exact": SHORT | {"finish": "exact", "min_bank": 200},
    "exact, rounded": SHORT | {"finish": "exact", "target": 2000, "scoring": {"single": {"5": 1}}},
    "sets": SHORT | {"instant_win": [[2, 2, 3, 3]], "toxic": [[1, 4]]},
    "full farkle": SHORT | {"full_farkle_penalty": 300, "finish": "exact", "ending": "first_to_target"},
    "equal turns": SHORT | {"ending": "equal_turns", "piggyback": True},
    "last licks": SHORT | {"ending": "last_licks", "piggyback": True, "crosses": {"turn_points": 300}},
    "thousand": "thousand",
    "knock-back": {"base": "dix-mille", "target": 1000, "after_set": "must_roll"},
}


def played(coach, bots, seed):
    random, state, steps = Random(seed), new_game(coach.rules, "?" * len(bots)), []
    while state.phase != "over":
        moves = legal_moves(state)
        strategy = house_strategy(bots[state.current], coach)
        move = strategy(state, moves, random.randrange) if len(moves) > 1 else moves[0]
        assert move in moves
        draws = random.choices(range(1, SIDES + 1), k=move.throws)
        dice = coach.rules.cubes.showing(draws, move.sun_die_left)
        steps.append(Step(state, move, dice, state := after_move(state, move, dice)))
    return steps


@cache
def game_of(name, seats):
    coach = coach_for(read_rules(RULES[name]))
    return coach, played(coach, [*HOUSE_BOTS][-seats:], name)


def some_throws(steps):
    """The first and last throws of a game, and one of each flash and count of dice."""
    throws = [step for step in steps if step.dice]
    kinds = {(step.move.throws, bool(step.move.flash)): step for step in throws}
    return [throws[-1], *kinds.values()]


def outcomes(state, move):
    for dice, sun_die, ways in state.rules.cubes.throws(move.throws, move.sun_die_left):
        yield ways / SIDES**move.throws, dice, *play(state, move, dice, sun_die)


@pytest.mark.parametrize("seats", [2, 5])
@pytest.mark.parametrize("name", RULES)
def test_the_mean_of_a_value_over_all_throws_is_the_value_before(name, seats):
    coach, steps = game_of(name, seats)
    for state, move, *_ in some_throws(steps):
        [turn] = coach.evaluator.turns([state], 0, move.turn_points)
        mean = sum(
            chance * turn.after_throw(move, Step(state, move, dice, after))
            for chance, dice, after, _ in outcomes(state, move)
        )
        assert mean == pytest.approx(turn.value(move), abs=1e-11)


@pytest.mark.parametrize("name", RULES)
def test_every_seats_luck_averages_zero(name):
    coach, steps = game_of(name, 5)
    state, move, *_ = [step for step in steps if 0 < len(step.dice) < 4][-1]
    lucks = [
        [chance * luck for luck in grade(coach, [Step(state, move, dice, after)]).lucks]
        for chance, dice, after, _ in outcomes(state, move)
    ]
    # The turn after is solved alongside, and may move the cap on turn points.
    assert [sum(of_seat) for of_seat in zip(*lucks, strict=True)] == pytest.approx([0] * 5, abs=1e-9)


@pytest.mark.parametrize("name", RULES)
def test_the_chance_of_a_farkle_is_the_engines(name):
    coach, steps = game_of(name, 2)
    for state, move, *_ in some_throws(steps):
        farkles = [
            chance
            for chance, _, _, events in outcomes(state, move)
            if any(event["type"] == "farkled" for event in events)
        ]
        assert coach.farkle_chances(state, [move]) == [pytest.approx(sum(farkles))]


@pytest.mark.parametrize("name", RULES)
def test_chances_add_up_and_those_who_are_out_have_none(name):
    coach, steps = game_of(name, 5)
    graded = grade(coach, steps)
    for step, verdict, chances in zip(steps, graded.steps, graded.chances, strict=True):
        assert sum(chances) == pytest.approx(1)
        assert chances[0] == verdict.win_probability
        assert not any(
            chance for chance, player in zip(chances, step.after.players, strict=True) if player.out
        )
    assert sum(graded.lucks) == pytest.approx(0)


def test_leaving_is_neither_luck_nor_a_decision_and_frees_the_leavers_chance():
    coach, steps = game_of("sets", 5)
    state = steps[0].after
    graded = grade(coach, [steps[0], Step(state, None, (), after_leave(state, 3), FORFEIT)])
    before, after = graded.chances
    assert graded.steps[1][1:] == (0, 0, None)
    assert graded.decisions == (0,) * 5
    assert [now > then for then, now in zip(before, after, strict=True)] == [True, True, True, False, True]


@pytest.mark.parametrize(
    "rules",
    ["cosmic-wimpout", COSMIC | {"ending": "equal_turns"}, RULES["exact"], SHORT | {"ending": "last_licks"}],
    ids=str,
)
def test_with_an_exact_table_a_result_is_the_start_plus_luck_and_errors(rules):
    rules = read_rules(rules)
    coach = coach_for(rules) if coach_for(rules).exact else coach_for(rules, solve(rules))
    for seed in range(5):
        graded = grade(coach, played(coach, ["cautious", "max-score"], seed))
        explained = graded.starts[0] + graded.lucks[0] - graded.errors[0] + graded.errors[1]
        assert graded.steps[-1].win_probability == pytest.approx(explained, abs=1e-5)


def test_the_best_mean_turn_of_cosmic_wimpout():
    mean = expected_points(read_rules("cosmic-wimpout"), True, 0, 5)
    assert mean == (pytest.approx(25.050789, abs=5e-7), True)


def test_expected_points_stop_at_an_exact_finish():
    state = read_state({"rules": {"finish": "exact"}, "players": [{"score": 9950}, {"score": 0}]})
    [(_, points)] = coach_for(state.rules).advise(state, "expected_points").actions
    assert points == pytest.approx(50 * (1 - (5 / 6) ** 6))


@pytest.mark.parametrize(
    "options",
    [
        {"full_farkle_penalty": 100},
        {"finish": "exact", "instant_win": [[2, 2]]},
        {"knock_back": True},
        {"barrel": 880},
        {"overtake_penalty": 75},
        {"overtake_penalty": 100, "floor": None},
        {"overtake_penalty": 100, "ending": "last_licks"},
    ],
    ids=str,
)
def test_tables_say_when_they_are_estimates(options):
    assert not solve(read_rules(SHORT | options)).exact


def choice(bot, players, rules, points, roll, **more):
    seated = [player if isinstance(player, dict) else {"score": player} for player in players]
    state = read_state({"rules": rules, "players": seated, "turn": {"points": points, "roll": roll}} | more)
    return house_strategy(bot, coach_for(state.rules))(state, legal_moves(state), None).type


@pytest.mark.parametrize("bot", [*HOUSE_BOTS][1:])
def test_house_bots_know_what_ends_a_game(bot):
    licks, gone = {"ending": "last_licks"}, {"score": 20_000, "out": True}
    assert choice(bot, [9000, 10_500], licks, 1400, [1, 2], closer=1) == "roll"  # A tie is not enough.
    assert choice(bot, [9000, 10_000, gone], {}, 1000, [1, 2], closer=1) == "bank"
    assert choice(bot, [9850, 0], {"finish": "exact"}, 0, [1, 5, 2, 3, 4, 4]) == "bank"
    assert choice(bot, [0, 9900], {"ending": "equal_turns"}, 0, [1, 2, 3, 4, 6, 6], current=1) == "bank"


@pytest.mark.parametrize(("bot", "threshold"), [("cautious", 15), ("bold", 50)])
def test_thresholds_follow_the_cosmic_scale(bot, threshold):
    kinds = [choice(bot, [100, 0], "cosmic-wimpout", threshold - short, [5, 2, 3]) for short in (10, 5)]
    assert kinds == ["roll", "bank"]
