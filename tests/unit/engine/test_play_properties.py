"""What holds in every position of random games under random rules."""

import random
from itertools import combinations

import orjson
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from farkle_arena.engine import (
    Action,
    IllegalMove,
    advance,
    after_lost_turn,
    after_move,
    find_move,
    legal_moves,
    lose_turn,
    new_game,
    play,
    room_left,
)
from farkle_arena.wire import BadValue, dump_move, dump_state, read_action, read_rules, read_state
from tests.support.positions import STANDARD_PRESETS, position, scores

CHANGES = {
    "dice": st.integers(2, 6),
    "opening": st.sampled_from([0, 300, 1000]),
    "opening_bank": st.sampled_from(["may", "must"]),
    "min_bank": st.sampled_from([0, 350]),
    "keep": st.sampled_from(["any", "best"]),
    "hot_dice": st.sampled_from(["may_roll", "must_roll"]),
    "ending": st.sampled_from(["final_round", "first_to_target", "equal_turns", "last_licks"]),
    "finish": st.sampled_from(["reach", "exact"]),
    "toxic": st.sampled_from([[], [[2, 2, 2]]]),
    "piggyback": st.booleans(),
    "crosses": st.sampled_from([None, {"turn_points": 300, "limit": 2, "penalty": 700}]),
    "farkle_streak": st.sampled_from([None, {"length": 2, "penalty": 150}, {"penalty": "last_bank"}]),
    "floor": st.sampled_from([0, None]),
    "scoring": st.just({"custom": ["456 = 300", "23 = 50"]}),
    "after_set": st.sampled_from(["may_roll", "must_roll"]),
    "pits": st.sampled_from([[], [[0, 100], [200, 300]]]),
    "barrel": st.sampled_from([None, 250]),
    "dump_truck": st.sampled_from([None, 150]),
    "overtake_penalty": st.sampled_from([0, 50]),
    "knock_back": st.booleans(),
}
BASE = {"base": st.sampled_from(STANDARD_PRESETS), "target": st.sampled_from([300, 1500])}


@st.composite
def games(draw):
    """The states of a game, some of whose turns are lost to faults."""
    try:
        rules = read_rules(draw(st.fixed_dictionaries(BASE, optional=CHANGES)))
    except BadValue:
        assume(False)
    chance, seats = random.Random(draw(st.integers())), draw(st.sampled_from([2, 2, 3, 20]))
    states = [new_game(rules, [f"P{seat}" for seat in range(seats)], chance.randrange(seats))]
    while (moves := legal_moves(states[-1])) and len(states) < 150:
        move = moves[0] if chance.random() < 0.5 else chance.choice(moves)
        throw = tuple(chance.choices(range(1, 7), k=move.throws))
        lost = chance.random() < 0.03
        states.append((lose_turn(states[-1]) if lost else advance(states[-1], move.action, throw))[0])
    return states


@given(games())
def test_every_listed_action_is_accepted_as_listed(states):
    for state in states:
        assert bool(legal_moves(state)) == (state.phase != "over")
        for move in legal_moves(state):
            action = read_action(orjson.loads(orjson.dumps(dump_move(move))))
            assert find_move(state, action) == move
            assert advance(state, action, (1,) * move.throws)[0] != state


@given(games())
def test_every_other_action_is_refused(states):
    for state in states[::7] + states[-1:]:
        listed = {move.action for move in legal_moves(state)}
        keeps = {keep for size in range(7) for keep in combinations(sorted(state.roll), size)} | {
            (1,),
            (5, 5),
        }
        tried = [(keep, None) for keep in keeps] + [((), seat) for seat in (-1, 0, 1, 20)] + [((1,), 1)]
        for kind in ("roll", "bank", "piggyback", "cross", "pass"):
            for action in {Action(kind, *rest) for rest in tried} - listed:
                with pytest.raises(IllegalMove):
                    find_move(state, action)


@given(games())
def test_play_is_the_same_without_its_events(states):
    for state in states[:-1:3]:
        assert after_lost_turn(state) == lose_turn(state)[0]
        for move in legal_moves(state):
            throw = (2, 3, 5, 4, 6, 6)[: move.throws]
            assert after_move(state, move, throw) == play(state, move, throw)[0]


@given(games())
def test_a_state_survives_the_round_trip_through_json(states):
    for state in states:
        assert read_state(orjson.loads(orjson.dumps(dump_state(state)))) == state


@given(games())
def test_nobody_banks_below_the_opening_but_to_land_on_an_exact_target(states):
    for state in states:
        landing = room_left(state.rules, state.players[state.current])
        needed = max(
            state.rules.min_bank, 0 if state.players[state.current].on_board else state.rules.opening
        )
        banks = {move.turn_points for move in legal_moves(state) if move.type == "bank"} - {landing}
        assert all(points >= needed for points in banks)


@given(games())
def test_no_bank_ends_in_its_own_pit_or_on_the_barrel_and_no_score_rests_on_the_dump_truck(states):
    for state in states:
        rules, score = state.rules, state.players[state.current].score
        assert rules.dump_truck not in scores(state)
        for total in (score + move.turn_points for move in legal_moves(state) if move.type == "bank"):
            assert not any(low <= score and total < high for low, high in rules.pits)
            assert not (rules.barrel and rules.barrel <= score and total < rules.target)


@pytest.mark.parametrize(
    ("players", "typed", "contradiction"),
    [
        ((0, 0), {"current": 2}, "seats are 0 to 1"),
        ((-50, 0), {}, "below 0"),
        (({"score": 600, "on_board": False}, 0), {}, "on_board must be true"),
        (({"score": 0, "crosses": 1}, 0), {}, "rules have none"),
        (({"score": 0, "crosses": 3}, 0), {"rules": "five-dice"}, "wiped at 3"),
        (({"score": 0, "farkles": 3}, 0), {"rules": "zilch"}, "reset at 3"),
        ((0, 0), {"phase": "keep"}, "1 to 6 dice"),
        ((0, 0), {"phase": "start", "roll": "1"}, "empty roll"),
        ((0, 0), {"roll": "234"}, "is a farkle"),
        ((0, 0), {"roll": "123456", "rules": "five-dice"}, "1 to 5 dice"),
        ((600, 0), {"phase": "cross"}, "no crosses"),
        ((600, 600), {"offer": {"points": 50, "dice_left": 2}}, "no piggyback"),
        ((0, 600), {"offer": {"points": 50, "dice_left": 2}, "rules": "five-dice"}, "gets no offer"),
        ((0, 600), {"closer": 1}, "has not reached"),
        ((0, 10_000), {"closer": None}, "set closer"),
        ((10_000, 0), {}, "no further turn"),
        ((0, 10_000), {"rules": "basic"}, "the game is over"),
        ((0, 10_000), {"winner": 0}, "highest score"),
        ((0, 0), {"phase": "over"}, "has a closer"),
        ((0, 10_000), {"winner": 1, "phase": "start"}, "there is a winner"),
        (({"score": 600, "earlier_scores": [0]}, 0), {}, "never undo a bank"),
        (({"score": 600, "earlier_scores": [0, 600]}, 0), {"rules": "dix-mille"}, "do not rise"),
        (({"score": 900, "earlier_scores": [600, 0]}, 0), {"rules": "dix-mille"}, "do not rise"),
        (({"score": 600, "earlier_scores": [-50]}, 0), {"rules": "dix-mille"}, "negative score"),
    ],
)
def test_a_state_that_contradicts_itself_is_refused(players, typed, contradiction):
    with pytest.raises(BadValue, match=contradiction):
        position(*players, **typed)
