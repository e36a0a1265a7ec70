"""Recorded turns, joining and leaving; and what holds in random games under random mixes of every option."""

import random
from functools import cache

import orjson
import pytest

from farkle_arena.engine import (
    MAX_PLAYERS,
    IllegalMove,
    Player,
    advance,
    join,
    leave,
    legal_moves,
    lose_turn,
    new_game,
    record,
    score,
    seats_in,
)
from farkle_arena.wire import BadValue, dump_state, read_rules, read_state
from tests.support.positions import COSMIC_RULES, STANDARD_PRESETS, after, kinds, outs, position, scores

ENDINGS = ["final_round", "first_to_target", "equal_turns", "last_licks"]
OPTIONS = {
    "dice": [2, 3, 4, 5],
    "opening": [0, 300, 1000],
    "opening_bank": ["must"],
    "min_bank": [350],
    "keep": ["best"],
    "hot_dice": ["must_roll"],
    "piggyback": [True],
    "crosses": [{"turn_points": 100, "limit": 1, "penalty": 300}, {"turn_points": 300, "limit": 2}],
    "farkle_streak": [{"length": 2, "penalty": 150}, {"length": 1, "penalty": "last_bank"}],
    "floor": [None],
    "finish": ["exact"],
    "instant_win": [["6666"], ["2233", "11111"]],
    "toxic": [["22"], ["666"]],
    "full_farkle_penalty": [100],
    "scoring": [{"custom": ["456 = 300", "23 = 50"]}],
    "after_set": ["must_roll"],
    "pits": [[[0, 100], [200, 300]], [[100, 300]]],
    "barrel": [200, 250],
    "dump_truck": [100, 150],
    "overtake_penalty": [50],
    "knock_back": [True],
}
OFFERING = {"piggyback": True, "crosses": {"turn_points": 500}}
LICKS = {"ending": "last_licks"}


def refused(work, *arguments):
    with pytest.raises(IllegalMove) as caught:
        work(*arguments)
    return caught.value.code


def any_rules(chance):
    ending = {"ending": chance.choice(ENDINGS)}
    if chance.random() < 0.15:
        return read_rules(COSMIC_RULES | ending | {"target": chance.choice([50, 150])})
    while True:
        changes = {key: chance.choice(values) for key, values in OPTIONS.items() if chance.random() < 0.4}
        base = {"base": chance.choice(STANDARD_PRESETS), "target": chance.choice([300, 1000])}
        try:
            return read_rules(base | ending | changes)
        except BadValue:
            continue


def any_move(state, chance):
    """The move, its throw, and the next state."""
    moves = legal_moves(state)
    move = moves[0] if chance.random() < 0.6 else chance.choice(moves)
    throw = state.rules.cubes.showing(chance.choices(range(1, 7), k=move.throws), move.sun_die_left)
    return (
        move,
        throw,
        advance(state, move.action, throw, throw[0] if throw and move.sun_die_left else None)[0],
    )


@cache
def random_states():
    """Every state of games in which players also join, leave and lose turns, in any phase."""
    chance, states = random.Random("table"), []
    for rules in [any_rules(chance) for _ in range(60)] * 5:
        seats = chance.randint(2, 5)
        state, unrest = new_game(rules, "ABCDE"[:seats], chance.randrange(seats)), chance.choice([0, 0.03])
        for _ in range(80):
            states.append(state)
            if state.phase == "over":
                break
            draw = chance.random()
            if draw < unrest * (1 if state.closer is None else 8):
                state = leave(state, chance.choice(seats_in(state.players)))[0]
            elif draw < 2 * unrest and state.closer is None:
                state = join(state, "New")[0]
            else:
                state = lose_turn(state)[0] if draw > 0.98 else any_move(state, chance)[2]
    return states


def through_json(state):
    """Reading a state also holds it to `check_state`."""
    return read_state(orjson.loads(orjson.dumps(dump_state(state))))


class TestRandomGames:
    def test_they_reach_every_phase_of_every_ending(self):
        reached = {(state.rules.ending, state.phase) for state in random_states() if outs(state)}
        assert len(reached) == 4 * len(ENDINGS)

    def test_every_state_is_valid_and_survives_json(self):
        for state in random_states():
            assert through_json(state) == state

    def test_there_is_a_legal_action_until_the_game_is_over(self):
        for state in random_states():
            assert bool(legal_moves(state)) == (state.phase != "over")

    def test_anyone_may_leave_at_any_point_of_an_ending_or_a_cross(self):
        for state in random_states():
            if state.phase == "cross" or (state.closer is not None and state.phase != "over"):
                for seat in seats_in(state.players):
                    assert outs(through_json(leave(state, seat)[0])) == sorted([*outs(state), seat])

    def test_recording_a_turn_gives_the_state_that_playing_it_does(self):
        chance, compared = random.Random("record"), 0
        for start in [state for state in random_states() if state.phase == "start"][::2]:
            move, throw, state = any_move(start, chance)
            while state.phase == "keep":
                move, throw, state = any_move(state, chance)
            if move.type == "bank":
                assert record(start, move.turn_points, move.dice_left)[0] == state
            elif score(start.rules, throw).special:
                continue
            else:
                assert record(start, 0, len(throw))[0] == state
            compared += 1
        assert compared > 1000


