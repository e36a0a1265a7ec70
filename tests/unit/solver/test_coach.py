import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from functools import partial
from random import Random

import pytest

from farkle_arena.engine import PRESETS, Scoring, legal_moves, new_game
from farkle_arena.game.dice import GameDice
from farkle_arena.solver import payoffs, turn
from farkle_arena.solver.coach import Coach, coach_for, warm_up
from farkle_arena.solver.grading import grade
from farkle_arena.solver.seats import certain_result
from farkle_arena.solver.tables.shipped import Table, needs_solving, solve
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.wire import BadValue, read_rules, read_state
from tests.benchmarks.games_saved import CAUTIOUS, piggybacker, play_game, play_match, skill_of

FIVE_DICE = PRESETS["five-dice"].rules


def position(*players, rules="farkle", points=0, roll=(), **more):
    seated = [player if isinstance(player, dict) else {"score": player} for player in players]
    turn = {"points": points, "roll": list(roll)}
    return read_state({"rules": rules, "players": seated, "turn": turn} | more)


def advise(state, objective=None):
    return coach_for(state.rules).advise(state, objective)


def choice(bot, state):
    return getattr(coach_for(state.rules), bot)(state, legal_moves(state))


def value_of(kind, state):
    return next(value for move, value in advise(state).actions if move.type == kind)


def any_rules(random, amounts):
    def amount():
        return random.choice(amounts)

    names = random.sample([field.name for field in fields(Scoring) if field.name != "custom"], 3)
    changes = {
        "dice": random.randint(2, 6),
        "target": amount() or 1,
        "opening": amount(),
        "min_bank": amount(),
        "opening_bank": random.choice(["may", "must"]),
        "keep": random.choice(["any", "best"]),
        "hot_dice": random.choice(["may_roll", "must_roll"]),
        "ending": random.choice(["final_round", "first_to_target", "equal_turns", "last_licks"]),
        "finish": random.choice(["reach", "exact"]),
        "instant_win": [random.choices(range(1, 7), k=random.randint(2, 4))],
        "toxic": [random.choices(range(1, 7), k=random.randint(2, 4))],
        "full_farkle_penalty": amount(),
        "piggyback": True,
        "crosses": {"turn_points": amount(), "limit": random.choice([1, 3, 100]), "penalty": amount()},
        "farkle_streak": {"length": random.choice([1, 3, 100]), "penalty": amount() or "last_bank"},
        "floor": None,
        "after_set": "must_roll",
        "pits": [sorted(random.sample(amounts, 2))],
        "barrel": amount(),
        "dump_truck": amount(),
        "overtake_penalty": amount(),
        "knock_back": True,
        "scoring": {name: {"1": amount()} if name == "single" else amount() for name in names},
    }
    changes["scoring"]["custom"] = [{"dice": random.choices(range(1, 7), k=2), "points": amount() or 50}]
    kept = {key: value for key, value in changes.items() if random.random() < 0.5 or key == "target"}
    kept["base"] = random.choice(list(PRESETS))
    try:
        read_rules(kept)
    except BadValue:
        return any_rules(random, amounts)
    return kept


def any_states(random, rules, tries):
    def amount():
        return random.choice([0, 0, 1, 50, 349, 1000, 2950, 9999, 10**6, 10**15])

    for _ in range(tries):
        seats = random.choice([2, 2, 2, 3, 20])
        players = [{"score": 0} for _ in range(seats)]
        for player in players[:2]:
            player.update(score=amount() * random.choice([1, 1, 1, -1]), on_board=random.random() < 0.8)
            player.update(crosses=random.choice([0, 0, 0, 2]), farkles=random.choice([0, 0, 2]))
        more = random.choice(
            [
                {"points": amount(), "roll": random.choices(range(1, 7), k=random.randint(1, 6))},
                {"phase": random.choice(["start", "cross"])},
                {"phase": random.choice(["start", "cross"]), "offer": {"points": amount(), "dice_left": 2}},
            ]
        )
        try:
            yield position(*players, rules=rules, current=random.choice([0, 1, seats - 1]), **more)
        except BadValue:
            continue


def check_advice(coach, state):
    moves = legal_moves(state)
    for objective, highest in (("win_probability", 1), ("expected_points", math.inf)):
        advice = coach.advise(state, objective)
        values = [value for _, value in advice.actions]
        assert sorted(map(moves.index, dict(advice.actions))) == list(range(len(moves)))
        ranks = [certain_result(state, move) if highest > 1 else 0 for move, _ in advice.actions]
        assert (order := list(zip(ranks, values, strict=True))) == sorted(order, reverse=True)
        assert all(math.isfinite(value) and 0 <= value <= highest for value in values), state
    assert coach.best(state, moves) in moves
    assert coach.max_score(state, moves) in moves


def test_every_position_of_every_rule_set_gets_advice():
    random, checked = Random(1), 0
    amounts = [0, 1, 7, 50, 300, 1000, 10_000, 999_983, 1_000_000]
    for rules in [*PRESETS, *(any_rules(random, amounts) for _ in range(30))]:
        for state in any_states(random, rules, 120):
            check_advice(coach_for(state.rules), state)
            checked += 1
    assert checked > 400


def test_small_rule_sets_of_every_kind_are_solved_played_and_graded():
    random = Random(2)
    all_rules = [read_rules(any_rules(random, [0, 50, 100, 300, 600])) for _ in range(15)]
    for rules in filter(needs_solving, all_rules):
        coach = coach_for(rules, solve(rules))
        game = play_game(rules, (coach.best, coach.max_score), GameDice("small", 0, 0))
        # Penalties can outpace all scoring, and then nobody reaches the target.
        assert game.outcome.ending == "won" or max(player.score for player in game.state.players) < 0
        assert grade(coach, game.steps).errors[0] < 1e-4
    assert sum(map(needs_solving, all_rules)) > 10


