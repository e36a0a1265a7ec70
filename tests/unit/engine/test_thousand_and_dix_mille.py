"""The rulings on custom combinations, sets, pits, the barrel, the dump truck, overtaking and knock-back."""

import pytest

from farkle_arena.engine import IllegalMove, record, score
from farkle_arena.wire import BadValue, dump_state, read_rules
from farkle_arena.words.events import narrate
from tests.support.positions import act, after, choices, dice, kinds, outs, position, refusal, scores


def thousand(*players, changes=None, **rest):
    return position(*players, rules={"base": "thousand"} | (changes or {}), **rest)


def dix_mille(*players, changes=None, **rest):
    return position(*players, rules={"base": "dix-mille"} | (changes or {}), **rest)


def through(*standing, **rest):
    """A player whose banks led through these scores."""
    return {"score": standing[-1], "earlier_scores": [0, *standing[:-1]], **rest}


def recorded(state, points):
    return record(state, points)[0]


def refused(state, points):
    with pytest.raises(IllegalMove) as caught:
        record(state, points)
    return caught.value.code


def penalties(state, points):
    events = record(state, points)[1]
    return [(one["player"], one["reason"], one["points"]) for one in events if one["type"] == "penalized"]


def custom(*lines, base="kingdom-come", **changes):
    return read_rules({"base": base, "scoring": {"custom": list(lines)}, **changes})


class TestCustomCombinations:
    def test_one_adds_to_the_other_dice(self):
        best = score(custom({"dice": [4, 5, 6], "points": 300}), dice("4561")).keeps[0]
        assert (best.points, [part.name for part in best.combinations]) == (400, ["custom", "single"])

    def test_one_may_count_twice_in_a_throw(self):
        assert score(custom("456 = 300"), dice("445566")).keeps[0].points == 600

    def test_one_never_lowers_what_its_dice_already_score(self):
        assert score(custom("15 = 100"), dice("15")).keeps[0].points == 150

    def test_one_saves_a_throw_from_being_a_farkle(self):
        assert after(position(0, 0, rules={"scoring": {"custom": ["23 = 50"]}}), "roll", "", "233466").roll

    def test_a_toxic_set_overrules_one(self):
        assert score(custom("22 = 100", toxic=["22"]), dice("221")).farkle


class TestAfterASet:
    RULES = {"after_set": "must_roll"}  # noqa: RUF012

    def test_only_the_keeps_that_hold_the_set_cannot_be_banked(self):
        state = position(600, 0, rules=self.RULES, roll="222134")
        assert [keep for kind, keep in choices(state) if kind == "bank"] == ["1"]
        assert refusal(state, "bank", "1222") == "must_roll"

    def test_three_alike_that_score_as_singles_are_a_set_and_two_of_them_are_not(self):
        state = position(600, 0, rules=self.RULES, roll="111234")
        assert [keep for kind, keep in choices(state) if kind == "bank"] == ["11", "1"]

    def test_the_next_keep_may_be_banked(self):
        state = after(position(600, 0, rules=self.RULES, roll="222346"), "roll", "222", "534")
        assert scores(after(state, "bank", "5")) == [850, 0]

    def test_it_overrides_the_duty_to_bank_the_opening(self):
        state = position(0, 0, rules=self.RULES | {"opening_bank": "must"}, roll="666234")
        assert choices(state) == [("roll", "666")]

    def test_a_set_that_lands_on_an_exact_target_is_banked(self):
        state = position(9800, 0, rules=self.RULES | {"finish": "exact"}, roll="222346")
        assert choices(state) == [("bank", "222")]


class TestPits:
    def test_a_bank_from_a_pit_must_reach_its_end(self):
        assert refused(thousand(220, 0), 50) == refused(thousand(220, 0), 75) == "below_pit"
        assert scores(recorded(thousand(220, 0), 80)) == [300, 0]

    def test_the_first_number_is_in_the_pit_and_the_second_is_not(self):
        assert refused(thousand(200, 0), 95) == "below_pit"
        assert scores(recorded(thousand(300, 0), 5)) == [305, 0]

    def test_banking_into_a_pit_is_legal_even_from_another(self):
        assert scores(recorded(thousand(190, 0), 20)) == [210, 0]
        assert scores(recorded(thousand(250, 0), 400)) == [650, 0]

    def test_a_keep_that_falls_short_must_be_thrown_on(self):
        state = thousand(220, 0, roll="11236")
        assert (choices(state), refusal(state, "bank", "11")) == ([("roll", "11")], "below_pit")

    def test_a_penalty_may_drop_a_player_into_a_pit_or_out_of_one(self):
        assert scores(recorded(thousand(190, 210, 320), 140)) == [330, 160, 270]


