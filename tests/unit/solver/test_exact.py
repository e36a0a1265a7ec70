"""`five-dice` for two: against a separate program's figures, itself, and plain value iteration."""

from collections import defaultdict

import numpy as np
import pytest

from farkle_arena.engine import PRESETS, SIDES, Step, after_move, legal_moves, new_game, score
from farkle_arena.game.dice import GameDice
from farkle_arena.solver.coach import Coach, built_coach, coach_for
from farkle_arena.solver.exact.offers import shipped_wins
from farkle_arena.solver.exact.solution import Solution
from farkle_arena.solver.exact.value_iteration import deriving_offers, solving_wins
from farkle_arena.solver.grading import grade
from farkle_arena.solver.slices import finish, reporting
from farkle_arena.solver.tables.shipped import solve
from farkle_arena.solver.throws import throws_for
from farkle_arena.wire import read_rules
from tests.benchmarks.games_saved import CAUTIOUS, faulting, play_game
from tests.support.positions import position

FIVE_DICE = PRESETS["five-dice"].rules
ON_THE_BOARD = {"score": 0, "on_board": True}


def five_dice(*players, **rest):
    return position(*players, rules="five-dice", **rest)


def offered(points, dice_left):
    return five_dice(5000, 5000, offer={"points": points, "dice_left": dice_left})


@pytest.mark.parametrize(
    ("state", "kind", "chance"),
    [
        (new_game(FIVE_DICE, "AB"), "roll", 0.523022),
        (five_dice(ON_THE_BOARD, ON_THE_BOARD), "roll", 0.519536),
        (five_dice(5000, 5000), "roll", 0.531003),
        (five_dice({"score": 5000, "crosses": 2}, 5000), "roll", 0.390482),
        (offered(1000, 2), "piggyback", 0.60116),
        (offered(400, 2), "piggyback", 0.53128),
        (offered(300, 3), "piggyback", 0.53720),
        (offered(500, 1), "piggyback", 0.51280),
    ],
)
def test_advice_has_the_figures_of_a_separate_program(state, kind, chance):
    advice = built_coach(FIVE_DICE).advise(state)
    assert advice.exact
    assert {move.type: value for move, value in advice.actions}[kind] == pytest.approx(chance, abs=2e-5)


def test_the_shipped_chances_are_what_a_turn_played_from_them_comes_to():
    coach, random = built_coach(FIVE_DICE), np.random.default_rng(0)
    for indices in [*random.integers(603, size=(300, 2)).tolist(), [0, 602], [602, 0], [602, 602]]:
        players = [
            {"score": max(rank - 1, 0) * 50, "on_board": rank > 0, "crosses": crosses}
            for crosses, rank in (divmod(index, 201) for index in indices)
        ]
        [(_, value)] = coach.advise(five_dice(*players)).actions
        assert value == pytest.approx(shipped_wins()[tuple(indices)], abs=1e-5)


@pytest.mark.parametrize(
    "state",
    [
        five_dice(1000, 2000, 3000),
        five_dice(1010, 2000),
        five_dice(1000, 2000, points=110, roll="123"),
        offered(410, 2),
        five_dice(1000, 2000, phase="cross", offer={"points": 1500, "dice_left": 2}),
        five_dice(3000, 2000, phase="cross", offer={"points": 1500, "dice_left": 5}),
    ],
)
def test_a_position_that_two_could_not_play_to_gets_the_estimate(state):
    advice = built_coach(FIVE_DICE).advise(state)
    assert not advice.exact
    last = legal_moves(state)[-1]  # With an odd offer, a fresh throw still has its exact value.
    assert dict(advice.actions)[last] == dict(coach_for(FIVE_DICE).advise(state).actions)[last]


def test_the_last_two_at_a_table_are_a_duel():
    coach, state = built_coach(FIVE_DICE), five_dice(3000, {"score": 900, "out": True}, 4000)
    assert coach.advise(state) == coach.advise(five_dice(3000, 4000))


def test_any_number_of_turn_points_has_a_value():
    advice = built_coach(FIVE_DICE).advise(five_dice(0, 9950, points=10**9, roll="123"))
    move, value = advice.actions[0]
    assert (move.type, value) == ("bank", 1)


