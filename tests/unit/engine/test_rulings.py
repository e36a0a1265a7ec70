"""Each example and ruling of docs/reference/rules.md, under its own name."""

import pytest

from farkle_arena.engine import Offer, lose_turn, score
from farkle_arena.wire import BadValue, read_rules
from tests.support.positions import act, after, choices, dice, kinds, position, refusal, scores

FARKLE_6, FARKLE_5 = "223346", "22346"


def best(throw, rules="farkle"):
    keep = score(read_rules(rules), dice(throw)).keeps[0]
    return keep.points, keep.dice_left


def five(*players, **rest):
    return position(*players, rules="five-dice", **rest)


class TestEveryGame:
    def test_a_game_has_two_to_twenty_players(self):
        assert len(position(*[0] * 20).players) == 20
        for seats in (1, 21):
            with pytest.raises(BadValue, match="2 to 20"):
                position(*[0] * seats)

    def test_a_turn_starts_with_a_throw_of_all_the_dice(self):
        assert refusal(position(0, 0), "roll", throw="12345") == "wrong_dice_count"
        assert after(position(0, 0), "roll", throw="643211").roll == dice("643211")

    def test_a_keep_with_a_dead_die_is_refused(self):
        assert refusal(position(0, 0, roll="123346"), "roll", "12", "1111") == "illegal_keep"

    @pytest.mark.parametrize("keep", ["", "5", "11"])
    def test_a_keep_is_one_or_more_of_the_dice_thrown(self, keep):
        assert refusal(position(600, 0, roll="123346"), "bank", keep) == "illegal_keep"

    def test_a_keep_is_worth_its_best_split(self):
        assert best("111155") == (1100, 6)
        assert best("666666", "squelch") == (1200, 6)

    def test_a_straight_is_seen_in_any_order(self):
        assert best("635142") == (1500, 6)

    def test_combinations_come_from_one_throw(self):
        state = after(position(600, 0, roll="523346"), "roll", "5", "55234")
        assert scores(after(state, "bank", "55")) == [750, 0]

    def test_a_farkle_loses_the_turns_points_and_passes_play(self):
        state, events = act(position(600, 0, roll="1234", points=200), "roll", "1", "234")
        assert (scores(state), state.current, state.phase, state.turn_points) == ([600, 0], 1, "start", 0)
        assert events[-1] == {"type": "farkled", "player": 0, "points": 300}

    def test_hot_dice_are_all_thrown_again_and_the_points_carry_on(self):
        state, events = act(position(0, 0, roll="15", points=400), "roll", "15", "123346")
        assert (state.turn_points, kinds(events)) == (550, ["kept", "hot_dice", "rolled"])

    def test_a_first_bank_needs_the_opening(self):
        assert refusal(position(0, 0, roll="523", points=400), "bank", "5") == "below_opening"
        assert after(position(0, 0, roll="123", points=400), "bank", "1").players[0].on_board

    def test_a_player_is_on_the_board_for_good(self):
        assert scores(after(position(500, 0, roll="523346"), "bank", "5")) == [550, 0]

    def test_farkle_has_no_penalty(self):
        state = after(position({"score": 600, "farkles": 9}, 0), "roll", throw=FARKLE_6)
        assert (state.players[0].score, state.players[0].farkles) == (600, 10)


