"""A rule set is data. The defaults here are the game `farkle`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .dice import DICE_SETS, FACES, Dice, DiceSet, DiceSetName

MIN_DICE, MAX_DICE = 2, 6
MIN_PLAYERS, MAX_PLAYERS = 2, 20

Ending = Literal["final_round", "first_to_target", "equal_turns", "last_licks"]
ByFace = tuple[int, ...]  # Points for faces 1 to 6.
Pit = tuple[int, int]  # The lowest score that is in it, and the score that gets a player out.


def every_face(points: int) -> ByFace:
    return (points,) * len(FACES)


@dataclass(frozen=True)
class CustomCombination:
    dice: Dice  # Sorted.
    points: int


@dataclass(frozen=True)
class Scoring:
    """What each combination is worth; 0 means that it is not one."""

    single: ByFace = (100, 0, 0, 0, 50, 0)
    three_of_a_kind: ByFace = (100, 200, 300, 400, 500, 600)
    four_of_a_kind: ByFace = (1000,) * 6
    five_of_a_kind: ByFace = (2000,) * 6
    six_of_a_kind: ByFace = (3000,) * 6
    three_pairs: int = 1500
    four_and_pair: int = 0
    two_triplets: int = 2500
    full_house: ByFace = (0,) * 6
    straight: int = 1500
    low_straight: int = 0
    high_straight: int = 0
    no_score: int = 0
    custom: tuple[CustomCombination, ...] = ()


@dataclass(frozen=True)
class Crosses:
    """A bank of `turn_points` may give a cross; `limit` crosses cost `penalty`."""

    turn_points: int = 1000
    limit: int = 3
    penalty: int = 1000


@dataclass(frozen=True)
class FarkleStreak:
    """`length` farkles running cost `penalty`: a number of points, or the player's last bank."""

    length: int = 3
    penalty: int | Literal["last_bank"] = 500


@dataclass(frozen=True)
class Rules:
    """Every option of the game. `base` names the preset they came from and has no effect on play."""

    base: str = "farkle"
    dice: int = 6
    target: int = 10_000
    opening: int = 500
    opening_bank: Literal["may", "must"] = "may"
    min_bank: int = 0
    keep: Literal["any", "best"] = "any"
    hot_dice: Literal["may_roll", "must_roll"] = "may_roll"
    ending: Ending = "final_round"
    piggyback: bool = False
    crosses: Crosses | None = None
    farkle_streak: FarkleStreak | None = None
    floor: int | None = 0
    scoring: Scoring = Scoring()
    finish: Literal["reach", "exact"] = "reach"
    instant_win: tuple[Dice, ...] = ()  # Each set is sorted, here and in `toxic`.
    toxic: tuple[Dice, ...] = ()
    full_farkle_penalty: int = 0
    dice_set: DiceSetName = "standard"
    after_set: Literal["may_roll", "must_roll"] = "may_roll"
    pits: tuple[Pit, ...] = ()  # In order, and none overlaps another.
    barrel: int | None = None
    dump_truck: int | None = None
    overtake_penalty: int = 0
    knock_back: bool = False

    @property
    def has_penalties(self) -> bool:
        """Whether a banked score can fall."""
        return self.harms_rivals or bool(self.farkle_streak or self.full_farkle_penalty or self.dump_truck)

    @property
    def harms_rivals(self) -> bool:
        """Whether one player's turn can lower another's score."""
        return bool(self.crosses or self.overtake_penalty or self.knock_back)

    @cached_property
    def settles_banks(self) -> bool:
        """Whether a bank can do more to the scores than add its points."""
        return bool(self.barrel or self.dump_truck or self.overtake_penalty or self.knock_back)

    @cached_property
    def undoes_banks(self) -> bool:
        """Whether a bank can be undone, so that players need `earlier_scores`."""
        streak = self.farkle_streak
        return self.knock_back or (streak is not None and streak.penalty == "last_bank")

    @property
    def has_instant_wins(self) -> bool:
        return bool(self.instant_win) or self.dice_set == "cosmic"

    @cached_property
    def cubes(self) -> DiceSet:
        """The dice that `dice_set` names."""
        return DICE_SETS[self.dice_set]

    @cached_property
    def safe_faces(self) -> frozenset[int]:
        """The faces that guarantee a legal keep. Most throws show one, and cannot be a farkle."""
        if self.finish == "exact" or self.instant_win or self.toxic:
            return frozenset()
        return frozenset(face for face, points in zip(FACES, self.scoring.single, strict=True) if points)

    @cached_property
    def _key(self) -> str:
        """Every option as text. Each throw looks the rules up in a cache, and text is quick to hash."""
        return repr(self)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return self._key == other._key if isinstance(other, Rules) else NotImplemented
