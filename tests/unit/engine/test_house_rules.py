"""The house rules, and each ruling on them in docs/reference/rules.md."""

import pytest

from farkle_arena.engine import leave, legal_moves, lose_turn, new_game, record, score
from farkle_arena.wire import BadValue, dump_rules, dump_score, read_rules
from farkle_arena.words import rules_words
from tests.support.positions import act, after, choices, dice, kinds, outs, position, refusal, scores

EXACT = {"finish": "exact", "ending": "first_to_target"}
CROSS = {"crosses": {"turn_points": 100, "limit": 1, "penalty": 1000}}
SETS = {"instant_win": [[1] * 6, [2] * 6], "toxic": [[2] * 4]}
PENALTY = {"full_farkle_penalty": 500}
EQUAL, LICKS = {"ending": "equal_turns"}, {"ending": "last_licks"}


def turns(state, *banks):
    for points in banks:
        state = record(state, points)[0]
    return state


class TestExactFinish:
    def test_a_keep_that_would_pass_the_target_is_not_legal(self):
        state = position(9850, 0, rules=EXACT, roll="112346")
        assert choices(state) == [("bank", "1"), ("roll", "1")]
        assert refusal(state, "bank", "11") == "illegal_keep"

    def test_a_throw_with_no_other_keep_is_a_farkle(self):
        assert kinds(act(position(9950, 0, rules=EXACT), "roll", throw="122346")[1]) == ["rolled", "farkled"]

    def test_the_points_of_the_turn_count_toward_the_target(self):
        state = position(9850, 0, rules=EXACT, roll="122346")
        assert kinds(act(state, "roll", "1", "12234")[1])[-1] == "farkled"

    def test_a_keep_that_lands_has_to_be_banked_and_a_smaller_one_is_still_free(self):
        state = position(9850, 0, rules=EXACT, roll="152236")
        assert [kind for kind, keep in choices(state) if keep == "15"] == ["bank"]
        assert ("roll", "5") in choices(state)
        assert refusal(state, "roll", "15", "1111") == "must_bank"
        assert after(state, "bank", "15").winner == 0

    @pytest.mark.parametrize("forbids", [{"opening": 1000}, {"min_bank": 1000}, {"hot_dice": "must_roll"}])
    def test_landing_is_banked_whatever_else_forbids_a_bank(self, forbids):
        state = position(0, 0, rules=EXACT | {"target": 600} | forbids, roll="1", points=500)
        assert choices(state) == [("bank", "1")]

    def test_under_keep_best_a_best_keep_that_passes_is_a_farkle(self):
        state = position(9900, 0, rules=EXACT | {"keep": "best"})
        assert kinds(act(state, "roll", throw="112346")[1])[-1] == "farkled"

    def test_must_roll_holds_even_if_the_whole_throw_would_pass_the_target(self):
        state = position(9350, 0, rules=EXACT | {"hot_dice": "must_roll"}, roll="11", points=500)
        assert choices(state) == [("roll", "1")]

    @pytest.mark.parametrize(("rival", "offered"), [(9450, True), (9500, False), (9600, False)])
    def test_an_offer_is_made_only_if_it_is_short_of_the_target(self, rival, offered):
        state = record(position(600, rival, rules=EXACT | {"piggyback": True}), 500, 2)[0]
        assert bool(state.offer) == offered

    def test_the_ending_is_played_as_usual_so_a_second_landing_only_ties(self):
        state = turns(position(9900, 9900, rules={"finish": "exact"}), 100, 100)
        assert (scores(state), state.winner) == ([10_000, 10_000], 0)


class TestSetsOfDice:
    def test_an_instant_win_ends_the_game_off_the_board_and_changes_no_score(self):
        state, events = act(position(0, 600, rules=SETS), "roll", throw="111111")
        assert (state.winner, scores(state), kinds(events)) == (0, [0, 600], ["rolled", "won"])

    def test_an_instant_win_counts_in_a_final_round_and_past_an_exact_target(self):
        state = position(9950, 10_000, rules=SETS | {"finish": "exact"})
        assert after(state, "roll", throw="111111").winner == 0

    def test_a_set_counts_in_any_throw_of_a_turn_that_contains_it(self):
        state = position(0, 0, rules={"instant_win": ["3 4 4"]}, roll="122366")
        assert after(state, "roll", "1", "46431").winner == 0

    def test_a_toxic_throw_is_a_farkle_whatever_else_it_has(self):
        assert kinds(act(position(0, 0, rules=SETS), "roll", throw="222211")[1])[-1] == "farkled"

    def test_a_toxic_throw_gets_nothing_for_no_score(self):
        assert score(read_rules({"base": "zilch", "toxic": [[2, 2]]}), dice("223346")).farkle

    def test_a_throw_that_is_both_wins(self):
        assert after(position(0, 0, rules=SETS), "roll", throw="222222").winner == 0

    def test_the_score_of_an_instant_win_has_no_options_and_is_no_farkle(self):
        scored = dump_score(score(read_rules(SETS), dice("111111")))
        assert (scored["special"], scored["options"], scored["farkle"]) == ("instant_win", [], False)

    def test_sets_are_read_in_any_order_and_once(self):
        assert dump_rules(read_rules({"toxic": [[3, 2], "2 3", "44"]}))["toxic"] == [[2, 3], [4, 4]]


