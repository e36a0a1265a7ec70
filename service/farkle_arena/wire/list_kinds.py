"""The kinds of rule option whose value is a list. The form takes each item as a line of text."""

import re
from abc import abstractmethod
from itertools import pairwise
from typing import Any, Generic, TypeVar

from farkle_arena.engine import FACES, MAX_DICE, CustomCombination, Dice, Pit

from .option_kinds import MAX_POINTS, Kind, Whole
from .text import faces
from .values import BadValue, Json, as_bool, find_word, read_dice, read_int, read_list, read_object, shown

Item = TypeVar("Item")

_DICE_SCHEMA = {
    "type": "array",
    "minItems": 1,
    "maxItems": MAX_DICE,
    "items": Whole(FACES[0], FACES[-1]).schema,
}
# Tried in this order, because a comma or a space may also group a number's thousands.
_BETWEEN_SCORES = (r"to|\.\.+|[;\u2013\u2014-]", r",\s", r"\s+", ",")


class ListOf(Kind, Generic[Item]):
    """False, or the one line "none", is the empty list. True is the base's list."""

    multiline = True
    most: int
    item_schema: Json
    wanted: str  # What the list holds, with an example.

    def __init__(self) -> None:
        self.schema = {"type": "array", "minItems": 0, "maxItems": self.most, "items": self.item_schema}

    def read(self, value: Any, field: str, base: tuple[Item, ...]) -> tuple[Item, ...]:
        word = value[0] if isinstance(value, list) and len(value) == 1 else value
        if as_bool(word) is False or find_word(word, ("none",)):
            return ()
        if as_bool(value) and base:
            return base
        if not isinstance(value, list) or any(isinstance(item, int | float) for item in value):
            raise BadValue(field, f"must be a list of {self.wanted}")
        listed = enumerate(read_list(value, field, 0, self.most))
        return tuple(dict.fromkeys(self.read_item(item, f"{field}.{index}") for index, item in listed))

    def dump(self, value: tuple[Item, ...]) -> list[Any]:
        return [self.dump_item(item) for item in value]

    def form_text(self, value: tuple[Item, ...]) -> str:
        return "\n".join(map(self.line, value)) or "none"

    @abstractmethod
    def read_item(self, value: Any, field: str) -> Item:
        """An item as JSON, or as a line of the form."""

    @abstractmethod
    def dump_item(self, item: Item) -> Any: ...

    @abstractmethod
    def line(self, item: Item) -> str: ...


def _read_set(value: Any, field: str) -> Dice:
    if not (dice := read_dice(value, field, "invalid_value")):
        raise BadValue(field, "must have at least one die")
    return tuple(sorted(dice))


class SetsOfDice(ListOf[Dice]):
    most = 100
    item_schema = _DICE_SCHEMA
    wanted = "sets of dice, each in a list of its own, as in [[2, 2, 2, 2]]"

    def read_item(self, value: Any, field: str) -> Dice:
        return _read_set(value, field)

    def dump_item(self, item: Dice) -> list[int]:
        return list(item)

    def line(self, item: Dice) -> str:
        return faces(item)


class CustomCombinations(ListOf[CustomCombination]):
    most = 50
    wanted = 'combinations, as in [{"dice": [4, 5, 6], "points": 300}]'

    def __init__(self) -> None:
        parts = {"dice": _DICE_SCHEMA, "points": Whole(1, MAX_POINTS).schema}
        self.item_schema = {
            "type": "object",
            "properties": parts,
            "required": list(parts),
            "additionalProperties": False,
        }
        super().__init__()

    def read(self, value: Any, field: str, base: Any) -> tuple[CustomCombination, ...]:
        """Sorted, so that rules which play alike are equal and share one solver table."""
        combinations = sorted(super().read(value, field, base), key=lambda one: (len(one.dice), one.dice))
        for one, other in pairwise(combinations):
            if one.dice == other.dice:
                problem = f"scores {faces(one.dice)} as both {one.points} and {other.points}; remove one"
                raise BadValue(field, problem, "unplayable_rules")
        return tuple(combinations)

    def read_item(self, value: Any, field: str) -> CustomCombination:
        if isinstance(value, str):
            if len(parts := re.split("[=:]", value)) != 2:
                raise BadValue(field, f"must be dice and their points, as in 4 5 6 = 300, not {shown(value)}")
            value = {"dice": parts[0], "points": parts[1]}
        given = read_object(value, field, ("dice", "points"))
        return CustomCombination(
            _read_set(given.get("dice"), f"{field}.dice"),
            read_int(given.get("points"), f"{field}.points", 1, MAX_POINTS),
        )

    def dump_item(self, item: CustomCombination) -> Json:
        return {"dice": list(item.dice), "points": item.points}

    def line(self, item: CustomCombination) -> str:
        return f"{faces(item.dice)} = {item.points:,}"


class Pits(ListOf[Pit]):
    most = 50
    wanted = "pits, each in a list of its own, as in [[200, 300]]"

    def __init__(self) -> None:
        self.item_schema = {
            "type": "array",
            "minItems": 2,
            "maxItems": 2,
            "items": Whole(0, MAX_POINTS).schema,
        }
        super().__init__()

    def read(self, value: Any, field: str, base: Any) -> tuple[Pit, ...]:
        pits = sorted(super().read(value, field, base))
        for one, other in pairwise(pits):
            if other[0] < one[1]:
                problem = f"has {list(one)} and {list(other)}, which overlap; make them one pit"
                raise BadValue(field, problem, "unplayable_rules")
        return tuple(pits)

    def read_item(self, value: Any, field: str) -> Pit:
        ends = _typed_ends(value) if isinstance(value, str) else value
        if not isinstance(ends, list) or len(ends) != 2:
            raise BadValue(field, f"must be two scores, as in [200, 300] or 200 to 300, not {shown(value)}")
        low, high = (read_int(end, f"{field}.{index}", 0, MAX_POINTS) for index, end in enumerate(ends))
        if low >= high:
            raise BadValue(
                field, f"must end above its start, but goes from {low} to {high}", "unplayable_rules"
            )
        return low, high

    def dump_item(self, item: Pit) -> list[int]:
        return list(item)

    def line(self, item: Pit) -> str:
        return f"{item[0]:,} to {item[1]:,}"


def _typed_ends(text: str) -> list[str]:
    """The two scores of `200 to 300`, `2,000-3,000`, `[200, 300]` or `200 300`."""
    splits = (re.split(mark, text.lower().strip("[]() ")) for mark in _BETWEEN_SCORES)
    return next((parts for parts in splits if len(parts) > 1), [])
