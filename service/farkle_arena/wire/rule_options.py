"""The table of rule options. Reading, limits, the spec, the form, the rules card and the words come from it.

To add an option, give it a field in `engine/rules.py` and an entry here, with `since` set to the next version
of the replay format. `option_kinds.Option` explains the columns.
"""

from collections.abc import Iterable

from farkle_arena.engine import FACES, MAX_DICE, MIN_DICE, Crosses, Dice, FarkleStreak, Pit, Rules, Scoring

from .list_kinds import CustomCombinations, Pits, SetsOfDice
from .option_kinds import (
    MAX_POINTS,
    CardRow,
    Flag,
    Floor,
    Group,
    Option,
    OptionalGroup,
    Place,
    Points,
    PointsByFace,
    PointsOrLastBank,
    PresetName,
    Whole,
    Word,
)
from .text import counted, faces


def _any_of(sets: Iterable[Dice]) -> str:
    return " or ".join(map(faces, sets))


def _cross_limit(crosses: Crosses) -> str:
    return counted(crosses.limit, "cross", "crosses")


def _streak_cost(streak: FarkleStreak | None) -> str:
    if streak is None:
        return "run of farkles costs nothing"
    cost = "the player's last bank" if streak.penalty == "last_bank" else f"{streak.penalty:,}"
    return f"run of {counted(streak.length, 'farkle')} costs {cost}"


def _spans(pits: Iterable[Pit]) -> str:
    return " and ".join(f"from {low:,} to {high:,}" for low, high in pits)


