"""A rule set in a few lines, for someone about to play it."""

from collections.abc import Iterator

from farkle_arena.engine import FACES, SUN, Rules, score
from farkle_arena.engine.rules import ByFace
from farkle_arena.wire.option_kinds import CardRow, Option
from farkle_arena.wire.rule_options import RULES
from farkle_arena.wire.text import counted

from .prose import in_words

_COSMIC_ROWS = (
    CardRow((5,), "A 5", "5"),
    CardRow((10,), "A 10", "10"),
    CardRow((SUN,), "The sun", "5 or 10"),
    CardRow((4, 4, 4), "A flash: three alike", "10 × face"),
    CardRow((SUN, 4, 4), "The sun and a pair", "a flash"),
    CardRow((4,) * 5, "Five 2s, 4s or 5s", "100 × face"),
    CardRow((6,) * 5, "Five 6s", "the game"),
    CardRow((10,) * 5, "Five 10s", "you are out"),
)


def scoring_rows(rules: Rules) -> list[CardRow]:
    if rules.dice_set == "cosmic":
        return list(_COSMIC_ROWS)
    return [row for row in _standard_rows(rules) if len(row.example) <= rules.dice]


def _standard_rows(rules: Rules) -> Iterator[CardRow]:
    scoring = rules.scoring
    for face, points in zip(FACES, scoring.single, strict=True):
        if points:
            yield CardRow((face,), f"A {face}", f"{points:,}")
    sets = (scoring.three_of_a_kind, scoring.four_of_a_kind, scoring.five_of_a_kind, scoring.six_of_a_kind)
    for size, by_face in enumerate(sets[: rules.dice - 2], 3):
        yield from _alike(rules, size, by_face)
    for option in _options_in_use(rules):
        if option.card_rows:
            yield from option.card_rows(rules)


def _alike(rules: Rules, size: int, by_face: ByFace) -> Iterator[CardRow]:
    """One row for the faces that follow a pattern, and a row for each exception, with the engine's points."""
    word = in_words(size).capitalize()
    keeps = {face: score(rules, (face,) * size).keeps for face in FACES if by_face[face - 1]}
    worth = {face: found[0].points for face, found in keeps.items() if found}
    if len(worth) == len(FACES):
        flat = worth[2] == worth[6]
        usual = {face: worth[6] if flat else worth[6] // 6 * face for face in FACES}
        yield CardRow((4,) * size, f"{word} alike", f"{usual[1]:,}" + ("" if flat else " × face"))
        worth = {face: points for face, points in worth.items() if points != usual[face]}
    for face, points in worth.items():
        yield CardRow((face,) * size, f"{word} {face}s", f"{points:,}")


def rule_sentences(rules: Rules) -> Iterator[str]:
    yield from _turn_sentences(rules)
    for option in _options_in_use(rules):
        if option.card and (sentence := option.card(rules)):
            yield sentence


def _options_in_use(rules: Rules) -> list[Option]:
    in_use = [setting.option for setting in RULES.settings(rules) if setting.value]
    return sorted(in_use, key=lambda option: option.card_place)


def _turn_sentences(rules: Rules) -> Iterator[str]:
    """How a turn goes, which every card begins with."""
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


def farkle_word(rules: Rules) -> str:
    return "wimpout" if rules.dice_set == "cosmic" else "farkle"
