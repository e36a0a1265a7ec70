"""Input as people type and save it gives what clean input gives, or a refusal that names the cause."""

from dataclasses import fields, replace
from datetime import UTC, datetime

import pytest

from farkle_arena.engine import PRESETS, Action, IllegalMove, Rules, find_move, score
from farkle_arena.wire import (
    BadValue,
    read_action,
    read_dice,
    read_rules,
    read_rules_file,
    read_state,
    read_time,
)
from farkle_arena.wire.values import read_int, read_word
from farkle_arena.words import rules_words
from tests.support.positions import position


def number(typed):
    return read_int(typed, "n", -(10**9), 10**9)


@pytest.mark.parametrize(
    "typed",
    ["10,000", "10 000", "10\xa0000", "10\u202f000", "10_000", "10'000", "10\u2019000", " +10,000.00 ", 1e4],
)
def test_thousands_may_be_grouped(typed):
    assert number(typed) == 10_000


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("3.0", 3), ("3.00", 3), ("0.000", 0), ("1000.000", 1000), ("1.000.000", 10**6), ("-1,500", -1500)],
)
def test_a_number_with_one_reading(typed, meant):
    assert number(typed) == meant


@pytest.mark.parametrize("typed", ["10.000", "1.000", "1.500", " -2.000"])
def test_a_point_before_three_digits_is_ambiguous(typed):
    with pytest.raises(BadValue, match="ambiguous"):
        number(typed)


@pytest.mark.parametrize(
    "typed", ["10,5", "1,00", "0,500", "1,0000", "1,000 000", "1,000.5", ",000", "1.5", "", True, 10**30]
)
def test_what_is_no_whole_number(typed):
    with pytest.raises(BadValue, match="whole number"):
        number(typed)


@pytest.mark.parametrize("typed", ["round-robin", "Round Robin", " ROUND_ROBIN", "RoundRobin"])
def test_a_word_in_any_spelling(typed):
    assert read_word(typed, "format", ("swiss", "round_robin")) == "round_robin"


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_in_any_spelling(name):
    assert read_rules(name.replace("-", " ").title()) == PRESETS[name].rules


@pytest.mark.parametrize(
    "typed", ["155", "1-5-5", "1 - 5 - 5", "1\u20135\u20135", "(1, 5, 5)", "[1,5,5]", "1/5/5", (1, 5, 5)]
)
def test_dice_as_text(typed):
    assert score(read_rules(None), read_dice(typed, "dice")).keeps[0].points == 200


def test_dice_may_be_text_wherever_they_are_read():
    assert read_action({"type": "bank", "keep": "5-1"}).keep == (1, 5)
    assert read_state({"players": [{"score": 0}] * 2, "turn": {"roll": "(5, 1, 3)"}}).roll == (5, 1, 3)


@pytest.mark.parametrize("typed", ["-1", "1, -5", "1 -5", "1--5", "1-", "1.5", "15 5", "157", "1555555", 155])
def test_what_is_not_dice(typed):
    with pytest.raises(BadValue):
        read_dice(typed, "dice")


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"target": "5,000", "hot_dice": "must-roll"}, {"target": 5000, "hot_dice": "must_roll"}),
        ({"base": "five dice", "crosses": False}, {"base": "five-dice", "crosses": None}),
        ({"farkle_streak": True}, {"farkle_streak": {"length": 3, "penalty": 500}}),
        ({"crosses": {"limit": None}}, {"crosses": {"limit": 3}}),
        ({"opening": None, "piggyback": None, "keep": None, "scoring": None}, "farkle"),
        ({"scoring": {"straight": None, "single": {"1": None}}}, "farkle"),
        ({"opening": True, "scoring": {"straight": True, "single": True}}, "farkle"),
        ({"opening": False, "floor": False}, {"opening": 0, "floor": None}),
        ({"base": "zilch", "floor": True}, {"base": "zilch", "floor": 0}),
        ({"piggyback": "Yes", "crosses": "off"}, {"piggyback": True}),
        (
            {"scoring": {"straight": False, "six_of_a_kind": False, "single": {"5": False}}},
            {"scoring": {"straight": 0, "six_of_a_kind": 0, "single": {"5": 0}}},
        ),
    ],
)
def test_rules_as_typed(typed, clean):
    assert read_rules(typed) == read_rules(clean)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_rules_file_as_editors_save_it(encoding):
    assert read_rules_file('{\r\n"target": 5000.0}\r\n'.encode(encoding)) == read_rules({"target": 5000})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'{"target": 10.000}', "rules.target: 10.000 is ambiguous.*write 10000 or 10"),
        (b'{"scoring": {"straight": 1, "straight": 2}}', "'straight' twice"),
        (b'{"target": 10,000}', "line 1, column 15"),
        (b'{"target": NaN}', "not 'NaN'"),
        (b'{"target": %s}' % (b"9" * 30), "rules.target"),
        (b'{"base": "caf\xe9"}', "UTF-8"),
        (b" ", "empty"),
        pytest.param(b"[" * 100_000, "too deep", id="deep"),
    ],
)
def test_a_slip_in_a_rules_file_is_named(text, cause):
    with pytest.raises(BadValue, match=cause):
        read_rules_file(text)