_PLAY = (
    Option(
        "target",
        Whole(1, MAX_POINTS),
        label="Target",
        clause=lambda rules: f"the target is {rules.target:,}",
    ),
    Option(
        "ending",
        Word(
            final_round="A last turn for the others",
            first_to_target="First to the target",
            equal_turns="Equal turns for all",
            last_licks="Last licks",
        ),
        label="Ending",
        later_words={"equal_turns": 2, "last_licks": 2},
        clause=lambda rules: {
            "final_round": "there is a final round",
            "first_to_target": "the first to the target wins",
            "equal_turns": "the round is finished once the target is banked",
            "last_licks": "the game ends in last licks",
        }[rules.ending],
        card=lambda rules: {
            "final_round": "Once someone has banked {}, everyone else has one last turn. "
            "The highest score wins.",
            "first_to_target": "The first to bank {} wins.",
            "equal_turns": "Once someone has banked {}, the round is finished. The highest score wins.",
            "last_licks": "Once someone has banked {}, each must top the leader or is out. "
            "The last one in wins.",
        }[rules.ending].format(f"{rules.target:,} in all"),
        card_place=3,
    ),
    Option(
        "finish",
        Word(reach="Reach the target", exact="Hit it exactly"),
        label="Finish",
        about="`exact` forbids a keep that would pass the target.",
        since=2,
        clause=lambda rules: {
            "reach": "the target may be passed",
            "exact": "the target must be hit exactly",
        }[rules.finish],
        card=lambda rules: {
            "reach": "",
            "exact": "The target must be hit exactly: dice that would pass it cannot be kept.",
        }[rules.finish],
        card_place=2,
    ),
    Option(
        "dice",
        Whole(MIN_DICE, MAX_DICE),
        label="Dice",
        hint=f"{MIN_DICE} to {MAX_DICE}.",
        clause=lambda rules: f"with {rules.dice} dice",
    ),
    Option(
        "opening",
        Points(),
        label="Opening",
        hint="The points that a first bank needs.",
        about="Points that a player's first bank needs.",
        clause=lambda rules: f"the opening is {rules.opening:,}" if rules.opening else "there is no opening",
        card=lambda rules: (
            f"Your first bank must be {rules.opening:,} or more"
            + (", and cannot be put off." if rules.opening_bank == "must" else ".")
        ),
    ),
    Option(
        "opening_bank",
        Word(may="May bank", must="Must bank"),
        label="On reaching the opening",
        about="Whether a keep that reaches `opening` has to be banked.",
        clause=lambda rules: {
            "may": "a first bank may be put off",
            "must": "a first bank cannot be put off",
        }[rules.opening_bank],
    ),
    Option(
        "min_bank",
        Points(),
        label="Smallest bank",
        hint="The points that every bank needs.",
        about="Points that every bank needs.",
        clause=lambda rules: (
            f"a bank needs {rules.min_bank:,}" if rules.min_bank else "a bank has no minimum"
        ),
        card=lambda rules: f"Every bank must be {rules.min_bank:,} or more.",
    ),
    Option(
        "keep",
        Word(any="Any that score", best="Only the best keep"),
        label="Dice to keep",
        about="`best` allows only the highest-scoring keep.",
        clause=lambda rules: {
            "any": "any keep is allowed",
            "best": "only the highest keep is allowed",
        }[rules.keep],
    ),
    Option(
        "hot_dice",
        Word(may_roll="May bank", must_roll="Must throw on"),
        label="After hot dice",
        about="`must_roll` forbids a bank on a throw that could be kept whole.",
        clause=lambda rules: {
            "may_roll": "hot dice may be banked",
            "must_roll": "hot dice must be thrown on",
        }[rules.hot_dice],
    ),
    Option(
        "after_set",
        Word(may_roll="May bank", must_roll="Must throw on"),
        label="After three or more alike",
        about="`must_roll` forbids a bank of a keep that has three or more dice alike.",
        since=3,
        clause=lambda rules: {
            "may_roll": "three or more alike may be banked",
            "must_roll": "a player who keeps three or more alike must throw on",
        }[rules.after_set],
        card=lambda rules: {
            "may_roll": "",
            "must_roll": "If you keep three or more alike, you must throw on.",
        }[rules.after_set],
    ),
    Option(
        "piggyback",
        Flag(),
        label="Piggyback",
        hint="Take over the points and dice of the bank before.",
        clause=lambda rules: (
            "a player may start from the last player's bank"
            if rules.piggyback
            else "nobody may start from the last player's bank"
        ),
        card=lambda rules: (
            "After your first bank, you may start from the last player's bank, with the dice they left."
        ),
    ),
    Option(
        "pits",
        Pits(),
        label="Pits",
        hint="A pit to a line, such as 200 to 300. A player in a pit may bank only to get out of it.",
        about="Pairs of scores. A player on the first or more, and below the second, may bank only to reach "
        "the second.",
        since=3,
        clause=lambda rules: f"the pits are {_spans(rules.pits)}" if rules.pits else "there are no pits",
        card=lambda rules: (
            f"The pits are {_spans(rules.pits)}. While your score is in a pit, a bank must reach its end."
        ),
    ),
    Option(
        "barrel",
        Place(),
        label="Barrel",
        hint="A score such as 880. Banks stop there, and the next must reach the target. 0 is no barrel.",
        about="A bank that would leave a score from here to just under the target leaves exactly this. "
        "From there, only a bank that reaches the target is legal.",
        since=3,
        clause=lambda rules: f"the barrel is at {rules.barrel:,}" if rules.barrel else "there is no barrel",
        card=lambda rules: (
            f"Short of {rules.target:,}, your score stops at {rules.barrel:,}, the barrel. "
            f"From there, a bank must reach {rules.target:,}."
        ),
        penalty=("barrel", "That puts {player} on the barrel, where the score stops at {score}."),
    ),
    Option(
        "instant_win",
        SetsOfDice(),
        label="Instant wins",
        hint="A set of dice to a line, such as 1 1 1 1 1 1. A throw that contains one wins at once.",
        about="Sets of dice. A throw that contains one wins at once.",
        since=2,
        clause=lambda rules: (
            f"a throw with {_any_of(rules.instant_win)} wins at once"
            if rules.instant_win
            else "no set wins at once"
        ),
        card=lambda rules: f"A throw with {_any_of(rules.instant_win)} wins at once.",
        card_place=1,
    ),
    Option(
        "toxic",
        SetsOfDice(),
        label="Toxic sets",
        hint="A set of dice to a line, such as 2 2 2 2. A throw that contains one is a farkle.",
        about="Sets of dice. A throw that contains one is a farkle.",
        since=2,
        clause=lambda rules: (
            f"a throw with {_any_of(rules.toxic)} is a farkle" if rules.toxic else "no set is toxic"
        ),
        card=lambda rules: f"A throw with {_any_of(rules.toxic)} is a farkle.",
        card_place=1,
    ),
)