class TestFarkle:
    def test_three_ones_are_worth_300(self):
        assert best("111234") == (300, 3)

    def test_three_pairs_are_three_different_faces(self):
        assert (best("223344"), best("222233"), best("222255")) == ((1500, 6), (1000, 2), (1100, 6))

    def test_the_player_may_throw_on_past_the_opening_and_may_bank_hot_dice(self):
        assert {("bank", "123456"), ("roll", "123456")} <= set(choices(position(0, 0, roll="123456")))

    def test_each_other_player_has_one_more_turn_and_the_closer_none(self):
        state, events = act(position(500, 9900, 500, roll="123346", current=1), "bank", "1")
        assert (kinds(events)[-1], state.closer, state.current) == ("final_round", 1, 2)
        state = after(state, "roll", throw=FARKLE_6)
        assert (state.phase, state.current) == ("start", 0)
        state, events = act(state, "roll", throw=FARKLE_6)
        assert (state.phase, events[-1]) == ("over", {"type": "won", "player": 1})
        assert refusal(state, "roll") == "game_over"

    def test_the_highest_score_wins(self):
        assert after(position(9950, 10_000, roll="123346"), "bank", "1").winner == 0

    def test_a_tie_goes_to_the_closer_and_not_to_seat_0(self):
        assert after(position(9900, 10_000, roll="123346"), "bank", "1").winner == 1

    def test_among_equal_scores_the_earliest_from_the_closer_wins(self):
        state = position(9900, 10_000, 10_500, roll="123346", points=500, closer=1)
        assert after(state, "bank", "1").winner == 2


class TestFiveDice:
    def test_four_or_five_of_a_kind_is_a_triple_plus_singles(self):
        assert (best("22223", "five-dice"), best("11111", "five-dice")) == ((200, 2), (1200, 5))

    def test_the_player_chooses_which_dice_to_keep(self):
        assert [keep for kind, keep in choices(five(600, 0, roll="15234")) if kind == "roll"] == [
            "15",
            "1",
            "5",
        ]

    @pytest.mark.parametrize("banked", [0, 600, 9950])
    @pytest.mark.parametrize("keep", ["11155", "111"])
    def test_no_bank_on_a_throw_that_could_be_kept_whole(self, banked, keep):
        assert refusal(five(banked, 0, roll="11155"), "bank", keep) == "must_roll"

    def test_a_keep_that_reaches_the_opening_must_be_banked(self):
        state = five(0, 0, roll="153", points=500)
        assert choices(state) == [("bank", "15"), ("bank", "1"), ("roll", "5")]
        assert refusal(state, "roll", "1", "11") == "must_bank"

    def test_the_opening_is_not_banked_when_the_player_must_throw_on(self):
        assert choices(five(0, 0, roll="1", points=550)) == [("roll", "1")]

    def test_the_first_to_the_target_wins_at_once(self):
        assert after(five(9900, 9950, roll="12346"), "bank", "1").winner == 0


class TestPiggyback:
    def test_the_next_player_throws_the_two_dice_left_by_three_ones_and_may_bank_1050(self):
        state = after(after(five(600, 600, roll="11123"), "bank", "111"), "pass")
        assert (state.offer, choices(state)) == (Offer(1000, 2), [("roll", ""), ("piggyback", "")])
        state = after(state, "piggyback", throw="53")
        assert state.offer is None
        assert scores(after(state, "bank", "5")) == [1600, 1650]

    def test_the_player_may_start_afresh(self):
        state = after(five(600, 600, offer={"points": 500, "dice_left": 2}), "roll", throw="12346")
        assert (state.turn_points, state.offer) == (0, None)

    def test_only_a_player_on_the_board_gets_an_offer(self):
        state = after(five(600, 0, roll="12346"), "bank", "1")
        assert refusal(state, "piggyback", throw="1111") == "no_offer"

    def test_any_bank_makes_an_offer(self):
        assert after(five(600, 600, roll="52346"), "bank", "5").offer == Offer(50, 4)

    def test_a_farkle_makes_no_offer(self):
        assert (
            after(five(600, 600, offer={"points": 500, "dice_left": 2}), "piggyback", throw="23").offer
            is None
        )

    def test_inherited_points_count_for_crosses_and_for_the_next_offer(self):
        state = after(five(600, 600, offer={"points": 950, "dice_left": 2}), "piggyback", throw="53")
        state = after(state, "bank", "5")
        assert (state.phase, state.offer) == ("cross", Offer(1000, 1))

    def test_a_bank_on_hot_dice_offers_all_the_dice(self):
        state = position(1000, 1000, rules="dice-10000", roll="15", points=300)
        assert after(state, "bank", "15").offer == Offer(450, 6)


