"""The named rule sets. A released preset never changes."""

from dataclasses import replace
from typing import Any, NamedTuple

from .dice import COSMIC_DICE
from .rules import ByFace, Crosses, FarkleStreak, Rules, Scoring, every_face


class Preset(NamedTuple):
    rules: Rules
    description: str


_NOTHING = every_face(0)
_TRIPLES = (1000, 200, 300, 400, 500, 600)
_BASIC = Scoring(
    three_of_a_kind=_TRIPLES,
    four_of_a_kind=_NOTHING,
    five_of_a_kind=_NOTHING,
    six_of_a_kind=_NOTHING,
    three_pairs=0,
    two_triplets=0,
    straight=0,
)


def _times(triples: ByFace, factor: int) -> ByFace:
    return tuple(points * factor for points in triples)


def _growing(four: int, five: int, six: int) -> Scoring:
    """Basic scoring where larger sets are worth multiples of the triple."""
    return replace(
        _BASIC,
        four_of_a_kind=_times(_TRIPLES, four),
        five_of_a_kind=_times(_TRIPLES, five),
        six_of_a_kind=_times(_TRIPLES, six),
    )


_ADDING = _growing(2, 3, 4)
_DOUBLING = _growing(2, 4, 8)
_SMALL_TRIPLES = (100, 20, 30, 40, 50, 60)
_SMALL_NUMBERS = replace(
    _BASIC,
    single=(10, 0, 0, 0, 5, 0),
    three_of_a_kind=_SMALL_TRIPLES,
    four_of_a_kind=_times(_SMALL_TRIPLES, 2),
    five_of_a_kind=_times(_SMALL_TRIPLES, 10),
)


def _preset(name: str, description: str, scoring: Scoring, opening: int = 0, **play: Any) -> Preset:
    return Preset(Rules(base=name, scoring=scoring, opening=opening, **play), description)


_ALL = (
    _preset(
        "farkle",
        "Six dice and every common combination. Open with 500; reaching 10,000 starts a final round.",
        Scoring(),
        opening=500,
    ),
    _preset(
        "five-dice",
        "Five dice. Open with 600, throw on after hot dice, piggyback, give crosses; first to 10,000.",
        _BASIC,
        dice=5,
        opening=600,
        opening_bank="must",
        hot_dice="must_roll",
        ending="first_to_target",
        piggyback=True,
        crosses=Crosses(),
    ),
    _preset("basic", "Ones, fives and triples alone; first to 10,000.", _BASIC, ending="first_to_target"),
    _preset(
        "playmonster",
        "As farkle, and four of a kind with a pair scores 1500.",
        Scoring(four_and_pair=1500),
        opening=500,
    ),
    _preset(
        "greed",
        "Five dice and basic scoring. Open with 300; play to 3000.",
        _BASIC,
        dice=5,
        opening=300,
        target=3000,
    ),
    _preset(
        "zilch",
        "Doubling sets, and six dice always score. Bank 300 or more; a third farkle running costs 500.",
        replace(_DOUBLING, straight=1500, three_pairs=1500, four_and_pair=1500, no_score=500),
        min_bank=300,
        farkle_streak=FarkleStreak(),
        floor=None,
    ),
    _preset(
        "zonk",
        "Adding sets, a straight 1000, three pairs 750. Open with 500.",
        replace(_ADDING, straight=1000, three_pairs=750),
        opening=500,
    ),
    _preset(
        "squelch",
        "A straight 1500 and any three pairs 750; play to 5000.",
        replace(_BASIC, straight=1500, three_pairs=750, four_and_pair=750, six_of_a_kind=every_face(750)),
        target=5000,
    ),
    _preset(
        "hot-dice",
        "Doubling sets and a straight 2000. Bank 350 or more, and throw on after hot dice.",
        replace(_DOUBLING, straight=2000),
        min_bank=350,
        hot_dice="must_roll",
    ),
    _preset(
        "dice-10000",
        "Doubling sets, a straight 1500, three pairs 750. Open with 1000; piggyback.",
        replace(_DOUBLING, straight=1500, three_pairs=750),
        opening=1000,
        piggyback=True,
    ),
    _preset(
        "dice-5000",
        "Basic scoring and a straight 1500; play to 5000.",
        replace(_BASIC, straight=1500),
        target=5000,
    ),
    _preset(
        "dice-1000",
        "Five dice and small numbers: a 1 is 10 and a 5 is 5. First to 1000, with no pits or barrel.",
        _SMALL_NUMBERS,
        dice=5,
        target=1000,
        ending="first_to_target",
    ),
    _preset(
        "kingdom-come",
        "Doubling sets and short straights, with fair dice; first to 4000.",
        replace(_DOUBLING, low_straight=500, high_straight=750, straight=1500),
        target=4000,
        ending="first_to_target",
    ),
    _preset(
        "thousand",
        "Five dice and small numbers, with pits, the barrel, the dump truck and overtaking; first to 1000.",
        replace(_SMALL_NUMBERS, low_straight=150, high_straight=250),
        dice=5,
        opening=50,
        target=1000,
        keep="best",
        hot_dice="must_roll",
        ending="first_to_target",
        farkle_streak=FarkleStreak(3, 100),
        pits=((200, 300), (600, 700)),
        barrel=880,
        dump_truck=555,
        overtake_penalty=50,
    ),
    _preset(
        "dix-mille",
        "Doubling sets. Open with 500; being equalled, or a third farkle running, undoes your last bank.",
        _DOUBLING,
        opening=500,
        farkle_streak=FarkleStreak(3, "last_bank"),
        knock_back=True,
    ),
)

COSMIC_WIMPOUT = _preset(
    "cosmic-wimpout",
    "Five special dice, one with a wild sun. Open with 35, clear every flash; 500 starts last licks.",
    replace(_BASIC, single=_NOTHING, three_of_a_kind=_NOTHING),
    dice=COSMIC_DICE,
    opening=35,
    target=500,
    hot_dice="must_roll",
    ending="last_licks",
    dice_set="cosmic",
)

PRESETS = {preset.rules.base: preset for preset in (*_ALL, COSMIC_WIMPOUT)}
DEFAULT_RULES = PRESETS["farkle"].rules


def is_preset(rules: Rules) -> bool:
    """Whether the rules are their base, unchanged."""
    return rules == PRESETS[rules.base].rules