_PENALTIES = (
    Option(
        "crosses",
        OptionalGroup(
            Crosses,
            [
                Option("turn_points", Whole(0, MAX_POINTS), label="Bank that gives a cross"),
                Option("limit", Whole(1, 100), label="Crosses that bring a penalty"),
                Option("penalty", Whole(0, MAX_POINTS), label="Penalty for crosses"),
            ],
        ),
        label="Crosses",
        hint="A large bank may give a rival a cross.",
        clause=lambda rules: (
            f"a bank of {crosses.turn_points:,} may give a cross, "
            f"at a cost of {crosses.penalty:,} for {_cross_limit(crosses)}"
            if (crosses := rules.crosses)
            else "without crosses"
        ),
        card=lambda rules: (
            f"Bank {crosses.turn_points:,} in one turn, and you may give another player a cross. "
            f"At {_cross_limit(crosses)} they lose {crosses.penalty:,}."
            if (crosses := rules.crosses)
            else ""
        ),
        penalty=("crosses", "The crosses cost {player} {lost}."),
    ),
    Option(
        "farkle_streak",
        OptionalGroup(
            FarkleStreak,
            [
                Option("length", Whole(1, 100), label="Farkles in a run"),
                Option(
                    "penalty",
                    PointsOrLastBank(),
                    label="Penalty for a run",
                    hint="Points, or “last bank”.",
                    about="Points, or `last_bank` to undo the player's last bank.",
                    later_words={"last_bank": 3},
                ),
            ],
        ),
        label="A run of farkles costs",
        clause=lambda rules: f"a {_streak_cost(rules.farkle_streak)}",
        card=lambda rules: f"A {_streak_cost(rules.farkle_streak)}.",
        penalty=("farkle_streak", "The run of farkles costs {player} {lost}."),
    ),
    Option(
        "full_farkle_penalty",
        Points(),
        label="Penalty for a farkle with all the dice",
        about="Banked points lost for a farkle with all the dice.",
        since=2,
        clause=lambda rules: (
            f"a farkle with all the dice costs {rules.full_farkle_penalty:,}"
            if rules.full_farkle_penalty
            else "a farkle with all the dice costs no more than another"
        ),
        card=lambda rules: f"A farkle with all the dice costs {rules.full_farkle_penalty:,}.",
        penalty=("full_farkle", "A farkle with all the dice costs {player} {lost}."),
    ),
    Option(
        "dump_truck",
        Place(),
        label="Dump truck",
        hint="A score such as 555. Landing exactly there resets a score to 0. 0 is no dump truck.",
        about="A score that lands exactly here, by a bank or a penalty, becomes 0.",
        since=3,
        clause=lambda rules: (
            f"a score of exactly {rules.dump_truck:,} becomes 0"
            if rules.dump_truck
            else "there is no dump truck"
        ),
        card=lambda rules: (
            f"If your score lands on exactly {rules.dump_truck:,}, the dump truck resets it to 0."
        ),
        penalty=("dump_truck", "Landing on the dump truck costs {player} {lost}."),
    ),
    Option(
        "overtake_penalty",
        Points(),
        label="Penalty for being overtaken",
        about="Points lost by each rival who was ahead before a bank and is behind after it.",
        since=3,
        clause=lambda rules: (
            f"being overtaken costs {rules.overtake_penalty:,}"
            if rules.overtake_penalty
            else "being overtaken costs nothing"
        ),
        card=lambda rules: f"Each player whom your bank overtakes loses {rules.overtake_penalty:,}.",
        penalty=("overtaken", "Being overtaken costs {player} {lost}."),
    ),
    Option(
        "knock_back",
        Flag(),
        label="Knock-back",
        hint="Landing exactly on a rival's score undoes their last bank.",
        about="Whether a bank that lands exactly on a rival's score undoes that rival's last bank.",
        since=3,
        clause=lambda rules: (
            "landing on a rival's score undoes their last bank"
            if rules.knock_back
            else "nobody is knocked back"
        ),
        card=lambda rules: (
            "If your bank lands exactly on another player's score, they lose their last bank. "
            "So does any player on whose score they then land."
        ),
        penalty=("knocked_back", "Being knocked back from an equal score costs {player} {lost}."),
    ),
    Option(
        "floor",
        Floor(),
        label="Scores stop at 0",
        about="The lowest score that a penalty can leave.",
        clause=lambda rules: (
            "a score may go below 0" if rules.floor is None else f"no score goes below {rules.floor:,}"
        ),
    ),
)