class TestBarrel:
    def test_a_bank_stops_at_the_barrel(self):
        assert scores(recorded(thousand(850, 0), 60)) == scores(recorded(thousand(850, 0), 145)) == [880, 0]
        assert penalties(thousand(850, 0), 60) == [(0, "barrel", 30)]

    def test_landing_exactly_on_it_loses_nothing(self):
        assert penalties(thousand(850, 0), 30) == []

    def test_from_the_barrel_only_a_bank_that_reaches_the_target_is_legal(self):
        assert refused(thousand(880, 0), 100) == "below_barrel"
        assert recorded(thousand(880, 0), 120).winner == 0

    def test_a_bank_may_jump_it_and_win(self):
        assert recorded(thousand(850, 0), 150).winner == 0

    def test_several_players_may_sit_on_it_and_none_overtakes_another(self):
        assert scores(recorded(thousand(850, 880), 100)) == [880, 880]

    def test_a_penalty_takes_a_player_off_it(self):
        state = recorded(thousand({"score": 880, "farkles": 2}, 0), 0)
        assert scores(recorded(recorded(state, 0), 5)) == [785, 0]

    def test_a_score_between_it_and_the_target_counts_as_on_it(self):
        state = thousand(950, 0)
        assert (refused(state, 45), recorded(state, 50).winner) == ("below_barrel", 0)

    def test_an_offer_has_the_whole_of_the_banks_points(self):
        assert record(thousand(850, 100, changes={"piggyback": True}), 60, 2)[0].offer == (60, 2)


class TestDumpTruck:
    def test_a_bank_that_lands_on_it_leaves_0_and_the_player_on_the_board(self):
        player = recorded(thousand(500, 0), 55).players[0]
        assert (player.score, player.on_board) == (0, True)

    def test_passing_it_is_safe(self):
        assert scores(recorded(thousand(500, 0), 60)) == [560, 0]

    def test_a_penalty_can_land_on_it(self):
        assert penalties(thousand({"score": 655, "farkles": 2}, 0), 0) == [
            (0, "farkle_streak", 100),
            (0, "dump_truck", 555),
        ]
        assert scores(recorded(thousand(590, 605), 20)) == [610, 0]

    def test_a_dumped_bank_overtakes_nobody(self):
        assert scores(recorded(thousand(500, 520), 55)) == [0, 520]

    def test_it_follows_the_barrel(self):
        assert scores(recorded(thousand(850, 0, changes={"dump_truck": 910}), 60)) == [880, 0]


class TestOvertaking:
    def test_each_rival_who_is_passed_pays(self):
        assert scores(recorded(thousand(100, 120, 140, 190), 50)) == [150, 70, 90, 190]

    def test_a_tie_before_or_after_is_no_overtaking(self):
        assert scores(recorded(thousand(100, 100, 150), 50)) == [150, 100, 150]

    def test_it_stops_at_the_floor(self):
        assert scores(recorded(thousand(0, 30), 50)) == [50, 0]
        assert scores(recorded(thousand(0, 30, changes={"floor": None}), 50)) == [50, -20]

    def test_a_player_who_is_out_pays_nothing(self):
        assert scores(recorded(thousand(100, {"score": 120, "out": True}, 0), 50)) == [150, 120, 0]

    def test_a_player_who_falls_behind_through_a_penalty_is_not_overtaken(self):
        assert scores(recorded(thousand({"score": 150, "farkles": 2}, 100), 0)) == [50, 100]

    def test_the_winning_bank_overtakes_before_the_game_ends(self):
        state, events = record(thousand(850, 880), 150)
        assert (scores(state), kinds(events)) == ([1000, 830], ["banked", "penalized", "won"])


class TestKnockBack:
    def test_landing_on_a_rival_undoes_their_last_bank(self):
        state = recorded(dix_mille(through(1000), through(1200, 1500)), 500)
        assert scores(state) == [1500, 1200]
        assert [player.earlier_scores for player in state.players] == [(0, 1000), (0,)]

    def test_the_rival_knocks_back_whoever_they_land_on(self):
        state = dix_mille(1000, through(600, 1200), through(1200, 1500), through(600))
        assert penalties(state, 500) == [
            (2, "knocked_back", 300),
            (1, "knocked_back", 600),
            (3, "knocked_back", 600),
        ]

    def test_every_rival_on_the_score_goes_back_and_they_do_not_knock_each_other(self):
        assert scores(recorded(dix_mille(1000, through(700, 1500), through(700, 1500)), 500)) == [
            1500,
            700,
            700,
        ]

    def test_one_bank_knocks_nobody_back_twice(self):
        state = dix_mille(1000, through(700, 1500), through(900, 1500), through(700, 900))
        assert scores(recorded(state, 500)) == [1500, 700, 900, 700]

    def test_the_banker_is_never_moved(self):
        assert scores(recorded(dix_mille(through(1000), through(1000, 1500)), 500)) == [1500, 1000]

    def test_0_is_safe_and_nobody_leaves_the_board(self):
        state = dix_mille(0, through(500), 0)
        assert penalties(state, 500) == [(1, "knocked_back", 500)]
        assert recorded(state, 500).players[1].on_board

    def test_with_no_earlier_score_an_undo_leaves_0(self):
        assert scores(recorded(dix_mille(1000, 1500), 500)) == [1500, 0]

    def test_a_player_who_is_out_is_not_knocked_back(self):
        assert scores(recorded(dix_mille(1000, through(1500, out=True), 0), 500)) == [1500, 1500, 0]

    def test_it_follows_overtaking_and_an_overtaken_rival_knocks_nobody(self):
        state = dix_mille(1000, through(1100), through(800), changes={"overtake_penalty": 300})
        assert scores(recorded(state, 500)) == [1500, 800, 800]

    def test_the_barrel_is_a_score_to_land_on(self):
        assert scores(recorded(dix_mille(8500, through(8000, 9000), changes={"barrel": 9000}), 700)) == [
            9000,
            8000,
        ]

    def test_equalling_the_closer_in_a_final_round_wins(self):
        state = recorded(dix_mille(9000, through(9500, 10_000)), 1000)
        assert (scores(state), state.winner) == ([10_000, 9500], 0)

    def test_equalling_the_closer_in_last_licks_takes_the_lead(self):
        state = recorded(dix_mille(9000, through(9500, 10_000), changes={"ending": "last_licks"}), 1000)
        assert (state.closer, outs(state)) == (0, [])