@pytest.mark.parametrize(
    "typed",
    [
        "2027-01-05T14:00:00Z",
        "2027-01-05t14:00:00.000z",
        "2027-01-05 14:00 UTC",
        "2027-01-05,  14:00 gmt",
        "2027-01-05T14Z",
        "20270105T140000Z",
        "2027-W01-2T1400Z",
        "2027-01-05T19:30+0530",
        "2027-01-05 15:00:00 +01:00",
        "2027-01-05 9:00 UTC-5",
    ],
)
def test_a_time_as_typed(typed):
    assert read_time(typed, "at") == datetime(2027, 1, 5, 14, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2027-01-05T14.30Z", "such as"),
        ("2027-01-05T14:30.5Z", "such as"),
        ("2027-01-05T14:00+05.30", "such as"),
        ("2027-01-05 2:00 PM", "such as"),
        ("2027-02-30T14:00Z", "such as"),
        ("01/05/2027 14:00 UTC", "such as"),
        (1_800_000_000, "such as"),
        ("2027-01-05T14:00", "time zone"),
        ("2027-01-05 14:00 CST", "time zone"),
        ("0001-01-01T00:00:00+23:00", "years"),
    ],
)
def test_what_is_not_one_time(typed, cause):
    with pytest.raises(BadValue, match=cause):
        read_time(typed, "at")


@pytest.mark.parametrize(
    ("rules", "action", "message"),
    [
        ("farkle", Action("bank"), "the action is roll, not bank"),
        ("five-dice", Action("bank"), "the action is roll or piggyback, not bank"),
        ("farkle", Action("piggyback"), "These rules have no piggyback"),
        ("farkle", Action("roll", target=1), "No action has a target"),
    ],
)
def test_a_refusal_names_only_actions_that_the_rules_have(rules, action, message):
    with pytest.raises(IllegalMove, match=message):
        find_move(position(0, 0, rules=rules), action)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("zilch", "zilch"),
        ({"target": 5000, "opening": 0}, "farkle, but the target is 5,000; there is no opening"),
        ({"base": "five-dice", "crosses": None}, "five-dice, but without crosses"),
        (
            {"scoring": {"three_of_a_kind": {"1": 1000}, "full_house": 750, "straight": 0}},
            "farkle, but three of a kind in 1s scores 1,000; a full house scores 750; "
            "a straight is no combination",
        ),
    ],
)
def test_custom_rules_are_said_back(rules, words):
    assert rules_words(read_rules(rules)) == words


def test_every_option_of_play_is_said_back():
    changed = {"dice": 5, "target": 1, "opening": 1, "opening_bank": "must", "min_bank": 1, "keep": "best"}
    changed |= {"hot_dice": "must_roll", "ending": "first_to_target", "piggyback": True}
    changed |= {"crosses": True, "farkle_streak": True, "floor": None}
    changed |= {"instant_win": ["11111"], "toxic": ["2222"], "full_farkle_penalty": 100}
    changed |= {"after_set": "must_roll", "overtake_penalty": 50, "knock_back": True}
    places = {"pits": ((200, 300),), "barrel": 880, "dump_truck": 555}
    rules = replace(read_rules(changed), finish="exact", dice_set="cosmic", **places)
    options = {field.name for field in fields(Rules)} - {"base", "scoring"}
    assert len(rules_words(rules).split(";")) == len(options)