class TestCrosses:
    def test_a_bank_of_1000_may_give_a_cross_and_950_may_not(self):
        assert after(five(600, 0, roll="123", points=900), "bank", "1").phase == "cross"
        assert after(five(600, 0, roll="523", points=900), "bank", "5").phase == "start"

    def test_one_cross_a_turn_at_most_the_opening_turn_included(self):
        state = after(after(five(0, 0, roll="11123", points=550), "bank", "111"), "cross", target=1)
        assert (state.players[1].crosses, state.current) == (1, 1)
        assert refusal(state, "cross", target=0) == "wrong_phase"

    def test_anyone_else_may_receive_it(self):
        state = five(1000, 0, 0, phase="cross")
        assert after(state, "cross", target=2).players[2].crosses == 1
        assert {refusal(state, "cross", target=seat) for seat in (0, 3, -1, None)} == {"illegal_target"}

    def test_the_third_cross_costs_1000_and_the_crosses_are_wiped(self):
        state, events = act(five(1000, {"score": 2500, "crosses": 2}, phase="cross"), "cross", target=1)
        assert events[-1] == {
            "type": "penalized",
            "player": 1,
            "reason": "crosses",
            "points": 1000,
            "score": 1500,
        }
        assert state.players[1].crosses == 0

    def test_the_score_stops_at_the_floor_and_the_player_stays_on_the_board(self):
        crossed = after(five(1000, {"score": 600, "crosses": 2}, phase="cross"), "cross", target=1).players[1]
        assert (crossed.score, crossed.on_board) == (0, True)

    def test_no_cross_follows_a_bank_that_ends_the_game(self):
        assert after(five(9000, 0, roll="11123"), "bank", "111").phase == "over"
        last_turn = position(500, 10_000, rules={"crosses": {}}, roll="123456")
        assert after(last_turn, "bank", "123456").phase == "over"

    def test_the_final_round_goes_on_when_a_cross_takes_the_closer_below_the_target(self):
        closer = {"score": 10_000, "crosses": 2}
        state = position(closer, 9500, 500, rules={"crosses": {}}, phase="cross", current=1)
        state = after(after(state, "cross", target=0), "roll", throw=FARKLE_6)
        assert (scores(state), state.winner) == ([9000, 9500, 500], 1)

    def test_a_lost_turn_in_phase_cross_is_a_pass(self):
        state = five(1000, 600, phase="cross", offer={"points": 1000, "dice_left": 2})
        assert lose_turn(state) == act(state, "pass")


class TestOptions:
    def test_min_bank_is_needed_by_every_bank(self):
        assert refusal(position(900, 0, rules="zilch", roll="112346"), "bank", "11") == "below_min_bank"

    def test_keep_best_allows_only_the_highest_keep_with_most_dice_among_equals(self):
        rules = {"keep": "best", "scoring": {"four_of_a_kind": {"2": 200}}}
        assert choices(position(0, 0, rules=rules, roll="222234")) == [("roll", "2222")]

    def test_a_farkle_streak_costs_its_penalty_and_starts_again(self):
        state = position({"score": 300, "farkles": 2}, 0, rules="zilch", roll="1234")
        player = after(state, "roll", "1", "234").players[0]
        assert (player.score, player.farkles, player.on_board) == (-200, 0, True)

    def test_a_bank_resets_the_streak(self):
        state = position({"score": 300, "farkles": 2}, 0, rules="zilch", roll="111234")
        assert after(state, "bank", "111").players[0].farkles == 0

    def test_no_score_is_for_a_throw_of_all_the_dice_and_is_kept_whole(self):
        assert choices(position(0, 0, rules="zilch", roll=FARKLE_6)) == [
            ("bank", FARKLE_6),
            ("roll", FARKLE_6),
        ]
        assert not score(read_rules("zilch"), dice(FARKLE_5)).keeps
