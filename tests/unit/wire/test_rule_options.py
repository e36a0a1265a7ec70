"""The table of rule options is complete, and a later option leaves what was stored as it was."""

from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from farkle_arena.engine import DEFAULT_RULES, Rules
from farkle_arena.engine.events import PenaltyReason
from farkle_arena.game.game import FAULT_KINDS
from farkle_arena.game.replays import REPLAY_VERSION
from farkle_arena.http.web.yours.house_rules import changes_to_preset
from farkle_arena.wire import BadValue, dump_rules, read_rules, stored_rules
from farkle_arena.wire.rule_options import FORM_SECTIONS, PENALTY_SENTENCES, RULES, SCORING
from farkle_arena.wire.rules import rules_fingerprint, rules_version
from farkle_arena.words.faults import WHAT_HAPPENED, mend
from farkle_arena.words.rules_card import rule_sentences

# The default rules as the first release put them into the digest of a request.
FIRST_FINGERPRINT = (
    b'{"base":"farkle","dice":6,"target":10000,"opening":500,"opening_bank":"may","min_bank":0,"keep":"any",'
    b'"hot_dice":"may_roll","ending":"final_round","piggyback":false,"crosses":null,"farkle_streak":null,'
    b'"floor":0,"scoring":{"single":[100,0,0,0,50,0],"three_of_a_kind":[100,200,300,400,500,600],'
    b'"four_of_a_kind":[1000,1000,1000,1000,1000,1000],"five_of_a_kind":[2000,2000,2000,2000,2000,2000],'
    b'"six_of_a_kind":[3000,3000,3000,3000,3000,3000],"three_pairs":1500,"four_and_pair":0,'
    b'"two_triplets":2500,"full_house":[0,0,0,0,0,0],"straight":1500,"low_straight":0,"high_straight":0,'
    b'"no_score":0}}'
)


def test_a_later_option_enters_a_fingerprint_only_where_it_is_used():
    assert rules_fingerprint(DEFAULT_RULES) == FIRST_FINGERPRINT
    assert (
        rules_fingerprint(read_rules({"toxic": ["2222"]}))
        == FIRST_FINGERPRINT[:-1] + b',"toxic":[[2,2,2,2]]}'
    )


@pytest.mark.parametrize(
    ("typed", "version"),
    [
        ("five-dice", 1),
        ({"toxic": [], "pits": [], "barrel": None}, 1),
        ({"finish": "exact"}, 2),
        ({"ending": "last_licks"}, 2),
        ("cosmic-wimpout", 2),
        ({"scoring": {"custom": ["456 = 300"]}}, 3),
        ({"farkle_streak": {"penalty": "last_bank"}}, 3),
        ({"base": "dix-mille", "knock_back": False, "farkle_streak": None}, 3),
    ],
)
def test_rules_need_the_earliest_version_that_has_their_options(typed, version):
    assert rules_version(read_rules(typed)) == version


def test_rules_without_a_later_option_are_written_as_they_were_released():
    written = dump_rules(read_rules({"toxic": ["2222"]}))
    assert list(written)[-5:] == ["finish", "instant_win", "toxic", "full_farkle_penalty", "dice_set"]
    assert list(written["scoring"])[-1] == "no_score"


def test_an_option_that_is_turned_off_in_a_preset_stays_off_when_stored():
    off = {"pits": False, "barrel": False, "dump_truck": 0, "overtake_penalty": 0}
    rules = stored_rules(dump_rules(read_rules({"base": "thousand", **off})))
    assert (rules.pits, rules.barrel, rules.dump_truck, rules.overtake_penalty) == ((), None, None, 0)


@pytest.mark.parametrize(
    "typed", ["2000 to 3000", "2,000-3,000", "2 000 – 3 000", "[2000, 3000]", "2000,3000", "2,000 3,000"]
)
def test_a_pit_is_read_as_people_type_it(typed):
    assert read_rules({"pits": [typed]}) == read_rules({"pits": [[2000, 3000]]})


