"""A throw's score as JSON."""

from collections import Counter
from functools import lru_cache
from typing import Annotated, TypedDict

from farkle_arena.engine import SUN, Dice, Keep, Rules, ScoredThrow, score

from .field_types import DiceLeft, Faces, Flash
from .values import dump_json


class CombinationJson(TypedDict):
    name: str
    dice: Faces
    points: int


class KeepJson(TypedDict):
    keep: Faces
    points: int
    dice_left: DiceLeft
    hot_dice: bool
    flash: Flash
    sun_die_left: Annotated[
        bool | None, "Whether the sun die is among `dice_left`. Null for cosmic dice without `sun_die`."
    ]


class ScoreJson(TypedDict):
    score: Annotated[int, "The points of the best keep."]
    farkle: bool
    hot_dice: Annotated[bool, "Whether any option keeps every die."]
    unused: Annotated[Faces, "The dice outside the best keep."]
    combinations: list[CombinationJson]
    options: Annotated[list[KeepJson], "Every legal keep: most points, then fewest dice, then lowest faces."]
    special: Annotated[str | None, "`instant_win` or `supernova`: a throw with no options that is no farkle."]


def dump_score(scored: ScoredThrow, sun_die_known: bool = True) -> ScoreJson:
    best = scored.keeps[0] if scored.keeps else None
    return {
        "score": best.points if best else 0,
        "farkle": scored.farkle,
        "hot_dice": any(keep.hot_dice for keep in scored.keeps),
        "unused": _unused(scored.dice, best),
        "combinations": [
            {"name": part.name, "dice": part.dice, "points": part.points}
            for part in (best.combinations if best else ())
        ],
        "options": [
            {
                "keep": keep.dice,
                "points": keep.points,
                "dice_left": keep.dice_left,
                "hot_dice": keep.hot_dice,
                "flash": keep.flash,
                "sun_die_left": keep.sun_die_left if sun_die_known else None,
            }
            for keep in scored.keeps
        ],
        "special": scored.special,
    }


def _unused(dice: Dice, best: Keep | None) -> Dice:
    """The best keep always has the sun, under another face."""
    left = Counter(dice) - Counter(best.dice if best else ())
    return tuple(sorted(face for face in left.elements() if face != SUN))


def checked_score(rules: Rules, dice: Dice, sun_die: int | None = None) -> ScoreJson:
    """The score of a throw from outside. Raises ImpossibleThrow, or IllegalMove for the number of dice."""
    rules.cubes.check_faces(dice)
    score(rules, dice)  # The number of dice is judged before what they show together.
    sun_die = rules.cubes.sun_die_of(dice, sun_die, None)
    return dump_score(score(rules, dice, sun_die), sun_die is not None or not rules.cubes.has_sun_die)


@lru_cache(maxsize=16_384)
def _sorted_score_json(rules: Rules, dice: Dice, sun_die: int | None) -> bytes:
    return dump_json(checked_score(rules, dice, sun_die))


def score_json(rules: Rules, dice: Dice, sun_die: int | None = None) -> bytes:
    """`checked_score`, serialised once for each distinct throw."""
    return _sorted_score_json(rules, tuple(sorted(dice)), sun_die)
