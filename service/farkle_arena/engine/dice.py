"""The dice sets: which faces there are, and how often each throw falls."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Literal, NamedTuple

from .errors import ImpossibleThrow

Dice = tuple[int, ...]
DiceSetName = Literal["standard", "cosmic"]

SIDES = 6  # Of every die, and each is as likely as the others. A draw is a side's number, from 1.
SUN = 0


class Throw(NamedTuple):
    """A distinct throw. Of the `SIDES ** len(dice)` ways in which its dice can fall, `ways` give it."""

    dice: Dice  # Sorted.
    sun_die: int | None  # The face on the sun die, which is among `dice`. None if that die was not thrown.
    ways: int


@dataclass(frozen=True, eq=False)
class DiceSet:
    """The face on each side of the plain dice, and of the one sun die if the set has it."""

    name: DiceSetName
    sides: Dice
    sun_sides: Dice
    faces_in_words: str

    def __reduce__(self) -> str:
        """Copying or unpickling gives the module's own constant, since caches know a set by identity."""
        return self.name.upper()

    @cached_property
    def faces(self) -> frozenset[int]:
        return frozenset(self.sides + self.sun_sides)

    @cached_property
    def has_sun_die(self) -> bool:
        return bool(self.sun_sides)

    def showing(self, draws: Sequence[int], with_sun_die: bool = False) -> Dice:
        """The faces that these draws turn up. The sun die, if it is thrown, takes the first."""
        faces = [self.sides[draw - 1] for draw in draws]
        if with_sun_die and faces:
            faces[0] = self.sun_sides[draws[0] - 1]
        return tuple(faces)

    def throws(self, count: int, with_sun_die: bool = False) -> tuple[Throw, ...]:
        """Every distinct throw of `count` dice, one of which may be the sun die."""
        return _throws(self, count, with_sun_die)

    def check_faces(self, dice: Dice) -> None:
        if not self.faces.issuperset(dice):
            stranger = next(face for face in dice if face not in self.faces)
            raise ImpossibleThrow("dice", f"must be {self.faces_in_words}, not {stranger}")

    def sun_die_of(self, dice: Dice, stated: int | None, thrown: bool | None) -> int | None:
        """The face on a throw's sun die: as `stated`, or the sun if that shows. Refuses what cannot be.

        `thrown` is whether the sun die was among the dice, or None if it may have been.
        """
        self.check_faces(dice)
        if stated is None and not self.sun_sides:
            return None
        for field, problem in self._flaws(dice, stated, thrown):
            raise ImpossibleThrow(field, problem)
        return SUN if SUN in dice else stated

    def _flaws(self, dice: Dice, stated: int | None, thrown: bool | None) -> Iterator[tuple[str, str]]:
        if not self.sun_sides:
            yield "sun_die", f"must be left out: {self.name} dice have no sun die"
        if dice.count(SUN) > 1:
            yield "dice", f"has {dice.count(SUN)} suns, and only one die has the sun"
        if len(dice) == COSMIC_DICE and not set(dice) & set(self.sun_sides):
            yield (
                "dice",
                f"has five {dice[0]}s, and the sun die has the sun where the others have a {dice[0]}",
            )
        if thrown is False and SUN in dice:
            yield "dice", "has the sun, but the sun die was set aside"
        if stated is None:
            if thrown and SUN not in dice:
                yield "sun_die", f"is required: say which of {list(dice)} is on the sun die"
        elif thrown is False:
            yield "sun_die", "must be left out, since the sun die is not thrown"
        elif stated not in self.sun_sides:
            yield "sun_die", f"must be one of the sun die's faces, {sorted(self.sun_sides)}, not {stated}"
        elif stated not in dice:
            yield "sun_die", f"is {stated}, which is not among the dice {list(dice)}"
        elif SUN in dice and stated != SUN:
            yield "sun_die", f"is {stated}, but the dice show the sun, which only the sun die has"


STANDARD = DiceSet("standard", (1, 2, 3, 4, 5, 6), (), "a whole number from 1 to 6")
COSMIC = DiceSet("cosmic", (10, 2, 3, 4, 5, 6), (10, 2, SUN, 4, 5, 6), "2, 3, 4, 5, 6, 10, or 0 for the sun")
COSMIC_DICE = 5
DICE_SETS = {dice_set.name: dice_set for dice_set in (STANDARD, COSMIC)}
FACES = STANDARD.sides


@cache
def _throws(dice_set: DiceSet, count: int, with_sun_die: bool) -> tuple[Throw, ...]:
    if with_sun_die:
        return tuple(
            Throw(tuple(sorted((face, *others.dice))), face, others.ways)
            for face in sorted(dice_set.sun_sides)
            for others in _throws(dice_set, count - 1, False)
        )
    return tuple(
        Throw(dice, None, factorial(count) // prod(map(factorial, Counter(dice).values())))
        for dice in combinations_with_replacement(sorted(dice_set.sides), count)
    )


def distinct_throws(count: int) -> Iterator[Dice]:
    """Every throw of `count` standard dice, ignoring order."""
    return (throw.dice for throw in STANDARD.throws(count))
