"""The table of rule options is complete, and a later option leaves what was stored as it was."""

from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from farkle_arena.engine import DEFAULT_RULES, Rules
from farkle_arena.game.game import FAULT_KINDS
from farkle_arena.http.web.yours.house_rules import changes_to_preset
from farkle_arena.wire import read_rules
from farkle_arena.wire.rule_options import FORM_SECTIONS, RULES, SCORING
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
    [("five-dice", 1), ({"toxic": []}, 1), ({"finish": "exact"}, 2), ("cosmic-wimpout", 2)],
)
def test_rules_need_the_earliest_version_that_has_their_options(typed, version):
    assert rules_version(read_rules(typed)) == version


def test_the_table_has_each_word_that_the_engine_has():
    for name, hint in get_type_hints(Rules).items():
        if get_origin(hint) is Literal:
            assert tuple(RULES.by_name[name].kind.choices) == get_args(hint)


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