class TestFullFarklePenalty:
    def test_it_costs_banked_points(self):
        events = act(position(800, 0, rules=PENALTY), "roll", throw="223346")[1]
        assert events[-1] == {
            "type": "penalized",
            "player": 0,
            "reason": "full_farkle",
            "points": 500,
            "score": 300,
        }

    @pytest.mark.parametrize(("floor", "left"), [(0, 0), (None, -400)])
    def test_it_stops_at_the_floor(self, floor, left):
        state = position(100, 0, rules=PENALTY | {"floor": floor})
        assert scores(after(state, "roll", throw="223346")) == [left, 0]

    def test_fewer_dice_cost_nothing(self):
        assert scores(after(position(800, 0, rules=PENALTY, roll="122346"), "roll", "1", "22346")) == [
            800,
            0,
        ]

    def test_it_applies_after_hot_dice(self):
        assert scores(after(position(800, 0, rules=PENALTY, roll="1"), "roll", "1", "223346")) == [300, 0]

    @pytest.mark.parametrize("cause", [{"toxic": [[1, 2]]}, EXACT | {"target": 850}])
    def test_it_applies_to_a_toxic_throw_and_to_one_that_passes_the_target(self, cause):
        assert scores(after(position(800, 0, rules=PENALTY | cause), "roll", throw="122346")) == [300, 0]

    def test_it_adds_to_the_penalty_of_a_streak(self):
        state = position(2000, 0, rules=PENALTY | {"farkle_streak": {"length": 1, "penalty": 100}})
        assert scores(after(state, "roll", throw="223346")) == [1400, 0]

    def test_a_turn_lost_to_a_fault_has_no_throw_and_does_not_pay_it(self):
        assert scores(lose_turn(position(800, 0, rules=PENALTY))[0]) == [800, 0]


class TestEqualTurns:
    def test_only_this_ending_remembers_who_began(self):
        assert [new_game(read_rules(rules), "ABC", 2).first for rules in (EQUAL, "farkle")] == [2, None]

    def test_a_typed_first_is_dropped_under_any_other_ending(self):
        assert position(0, 0, 0, first=2).first is None

    def test_the_round_is_finished_and_no_more(self):
        state = turns(position(600, 9000, 9000, rules=EQUAL, current=1), 1000)
        assert (state.closer, state.current, turns(state, 1050).winner) == (1, 2, 2)

    def test_the_last_seat_of_the_round_wins_at_once(self):
        assert turns(position(9000, 9000, 9000, rules=EQUAL, first=1), 1000).winner == 0

    def test_a_tie_goes_to_the_closer(self):
        assert turns(position(9000, 9000, rules=EQUAL), 1000, 1000).winner == 0

    def test_the_last_bank_of_the_round_earns_no_cross(self):
        assert turns(position(9000, 9000, rules=EQUAL | CROSS, current=1), 1000).phase == "over"

    def test_the_round_still_begins_at_the_seat_of_a_first_player_who_left(self):
        state = leave(position(600, 9000, 9000, rules=EQUAL), 0)[0]
        assert turns(state, 1000, 0).winner == 1


