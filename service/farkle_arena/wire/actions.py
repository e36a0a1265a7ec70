"""Actions as JSON."""

from functools import lru_cache
from typing import Annotated, Any, NotRequired, TypedDict, get_args

import orjson

from farkle_arena.engine import Action, ActionType, DiceSet, Move

from .field_types import DiceLeft, Faces, Flash
from .state import MAX_SCORE
from .values import BadValue, dump_json, find_word, read_dice, read_int, shown

ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)


class MoveJson(TypedDict):
    """A legal action with what it leads to. A stored request may lack the fields that are not required."""

    type: ActionType
    keep: Faces
    target: int | None
    points: Annotated[int, "The keep's own."]
    turn_points: Annotated[int, "The turn's, with the keep."]
    dice_left: DiceLeft
    hot_dice: bool
    flash: NotRequired[Flash]
    sun_die_left: NotRequired[Annotated[bool, "Whether the sun die is among `dice_left`."]]


def read_action(value: Any, field: str = "action", cubes: DiceSet | None = None) -> Action:
    """Reads `type`, `keep` and `target`, and ignores the rest. Without `cubes`, any set's faces are read."""
    if not isinstance(value, dict):
        raise BadValue(field, f'must be an object such as {{"type": "roll"}}, not {shown(value)}')
    if (kind := find_word(value.get("type"), ACTION_TYPES)) is None:
        # The rules are not known here, and only these two types are in all of them.
        problem = f"must be a legal action's type, such as roll or bank, not {shown(value.get('type'))}"
        raise BadValue(f"{field}.type", problem)
    keep, target = value.get("keep"), value.get("target")
    return Action(
        kind,
        () if keep is None else tuple(sorted(read_dice(keep, f"{field}.keep", "illegal_keep", cubes))),
        None if target is None else read_int(target, f"{field}.target", -MAX_SCORE, MAX_SCORE),
    )


def dump_move(move: Move) -> MoveJson:
    return {
        "type": move.type,
        "keep": move.keep,
        "target": move.target,
        "points": move.points,
        "turn_points": move.turn_points,
        "dice_left": move.dice_left,
        "hot_dice": move.hot_dice,
        "flash": move.flash,
        "sun_die_left": move.sun_die_left,
    }


@lru_cache(maxsize=4096)
def moves_fragment(moves: tuple[Move, ...]) -> orjson.Fragment:
    """A list of legal actions, serialised once, because the same few lists come up in every game."""
    return orjson.Fragment(dump_json([dump_move(move) for move in moves]))
