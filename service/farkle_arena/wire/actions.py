"""Actions as JSON."""

from typing import Annotated, Any, NotRequired, TypedDict, get_args

import orjson

from farkle_arena.engine import Action, ActionType, DiceSet, Move

from .field_types import DiceLeft, Faces, Flash
from .state import MAX_SCORE
from .values import BadValue, find_word, json_to_keep, read_dice, read_int, shown

ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
_MOST_FRAGMENTS = 4096
# By identity, since hashing the moves is slow. Each tuple is held, so that no other can get its id.
_fragments: dict[int, tuple[tuple[Move, ...], orjson.Fragment]] = {}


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


def moves_fragment(moves: tuple[Move, ...]) -> orjson.Fragment:
    """A list of legal actions, serialised once: the engine gives the same few tuples in every game."""
    if (known := _fragments.get(id(moves))) is None:
        if len(_fragments) >= _MOST_FRAGMENTS:
            _fragments.clear()
        known = _fragments[id(moves)] = moves, orjson.Fragment(json_to_keep(list(map(dump_move, moves))))
    return known[1]