def _combination(name: str, label: str, noun: str, on_card: str, example: Dice, place: int = 0) -> Option:
    """A combination that is worth the same whatever its faces."""
    return Option(
        name,
        Points(),
        label=label,
        noun=noun,
        card_rows=lambda rules: [CardRow(example, on_card, f"{getattr(rules.scoring, name):,}")],
        card_place=place,
    )


def _full_house_rows(rules: Rules) -> list[CardRow]:
    by_face = rules.scoring.full_house
    worths = dict.fromkeys(f"{points:,}" for points in by_face)
    return [CardRow((4, 4, 4, 2, 2), "A full house", " / ".join(worths))] if any(by_face) else []


# The card's rows for singles and for dice alike are worked out together, in `words/rules_card.py`.
_COMBINATIONS = (
    Option("single", PointsByFace(), label="Single", noun="a single"),
    Option("three_of_a_kind", PointsByFace(), label="Three of a kind", noun="three of a kind"),
    Option("four_of_a_kind", PointsByFace(), label="Four of a kind", noun="four of a kind"),
    Option("five_of_a_kind", PointsByFace(), label="Five of a kind", noun="five of a kind"),
    Option("six_of_a_kind", PointsByFace(), label="Six of a kind", noun="six of a kind"),
    Option(
        "full_house",
        PointsByFace(),
        label="Full house",
        noun="a full house",
        card_rows=_full_house_rows,
    ),
    _combination("three_pairs", "Three pairs", "three pairs", "Three pairs", (2, 2, 3, 3, 6, 6)),
    _combination(
        "four_and_pair",
        "Four of a kind and a pair",
        "four with a pair",
        "Four and a pair",
        (4, 4, 4, 4, 2, 2),
    ),
    _combination("two_triplets", "Two triplets", "two triplets", "Two triples", (2, 2, 2, 4, 4, 4)),
    _combination("straight", "Straight, 1 to 6", "a straight", "A straight", FACES, place=1),
    _combination("low_straight", "Straight, 1 to 5", "a low straight", "A low straight", FACES[:5]),
    _combination("high_straight", "Straight, 2 to 6", "a high straight", "A high straight", FACES[1:]),
    Option(
        "no_score",
        Points(),
        label="A full throw with nothing else",
        noun="a full throw with nothing else",
        card_rows=lambda rules: [
            CardRow(
                (2, 2, 3, 4, 6, 6)[: rules.dice], "All the dice, and no score", f"{rules.scoring.no_score:,}"
            )
        ],
        card_place=2,
    ),
    Option(
        "custom",
        CustomCombinations(),
        label="Combinations of your own",
        hint="One to a line, such as 4 5 6 = 300.",
        about="Combinations of your own. They split and add like any other.",
        since=3,
        clause=lambda rules: "; ".join(
            f"{faces(one.dice)} scores {one.points:,}" for one in rules.scoring.custom
        ),
        card_rows=lambda rules: [
            CardRow(one.dice, faces(one.dice), f"{one.points:,}") for one in rules.scoring.custom
        ],
        card_place=1,
    ),
)
SCORING = Group(Scoring, _COMBINATIONS)

FORM_SECTIONS = {
    "Play": _PLAY,
    "Penalties": _PENALTIES,
    "Scoring, where 0 is no combination": (
        Option("scoring", SCORING, about="0 means that it is not a combination."),
    ),
}
# The form has no field for these, since choosing the preset sets them.
_SET_BY_PRESET = (
    Option("base", PresetName(), about="The preset that these rules start from."),
    Option(
        "dice_set",
        Word(standard="Standard", cosmic="Cosmic"),
        about="`cosmic` brings its own scoring, and lets only `target`, `opening` and `ending` change.",
        since=2,
        clause=lambda rules: f"the dice are {rules.dice_set}",
    ),
)
RULES = Group(Rules, [*_SET_BY_PRESET, *(option for section in FORM_SECTIONS.values() for option in section)])
PENALTY_SENTENCES = dict(option.penalty for option in RULES.options if option.penalty)
