"""What scoring a throw gives, whatever the dice."""

from typing import Literal, NamedTuple

from .dice import Dice

Special = Literal["instant_win", "supernova"]


class Combination(NamedTuple):
    name: str
    dice: Dice
    points: int


Split = tuple[Combination, ...]


class Keep(NamedTuple):
    """A legal keep with its best split. `dice_left` is what the next throw would use."""

    dice: Dice
    points: int
    dice_left: int
    hot_dice: bool
    combinations: Split
    must_roll: bool = False  # The rules forbid a bank of this keep, whatever the turn has.
    flash: int | None = None  # The face that the next throw must clear.
    sun_die_left: bool = False  # Whether the next throw would use the sun die.


class ScoredThrow(NamedTuple):
    """The legal keeps of a throw, in keep order; none for a farkle, or for a `special` throw."""

    dice: Dice
    keeps: tuple[Keep, ...]
    must_roll: bool  # The rules forbid a bank on this throw, whichever dice are kept.
    special: Special | None = None

    @property
    def farkle(self) -> bool:
        return not self.keeps and self.special is None


def points_of(split: Split) -> int:
    return sum(combination.points for combination in split)


def in_split_order(split: Split) -> Split:
    return tuple(sorted(split, key=lambda part: (-part.points, part.dice)))


def in_keep_order(keeps: list[Keep]) -> tuple[Keep, ...]:
    """Most points, then fewest dice, then lowest faces."""
    return tuple(sorted(keeps, key=lambda keep: (-keep.points, len(keep.dice), keep.dice)))