@pytest.mark.parametrize(
    "typed", ["4 5 6 = 1,300", "654=1300", "4-5-6: 1300", {"dice": "456", "points": "1300"}]
)
def test_a_custom_combination_is_read_as_people_type_it(typed):
    written = dump_rules(read_rules({"scoring": {"custom": [typed]}}))
    assert written["scoring"]["custom"] == [{"dice": [4, 5, 6], "points": 1300}]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"pits": [200, 300]}, "each in a list of its own"),
        ({"pits": [[300, 200]]}, "pits.0: must end above its start"),
        ({"pits": [[200, 300, 400]]}, "must be two scores"),
        ({"pits": ["2,000"]}, "must end above its start"),
        ({"pits": [[200, 400], [300, 500]]}, "overlap"),
        ({"barrel": True}, "off in the base rules"),
        ({"farkle_streak": {"penalty": "last"}}, "points or last_bank"),
        ({"scoring": {"custom": ["4 5 6 300"]}}, "as in 4 5 6 = 300"),
        ({"scoring": {"custom": [{"dice": [4, 7], "points": 300}]}}, "custom.0.dice: must be a whole number"),
        ({"scoring": {"custom": [{"dice": [4]}]}}, "custom.0.points"),
        ({"scoring": {"custom": ["45 = 50", "54 = 100"]}}, "as both 50 and 100"),
        ({"scoring": {"custom": ["45 = 50"] * 51}}, "list of 0 to 50"),
    ],
)
def test_a_malformed_option_is_refused_with_its_cause(typed, cause):
    with pytest.raises(BadValue, match=cause):
        read_rules(typed)


def test_what_the_form_shows_is_read_back_as_the_same_rules():
    changes = {"pits": [], "barrel": 900, "dump_truck": None, "farkle_streak": {"penalty": "last_bank"}}
    rules = read_rules({"base": "thousand", "scoring": {"custom": ["456 = 30", "23 = 5"]}, **changes})
    typed = changes_to_preset(rules)
    assert rules == read_rules(
        {
            "base": "thousand",
            "pits": typed["rules.pits"].splitlines(),
            "barrel": typed["rules.barrel"],
            "dump_truck": typed["rules.dump_truck"],
            "farkle_streak": {"penalty": typed["rules.farkle_streak.penalty"]},
            "scoring": {"custom": typed["rules.scoring.custom"].splitlines()},
        }
    )


def test_the_table_has_each_word_that_the_engine_has():
    for name, hint in get_type_hints(Rules).items():
        if get_origin(hint) is Literal:
            assert tuple(RULES.by_name[name].kind.choices) == get_args(hint)


def test_the_table_has_a_sentence_for_each_penalty():
    assert PENALTY_SENTENCES.keys() == set(get_args(PenaltyReason))


def test_replays_are_read_up_to_the_version_of_the_latest_option():
    assert max(setting.option.since for setting in RULES.settings(DEFAULT_RULES)) <= REPLAY_VERSION


def test_each_option_of_the_form_has_a_label_and_words():
    options = [
        option for section in FORM_SECTIONS.values() for option in section if option.kind is not SCORING
    ]
    for option in (*options, *SCORING.options):
        assert option.label, option.name
        assert option.clause or option.noun, option.name


def test_the_card_goes_from_banking_to_the_end_of_the_game():
    rules = read_rules({"finish": "exact", "toxic": ["2222"], "farkle_streak": True, "opening_bank": "must"})
    assert list(rule_sentences(rules))[4:] == [
        "Your first bank must be 500 or more, and cannot be put off.",
        "A run of 3 farkles costs 500.",
        "A throw with 2 2 2 2 is a farkle.",
        "The target must be hit exactly: dice that would pass it cannot be kept.",
        "Once someone has banked 10,000 in all, everyone else has one last turn. The highest score wins.",
    ]


def test_the_form_turns_a_penalty_on_to_show_a_change_to_it():
    assert changes_to_preset(read_rules({"base": "five-dice", "crosses": {"limit": 4}})) == {
        "rules.crosses": "true",
        "rules.crosses.limit": "4",
    }


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_each_kind_of_fault_has_words(kind):
    assert WHAT_HAPPENED[kind].startswith("the bot")
    assert mend(kind, None, 1).endswith(".")
