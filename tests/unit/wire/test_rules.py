"""Reading rules: presets, merging, and what is refused."""

from dataclasses import replace

import pytest

from farkle_arena.engine import PRESETS, Crosses, FarkleStreak, Rules, check_playable
from farkle_arena.wire import BadValue, dump_rules, read_rules, stored_rules

PLAIN = Rules(opening=0)
NO_SETS = dict.fromkeys(
    ("four_of_a_kind", "five_of_a_kind", "six_of_a_kind", "three_pairs", "two_triplets"), 0
)
PLAY = {
    "farkle": {"opening": 500},
    "five-dice": {
        "dice": 5,
        "opening": 600,
        "opening_bank": "must",
        "hot_dice": "must_roll",
        "ending": "first_to_target",
        "piggyback": True,
        "crosses": Crosses(1000, 3, 1000),
    },
    "basic": {"ending": "first_to_target"},
    "playmonster": {"opening": 500},
    "greed": {"dice": 5, "opening": 300, "target": 3000},
    "zilch": {"min_bank": 300, "farkle_streak": FarkleStreak(3, 500), "floor": None},
    "zonk": {"opening": 500},
    "squelch": {"target": 5000},
    "hot-dice": {"min_bank": 350, "hot_dice": "must_roll"},
    "dice-10000": {"opening": 1000, "piggyback": True},
    "dice-5000": {"target": 5000},
    "dice-1000": {"dice": 5, "target": 1000, "ending": "first_to_target"},
    "kingdom-come": {"target": 4000, "ending": "first_to_target"},
    "thousand": {
        "dice": 5,
        "opening": 50,
        "target": 1000,
        "keep": "best",
        "hot_dice": "must_roll",
        "ending": "first_to_target",
        "farkle_streak": FarkleStreak(3, 100),
        "pits": ((200, 300), (600, 700)),
        "barrel": 880,
        "dump_truck": 555,
        "overtake_penalty": 50,
    },
    "dix-mille": {"opening": 500, "farkle_streak": FarkleStreak(3, "last_bank"), "knock_back": True},
    "cosmic-wimpout": {
        "dice": 5,
        "opening": 35,
        "target": 500,
        "hot_dice": "must_roll",
        "ending": "last_licks",
        "dice_set": "cosmic",
    },
}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_plays_as_documented_and_survives_json(name):
    rules = PRESETS[name].rules
    check_playable(rules)
    assert rules == replace(PLAIN, base=name, scoring=rules.scoring, **PLAY[name])
    assert read_rules(dump_rules(rules)) == read_rules(f" {name.upper()} ") == rules


def test_objects_merge_with_the_base_at_every_depth():
    changed = dump_rules(read_rules({"scoring": {"three_of_a_kind": {"1": 1000}}}))
    expected = dump_rules(read_rules("farkle"))
    expected["scoring"]["three_of_a_kind"]["1"] = 1000
    assert changed == expected


def test_a_penalty_is_filled_in_from_the_base_or_the_usual_numbers_and_null_removes_it():
    assert read_rules({"crosses": {"limit": 2}}).crosses == Crosses(1000, 2, 1000)
    assert read_rules({"base": "five-dice", "crosses": None}).crosses is None


def test_stored_rules_are_not_judged_again():
    unplayable = replace(PLAIN, scoring=replace(PLAIN.scoring, single=(50,) * 6))
    assert stored_rules(dump_rules(unplayable)) == unplayable


def test_one_number_stands_for_all_faces():
    assert read_rules({"scoring": {"full_house": "750"}}).scoring.full_house == (750,) * 6


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"scoring": {"single": 50}}, "avoid a farkle for ever"),
        ({"dice": 2, "opening": 0, "scoring": {"single": 0}}, "never bank"),
        ({"dice": 2, "scoring": {"single": 0, "no_score": 100}}, "avoid a farkle for ever"),
        ({"dice": 3, "hot_dice": "must_roll", "scoring": {"single": 0}}, "never bank"),
        ({"dice": 5, "opening": 650, "scoring": {"single": 0, **NO_SETS}}, "600 points at most"),
    ],
)
def test_unplayable_rules_are_refused_with_the_reason(rules, reason):
    with pytest.raises(BadValue, match=reason) as caught:
        read_rules(rules)
    assert caught.value.code == "unplayable_rules"


@pytest.mark.parametrize(
    ("rules", "field"),
    [
        ("farkel", "rules"),
        (7, "rules"),
        ({"base": "nope"}, "rules.base"),
        ({"dice": 7}, "rules.dice"),
        ({"target": False}, "rules.target"),
        ({"taget": None}, "rules.taget"),
        ({"scoring": {"full_house": True}}, "rules.scoring.full_house"),
        ({"piggyback": 1}, "rules.piggyback"),
        ({"floor": -5}, "rules.floor"),
        ({"keep": "all"}, "rules.keep"),
        ({"crosses": {"limit": 0}}, "rules.crosses.limit"),
        ({"scoring": {"straight": {"1": 5}}}, "rules.scoring.straight"),
        ({"scoring": {"single": {"7": 5}}}, "rules.scoring.single.7"),
        ({"scoring": {"single": {"1": 1.5}}}, "rules.scoring.single.1"),
        ({"scoring": {"stright": 5}}, "rules.scoring.stright"),
    ],
)
def test_a_bad_option_is_named(rules, field):
    with pytest.raises(BadValue) as caught:
        read_rules(rules)
    assert caught.value.field == field