class TestLastLicks:
    def test_topping_the_closer_makes_a_new_one_and_the_old_one_plays_again(self):
        state, events = record(position(10_000, 9500, rules=LICKS, current=1), 600)
        assert (kinds(events), state.closer, state.current) == (["banked", "final_round"], 1, 0)

    def test_a_tie_is_not_enough(self):
        events = record(position(10_000, 9500, rules=LICKS, current=1), 500)[1]
        assert events[1:] == [
            {"type": "eliminated", "player": 1, "reason": "last_licks"},
            {"type": "won", "player": 0},
        ]

    def test_a_bank_that_falls_short_is_legal_and_its_player_is_out(self):
        state = after(position(10_000, 600, 0, rules=LICKS, current=1, roll="122346"), "bank", "1")
        assert (scores(state), outs(state), state.current) == ([10_000, 700, 0], [1], 2)

    def test_those_who_are_out_are_skipped(self):
        state = turns(position(9500, 0, 9500, rules=LICKS), 500, 0, 600, 200)
        assert (state.closer, state.current) == (0, 2)

    def test_a_turn_is_judged_after_its_cross(self):
        state = turns(position(10_000, 9400, rules=LICKS | CROSS, current=1), 100)
        assert (after(state, "cross", target=0).closer, after(state, "pass").winner) == (1, 0)

    def test_nobody_who_is_out_can_be_crossed(self):
        state = turns(position(10_000, 0, 9400, rules=LICKS | CROSS, current=1), 0, 100)
        assert [move.target for move in legal_moves(state)] == [0, None]

    def test_a_bank_that_falls_short_still_leaves_its_offer(self):
        state = record(position(10_000, 600, 600, rules=LICKS | {"piggyback": True}, current=1), 300, 2)[0]
        assert state.offer == (300, 2)


@pytest.mark.parametrize(
    ("rules", "code", "cause"),
    [
        (EXACT | {"target": 10_025}, "unplayable_rules", "multiple of 50, so target"),
        (EXACT | {"full_farkle_penalty": 75}, "unplayable_rules", "so full_farkle_penalty"),
        (EXACT | {"crosses": {"penalty": 10}}, "unplayable_rules", "so crosses.penalty"),
        (EXACT | {"farkle_streak": {"penalty": 10}}, "unplayable_rules", "so farkle_streak.penalty"),
        (EXACT | {"scoring": {"straight": 1225}}, "unplayable_rules", "cannot always gain just 25"),
        (
            EXACT | {"toxic": [[5]], "scoring": {"straight": 0, "two_triplets": 2550}},
            "unplayable_rules",
            "just 50",
        ),
        ({"dice": 5, "instant_win": [[1] * 6]}, "unplayable_rules", "5 dice cannot show"),
        ({"toxic": list("123456")}, "unplayable_rules", "never bank"),
        ({"toxic": [2, 2, 2, 2]}, "invalid_value", "a list of its own"),
        ({"toxic": True}, "invalid_value", "list of sets"),
        ({"toxic": [[]]}, "invalid_value", "at least one die"),
        ({"instant_win": [[10]]}, "invalid_value", "from 1 to 6"),
        ({"toxic": [[2]] * 101}, "invalid_value", "0 to 100"),
        ({"full_farkle_penalty": -500}, "invalid_value", "from 0 to"),
    ],
)
def test_rules_that_are_refused(rules, code, cause):
    with pytest.raises(BadValue, match=cause) as caught:
        read_rules(rules)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("players", "typed", "contradiction"),
    [
        ((0, 10_050), {"rules": {"finish": "exact"}}, "cannot be passed"),
        ((9950, 0), {"rules": EXACT, "roll": "1"}, "passes the 50 points"),
        (
            (9950, 600),
            {"rules": EXACT | {"piggyback": True}, "offer": {"points": 50, "dice_left": 1}},
            "no way",
        ),
        ((0, 0), {"rules": {"instant_win": ["11"]}, "roll": "11"}, "is an instant win"),
        ((0, 10_000), {"rules": EQUAL}, "all have had their turn"),
        ((0, 0), {"rules": EQUAL, "first": 2}, "seats are 0 to 1"),
        ((10_000, 0), {"rules": LICKS}, "closer has no turn"),
        ((0, 10_000, 10_050), {"rules": LICKS, "closer": 1}, "would be the closer"),
        ((0, 10_000), {"rules": LICKS, "winner": 1}, "one player not out"),
        (({"score": 0, "out": True}, 0, 0), {}, "cannot be current"),
        ((0, {"score": 0, "out": True}), {}, "only seat 0 is not out"),
        ((0, {"score": 0, "out": True}), {"winner": 1}, "cannot be the winner"),
        (({"score": 0, "out": True},) * 2, {}, "every player is out"),
    ],
)
def test_a_state_that_contradicts_its_house_rules_is_refused(players, typed, contradiction):
    with pytest.raises(BadValue, match=contradiction):
        position(*players, **typed)


def test_house_rules_are_said_back():
    rules = read_rules(SETS | EQUAL | {"finish": "exact", "full_farkle_penalty": 1000})
    assert rules_words(rules) == (
        "farkle, but the round is finished once the target is banked; the target must be hit exactly; "
        "a throw with 1 1 1 1 1 1 or 2 2 2 2 2 2 wins at once; a throw with 2 2 2 2 is a farkle; "
        "a farkle with all the dice costs 1,000"
    )