@pytest.mark.parametrize(
    ("state", "objective", "exact"),
    [
        (position(600, 0), "win_probability", True),
        (position({"score": 0, "on_board": True}, 100), "win_probability", True),
        (position(0, 10**15), "win_probability", True),
        (position(0, 0, points=10**15, roll=[1]), "win_probability", True),
        (position(601, 0), "win_probability", False),
        (position(0, 0, points=75, roll=[1]), "win_probability", False),
        (position(0, 0, 0), "win_probability", False),
        (position(0, 0, rules="five-dice"), "win_probability", False),
        (position(0, 0, rules="zilch"), "win_probability", False),
        (position(0, 0, rules={"target": 7000}), "expected_points", True),
        (position(0, 0, rules={"scoring": {"single": {"5": 51}}}), "expected_points", False),
    ],
)
def test_the_default_objective_and_what_is_exact(state, objective, exact):
    assert advise(state)[:2] == (objective, exact)


def test_a_finished_game_has_no_actions():
    over = position(10_000, 0, winner=0)
    assert advise(over).actions == advise(over, "expected_points").actions == []


def test_the_estimate_without_a_table_is_near_the_truth():
    estimator = Coach(PRESETS["farkle"].rules, None)
    for scores in ((0, 0), (0, 3000), (4000, 2500), (6000, 8000), (8500, 7000)):
        estimate = estimator.advise(position(*scores), "win_probability")
        assert not estimate.exact
        assert estimate.actions[0][1] == pytest.approx(value_of("roll", position(*scores)), abs=0.04)


def test_rounded_points_stay_near_those_of_rounder_rules():
    odd = position(600, 0, rules={"scoring": {"straight": 1501}})
    assert advise(odd).actions[0][1] == pytest.approx(534.287, rel=0.05)


def test_huge_turn_points_are_worth_their_chance_of_surviving():
    state = position(600, 0, points=10**15, roll=[1, 2, 3])
    values = {move.type: value for move, value in advise(state, "expected_points").actions}
    assert values == pytest.approx({"bank": 1e15, "roll": 1e15 * 20 / 36})


def test_equal_players_share_the_chances():
    for seats in (3, 5, 20):
        assert 1 / seats < value_of("roll", position(*[0] * seats)) < 1.3 / seats


def test_a_bank_in_the_final_round_must_survive_those_still_to_play():
    def leading_bank(*scores):
        return value_of("bank", position(*scores, points=1000, roll=[1, 2, 3]))

    assert leading_bank(9000, 10_000, 9900) == 1
    assert leading_bank(9000, 9900, 10_000) < leading_bank(9000, 5000, 10_000) < 1
    assert leading_bank(8900, 10_000, 9900) == 0


@pytest.mark.parametrize("bot", ["max_score", "best"])
def test_house_bots_bank_a_win_chase_a_closer_and_weigh_offers_and_crosses(bot):
    assert choice(bot, position(9950, 0, rules="basic", roll=[1, 2, 3, 4, 6, 6])).type == "bank"
    assert choice(bot, position(0, 90_000, points=3000, roll=[1, 2])).type == "roll"
    for points, dice_left, wise in ((1000, 2, "piggyback"), (300, 1, "roll")):
        offer = {"points": points, "dice_left": dice_left}
        assert choice(bot, position(2000, 2000, rules="five-dice", offer=offer)).type == wise
    assert choice(bot, position(3000, 1000, 6000, rules="five-dice", phase="cross")).target == 2


def test_the_estimate_knows_offers_crosses_and_streaks():
    def bank(rival, roll):
        return value_of("bank", position(3000, rival, rules="five-dice", points=800, roll=roll))

    assert bank(3000, [1, 2]) > bank(3000, [1, 2, 3, 4, 6]) + 0.03
    assert bank({"score": 3000, "crosses": 2}, [1, 2]) > bank(3000, [1, 2]) + 0.03
    runs = [value_of("roll", position({"score": 0, "farkles": run}, 0, rules="zilch")) for run in range(3)]
    assert runs[0] > runs[1] > runs[2]
    assert value_of("roll", position(-1000, 0, rules="zilch")) < runs[0] - 0.03


@pytest.mark.parametrize("rival", [CAUTIOUS, partial(bank_at, 1000), piggybacker(300), piggybacker(400)])
def test_solver_beats_threshold_bots_at_five_dice(rival):
    _, (low, _) = skill_of(play_match(FIVE_DICE, coach_for(FIVE_DICE).best, rival, 60, "beats").adjusted)
    assert low > 0.5


def test_threads_and_order_change_no_advice():
    game = play_game(FIVE_DICE, (CAUTIOUS, CAUTIOUS), GameDice("threads", 0, 0))
    states = [step.state for step in game.steps]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(advise, states[::-1]))[::-1] == list(map(advise, states))


def test_nothing_is_compiled_after_warming_up():
    warm_up()
    rules = read_rules({"base": "five-dice", "target": 700, "ending": "final_round"})
    for coach in (coach_for(rules), coach_for(rules, Table.from_bytes(solve(rules).to_bytes()))):
        check_advice(coach, new_game(rules, "ABC"))
        grade(coach, play_game(rules, (coach.best, coach.max_score), GameDice("warm", 0, 0)).steps)
    for preset in PRESETS.values():
        coach_for(preset.rules).advise(new_game(preset.rules, "AB"))
    assert (len(turn._sweep.signatures), len(payoffs.fill_payoffs.signatures)) == (2, 1)