class TestRecord:
    def test_a_bank(self):
        state, events = record(position(0, 0), 650)
        assert (events, state.current) == ([{"type": "banked", "player": 0, "points": 650, "score": 650}], 1)

    def test_without_dice_left_there_is_no_offer(self):
        state = position(600, 600, rules=OFFERING)
        assert [record(state, 300, left)[0].offer for left in (None, 2)] == [None, (300, 2)]

    def test_a_farkle_is_one_with_all_the_dice_only_if_dice_left_says_so(self):
        state = position(600, 0, rules={"full_farkle_penalty": 100})
        assert [scores(record(state, 0, left)[0])[0] for left in (None, 5, 6)] == [600, 600, 500]

    def test_points_are_taken_on_trust(self):
        assert scores(record(position(600, 0), 7)[0]) == [607, 0]

    @pytest.mark.parametrize(
        ("state", "turn", "code"),
        [
            (position(0, 0), (450,), "below_opening"),
            (position(600, 0, rules="zilch"), (250,), "below_min_bank"),
            (position(600, 0, rules="five-dice"), (600, 5), "must_roll"),
            (position(600, 0, rules="five-dice"), (600, 6), "wrong_dice_count"),
            (position(9900, 0, rules={"finish": "exact"}), (150,), "illegal_keep"),
            (position(600, 0, roll="1"), (600,), "wrong_phase"),
            (position(0, 10_000, winner=1), (600,), "game_over"),
        ],
    )
    def test_what_advance_would_refuse(self, state, turn, code):
        assert refused(record, state, *turn) == code


class TestJoin:
    def test_the_new_seat_is_last_and_off_the_board(self):
        state = join(position(600, 600, current=1), "Cy")[0]
        assert (state.players[2], record(state, 0)[0].current) == (Player("Cy"), 2)

    def test_an_offer_lapses_if_the_newcomer_is_next(self):
        crossing = record(position(600, 600, rules=OFFERING, current=1), 500, 2)[0]
        assert (crossing.offer, join(crossing, "Cy")[0].offer) == ((500, 2), None)

    @pytest.mark.parametrize(
        ("state", "code"),
        [
            (position(0, 10_000), "game_ending"),
            (position(0, 10_000, winner=1), "game_over"),
            (position(*[0] * MAX_PLAYERS), "table_full"),
        ],
    )
    def test_when_it_is_refused(self, state, code):
        assert refused(join, state, "Cy") == code


class TestLeave:
    def test_their_turn_passes_on_and_is_no_farkle(self):
        state, events = leave(position(600, 0, 0, roll="15", points=300), 0)
        assert (kinds(events), state.current, state.phase, scores(state)) == (
            ["left"],
            1,
            "start",
            [600, 0, 0],
        )

    def test_another_players_turn_goes_on(self):
        assert scores(after(leave(position(600, 0, 0, roll="15", points=300), 1)[0], "bank", "1")) == [
            1000,
            0,
            0,
        ]

    def test_the_last_player_in_wins(self):
        assert leave(position(9000, 0), 0)[0].winner == 1

    def test_an_offer_to_a_leaver_lapses(self):
        state = record(position(600, 600, 600, rules=OFFERING), 300, 2)[0]
        assert [leave(state, seat)[0].offer for seat in (0, 1, 2)] == [(300, 2), None, (300, 2)]

    def test_a_final_round_goes_on_without_its_closer_whose_score_cannot_win(self):
        state = leave(position(600, 700, 10_000), 2)[0]
        assert record(record(state, 0)[0], 0)[0].winner == 1

    def test_a_cross_is_lost_if_nobody_is_left_to_play_the_final_round(self):
        crossing = record(position(600, 600, 10_000, rules=OFFERING), 500)[0]
        assert leave(crossing, 1)[0].winner == 2

    def test_in_last_licks_the_best_score_at_the_target_takes_over(self):
        state, events = leave(position(0, 10_000, 10_500, rules=LICKS), 2)
        assert (state.closer, kinds(events)) == (1, ["left", "final_round"])

    def test_a_closer_who_took_over_plays_their_turn_and_stays_in(self):
        state = record(leave(position(10_000, 0, 10_500, rules=LICKS), 2)[0], 0)[0]
        assert (state.closer, state.current, outs(state)) == (0, 1, [2])

    def test_last_licks_are_off_if_nobody_else_has_reached_the_target(self):
        assert leave(position(0, 600, 10_000, rules=LICKS), 2)[0].closer is None

    def test_nobody_leaves_twice(self):
        assert refused(leave, leave(position(0, 0, 0), 1)[0], 1) == "already_out"
