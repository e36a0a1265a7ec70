"""A rule set in a few lines, for someone about to play it."""

from collections.abc import Iterator
from typing import NamedTuple

from farkle_arena.engine import FACES, SUN, Dice, Rules, score
from farkle_arena.engine.rules import ByFace
from farkle_arena.wire.words import counted, faces, in_words


class Row(NamedTuple):
    example: Dice
    name: str
    worth: str


_COSMIC_ROWS = (
    Row((5,), "A 5", "5"),
    Row((10,), "A 10", "10"),
    Row((SUN,), "The sun", "5 or 10"),
    Row((4, 4, 4), "A flash: three alike", "10 × face"),
    Row((SUN, 4, 4), "The sun and a pair", "a flash"),
    Row((4,) * 5, "Five 2s, 4s or 5s", "100 × face"),
    Row((6,) * 5, "Five 6s", "the game"),
    Row((10,) * 5, "Five 10s", "you are out"),
)
_ENDINGS = {
    "final_round": "Once someone has banked {}, everyone else has one last turn. The highest score wins.",
    "first_to_target": "The first to bank {} wins.",
    "equal_turns": "Once someone has banked {}, the round is finished. The highest score wins.",
    "last_licks": "Once someone has banked {}, each must top the leader or is out. The last one in wins.",
}


def scoring_rows(rules: Rules) -> list[Row]:
    if rules.dice_set == "cosmic":
        return list(_COSMIC_ROWS)
    return [row for row in _standard_rows(rules) if len(row.example) <= rules.dice]


def _standard_rows(rules: Rules) -> Iterator[Row]:
    scoring = rules.scoring
    for face, points in zip(FACES, scoring.single, strict=True):
        if points:
            yield Row((face,), f"A {face}", f"{points:,}")
    sets = (scoring.three_of_a_kind, scoring.four_of_a_kind, scoring.five_of_a_kind, scoring.six_of_a_kind)
    for size, by_face in enumerate(sets[: rules.dice - 2], 3):
        yield from _alike(rules, size, by_face)
    if any(scoring.full_house):
        worths = dict.fromkeys(f"{points:,}" for points in scoring.full_house)
        yield Row((4, 4, 4, 2, 2), "A full house", " / ".join(worths))
    for example, name, points in (
        ((2, 2, 3, 3, 6, 6), "Three pairs", scoring.three_pairs),
        ((4, 4, 4, 4, 2, 2), "Four and a pair", scoring.four_and_pair),
        ((2, 2, 2, 4, 4, 4), "Two triples", scoring.two_triplets),
        (FACES[:5], "A low straight", scoring.low_straight),
        (FACES[1:], "A high straight", scoring.high_straight),
        (FACES, "A straight", scoring.straight),
        ((2, 2, 3, 4, 6, 6)[: rules.dice], "All the dice, and no score", scoring.no_score),
    ):
        if points:
            yield Row(example, name, f"{points:,}")


def _alike(rules: Rules, size: int, by_face: ByFace) -> Iterator[Row]:
    """One row for the faces that follow a pattern, and one for each other. Each has what the engine gives."""
    word = in_words(size).capitalize()
    keeps = {face: score(rules, (face,) * size).keeps for face in FACES if by_face[face - 1]}
    worth = {face: found[0].points for face, found in keeps.items() if found}
    if len(worth) == len(FACES):
        flat = worth[2] == worth[6]
        usual = {face: worth[6] if flat else worth[6] // 6 * face for face in FACES}
        yield Row((4,) * size, f"{word} alike", f"{usual[1]:,}" + ("" if flat else " × face"))
        worth = {face: points for face, points in worth.items() if points != usual[face]}
    for face, points in worth.items():
        yield Row((face,) * size, f"{word} {face}s", f"{points:,}")


def rule_sentences(rules: Rules) -> Iterator[str]:
    cosmic = rules.dice_set == "cosmic"
    keep = "Keep every die that scores" if cosmic or rules.keep == "best" else "Keep some dice that score"
    yield f"Throw {counted(rules.dice, 'die', 'dice')}. {keep}, then bank the points or throw the rest."
    yield "A combination must come in one throw. Dice kept from an earlier throw do not add to it."
    if cosmic:
        yield (
            "The black die is the sun die, which has a wild sun in place of its 3. Beside a pair, the sun "
            "makes a flash, which you must keep. Otherwise it scores 5 or 10, as you choose, and you may "
            "leave it if another die scores."
        )
    yield f"A throw with nothing to keep is a {farkle_word(rules)}, and loses the turn's points."
    hot = "must be thrown on" if rules.hot_dice == "must_roll" else "may be banked or thrown on"
    yield f"When every die has scored, they all come back: hot dice {hot}."
    if cosmic:
        yield "After a flash you must throw on, and any throw that shows its face is void and made again."
    if rules.opening:
        must = ", and cannot be put off" if rules.opening_bank == "must" else ""
        yield f"Your first bank must be {rules.opening:,} or more{must}."
    if rules.min_bank:
        yield f"Every bank must be {rules.min_bank:,} or more."
    if rules.piggyback:
        yield "After your first bank, you may start from the last player's bank, with the dice they left."
    if crosses := rules.crosses:
        cost = f"At {counted(crosses.limit, 'cross', 'crosses')} they lose {crosses.penalty:,}."
        yield f"Bank {crosses.turn_points:,} in one turn, and you may give another player a cross. {cost}"
    if streak := rules.farkle_streak:
        yield f"A run of {counted(streak.length, 'farkle')} costs {streak.penalty:,}."
    if rules.full_farkle_penalty:
        yield f"A farkle with all the dice costs {rules.full_farkle_penalty:,}."
    for sets, effect in ((rules.instant_win, "wins at once"), (rules.toxic, "is a farkle")):
        if sets:
            yield f"A throw with {' or '.join(map(faces, sets))} {effect}."
    if rules.finish == "exact":
        yield "The target must be hit exactly: dice that would pass it cannot be kept."
    yield _ENDINGS[rules.ending].format(f"{rules.target:,} in all")


def farkle_word(rules: Rules) -> str:
    return "wimpout" if rules.dice_set == "cosmic" else "farkle"


FILTERS = {word.__name__: word for word in (scoring_rows, rule_sentences, farkle_word)}