def test_a_result_is_the_starting_chance_plus_luck_and_the_errors_of_both():
    coach = built_coach(FIVE_DICE)
    for number in range(20):
        game = play_game(
            FIVE_DICE, (coach.best, faulting(CAUTIOUS, 0.01, number)), GameDice("sum", 0, number)
        )
        (start, _), (luck, _), (own, rivals), *_ = grade(coach, game.steps)
        assert own < 1e-6
        assert game.outcome.points(0) == pytest.approx(start + luck - own + rivals, abs=1e-4)


def test_the_luck_of_a_throw_averages_zero():
    coach = built_coach(FIVE_DICE)
    steps = play_game(FIVE_DICE, (coach.best, coach.best), GameDice("mean", 0, 0)).steps
    piggybacks = [step for step in steps if step.move.type == "piggyback"]
    throws = [step for step in steps if step.dice]
    for state, move, *_ in (throws[0], piggybacks[0], piggybacks[-1], *throws[-2:]):
        lucks = [
            grade(coach, [Step(state, move, dice, after_move(state, move, dice))]).lucks[0] * ways
            for dice, _, ways in FIVE_DICE.cubes.throws(move.throws)
        ]
        assert sum(lucks) / SIDES**move.throws == pytest.approx(0, abs=1e-9)


def plain_values(rules):
    """For every state that play can reach, the mover's chance after each legal move."""
    throws = {}
    for count in range(1, rules.dice + 1):
        alike = defaultdict(list)
        for throw in rules.cubes.throws(count):
            alike[score(rules, throw.dice).keeps].append(throw)
        throws[count] = [
            (same[0].dice, sum(one.ways for one in same) / SIDES**count) for same in alike.values()
        ]
    states, numbers, first_moves, outcomes, moves = [new_game(rules, "AA")], {}, [], [], 0

    def leads_to(after):
        """The state's number, and whether the turn has passed. Seat 0 is always to move."""
        if after.phase == "over":
            return -1, False
        players = [player._replace(farkles=0) for player in after.players]
        passed, points = after.current == 1, min(after.turn_points, rules.target)
        state = after._replace(players=tuple(players[:: -1 if passed else 1]), current=0, turn_points=points)
        if numbers.setdefault(state, len(states)) == len(states):
            states.append(state)
        return numbers[state], passed

    played, choices = {}, []
    for state in states:  # The list grows as it is read.
        first_moves.append(len(choices))
        for move in legal_moves(state):
            key = state.players, state.offer, move.type, move.turn_points, move.dice_left
            if played.setdefault(key, moves) == moves:
                for dice, chance in throws.get(move.throws, [((), 1.0)]):
                    outcomes.append((moves, chance, *leads_to(after_move(state, move, dice))))
                moves += 1
            choices.append(played[key])
    owners, chances, targets, passed = map(np.array, zip(*outcomes, strict=True))
    values, before, choices = np.zeros(moves), np.ones(moves), np.array(choices)
    while np.abs(values - before).max() > 1e-9:
        best = np.append(np.maximum.reduceat(values[choices], first_moves), 1.0)[targets]
        before, values = values, np.bincount(owners, chances * np.where(passed, 1 - best, best))
    return list(zip(states, np.split(values[choices], first_moves[1:]), strict=True))


@pytest.mark.parametrize(
    "options",
    [
        {
            "dice": 3,
            "target": 300,
            "opening": 150,
            "crosses": {"turn_points": 150, "limit": 2, "penalty": 100},
        },
        {
            "dice": 2,
            "target": 250,
            "opening": 100,
            "crosses": {"turn_points": 100, "limit": 3, "penalty": 150},
        },
    ],
    ids=["three dice", "three crosses"],
)
def test_a_small_game_agrees_with_plain_value_iteration(options):
    rules = read_rules({"base": "five-dice", "scoring": {"three_of_a_kind": 200}, **options})
    throws, estimate = throws_for(rules, True), solve(rules)
    wins = finish(solving_wins(throws, estimate))

    def solver(throws):
        return Solution(throws, wins, (yield from reporting(None, deriving_offers(throws, wins))))

    coach, plain = Coach(rules, estimate, solver), plain_values(rules)
    checked = [one for index, one in enumerate(plain) if one[0].phase != "keep" or index % 7 == 0]
    for state, expected in checked:
        advice = coach.advise(state)
        values = dict(advice.actions)
        assert advice.exact
        assert np.abs([values[move] for move in legal_moves(state)] - expected).max() < 2e-5, state
    assert {move.type for state, _ in checked for move in legal_moves(state)} >= {"piggyback", "cross"}
