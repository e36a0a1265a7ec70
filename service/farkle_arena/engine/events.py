"""What happens in the course of a move. Each event is a plain dict, and `player` is a seat."""

from typing import Literal, TypedDict

from .dice import Dice

PenaltyReason = Literal[
    "crosses", "farkle_streak", "full_farkle", "barrel", "dump_truck", "overtaken", "knocked_back"
]
EliminationReason = Literal["supernova", "last_licks"]


class Rolled(TypedDict):
    type: Literal["rolled"]
    player: int
    dice: Dice
    sun_die: int | None


class Voided(TypedDict):
    type: Literal["voided"]
    player: int
    flash: int


class Kept(TypedDict):
    type: Literal["kept"]
    player: int
    dice: Dice
    points: int


class HotDice(TypedDict):
    type: Literal["hot_dice"]
    player: int


class Farkled(TypedDict):
    type: Literal["farkled"]
    player: int
    points: int  # The turn's, which are lost.


class Banked(TypedDict):
    type: Literal["banked"]
    player: int
    points: int
    score: int  # With these points.


class Piggybacked(TypedDict):
    type: Literal["piggybacked"]
    player: int
    points: int
    dice_left: int


class Crossed(TypedDict):
    type: Literal["crossed"]
    player: int
    target: int


class Passed(TypedDict):
    type: Literal["passed"]
    player: int


class Penalized(TypedDict):
    type: Literal["penalized"]
    player: int
    reason: PenaltyReason
    points: int  # What was really lost, since a score stops at the floor.
    score: int


class FinalRound(TypedDict):
    type: Literal["final_round"]
    player: int


class Won(TypedDict):
    type: Literal["won"]
    player: int


class Eliminated(TypedDict):
    type: Literal["eliminated"]
    player: int
    reason: EliminationReason


class Joined(TypedDict):
    type: Literal["joined"]
    player: int


class Left(TypedDict):
    type: Literal["left"]
    player: int


Event = (
    Rolled | Voided | Kept | HotDice | Farkled | Banked | Piggybacked | Crossed | Passed | Penalized
    | FinalRound | Eliminated | Joined | Left | Won
)  # fmt: skip
Log = list[Event] | None  # Where events go. None if nobody will read them, as in the arena's games.