class TestUndoingABank:
    def test_a_third_farkle_undoes_the_last_bank_and_knocks_nobody_back(self):
        state = recorded(dix_mille(through(1200, 1500, farkles=2), through(1200)), 0)
        assert (scores(state), state.players[0].farkles) == ([1200, 1200], 0)

    def test_the_next_undo_takes_the_bank_before(self):
        state = dix_mille(through(700, 1200, 1500), 0)
        for _ in range(11):
            state = recorded(state, 0)
        assert scores(state) == [700, 0]

    def test_a_bank_that_a_penalty_wipes_out_no_longer_stands(self):
        state = dix_mille(through(700, 1200, 1500, farkles=2), 0, changes={"full_farkle_penalty": 300})
        assert scores(record(state, 0, 6)[0]) == [700, 0]

    def test_an_undo_never_brings_back_what_the_dump_truck_took(self):
        state = recorded(dix_mille(through(700), 0, changes={"dump_truck": 1000}), 300)
        assert state.players[0].earlier_scores == ()

    def test_an_undo_never_raises_a_negative_score(self):
        state = dix_mille({"score": -200, "farkles": 2}, 0, changes={"floor": None})
        assert scores(recorded(state, 0)) == [-200, 0]

    def test_only_rules_that_can_undo_a_bank_list_earlier_scores(self):
        assert dump_state(recorded(dix_mille(0, 0), 500))["players"][0]["earlier_scores"] == [0]
        assert "earlier_scores" not in dump_state(recorded(thousand(0, 0), 500))["players"][0]


NO_HOT_DICE = {"base": "greed", "opening": 0, "scoring": {"single": 0}}  # One triple a turn, 1000 at most.


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"base": "thousand", "target": 500}, "barrel at 880 and dump_truck at 555 and pits up to 700"),
        ({"barrel": 10_000}, "too low for barrel"),
        ({"dice": 3, "scoring": {"custom": ["2345 = 100"]}}, "3 dice cannot show"),
        ({"scoring": {"custom": ["2 = 50", "3 = 50", "4 = 50", "6 = 50"]}}, "avoid a farkle for ever"),
        (NO_HOT_DICE | {"after_set": "must_roll"}, "could never bank"),
        (NO_HOT_DICE | {"pits": [[500, 1600]]}, "never leave the pit"),
        (NO_HOT_DICE | {"barrel": 1900}, "never leave the barrel"),
        (NO_HOT_DICE | {"dump_truck": 500}, "no way past dump_truck"),
        ({"finish": "exact", "barrel": 9025}, "barrel must be one too"),
        ({"finish": "exact", "overtake_penalty": 25}, "overtake_penalty must be one too"),
        (
            {
                "base": "greed",
                "finish": "exact",
                "opening": 0,
                "barrel": 2000,
                "scoring": {"custom": ["23 = 25"]},
            },
            "cannot always",
        ),
        ({"base": "cosmic-wimpout", "knock_back": True}, "differ in knock_back"),
    ],
)
def test_rules_that_could_leave_a_player_stuck_are_refused_with_the_reason(rules, cause):
    with pytest.raises(BadValue, match=cause) as caught:
        read_rules(rules)
    assert caught.value.code == "unplayable_rules"


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (thousand(875, 0, roll="12"), "That puts Ann on the barrel, where the score stops at 880."),
        (thousand(545, 0, roll="12"), "Landing on the dump truck costs Ann 555 points."),
        (thousand(100, 105, roll="12"), "Being overtaken costs Bob 50 points."),
        (
            dix_mille(900, through(700, 1000), roll="12"),
            "Being knocked back from an equal score costs Bob 300 points.",
        ),
    ],
)
def test_each_penalty_has_words(state, words):
    assert narrate(state, act(state, "bank", "1")[1])[-1].text(["Ann", "Bob"]) == words
