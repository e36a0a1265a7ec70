"""What the table in `rule_options` is made of: an option, and the kinds of value that an option can have.

A kind says how its value is read, written as JSON, described in the spec and shown in the form.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from types import MappingProxyType
from typing import Any, NamedTuple

from farkle_arena.engine import DEFAULT_RULES, FACES, PRESETS, Dice, Rules
from farkle_arena.engine.events import PenaltyReason

from .values import (
    BadValue,
    Json,
    as_bool,
    find_word,
    read_bool,
    read_int,
    read_object,
    read_present,
    read_word,
    shown,
    suggestion,
)

MAX_POINTS = 1_000_000
FACE_KEYS = tuple(str(face) for face in FACES)
_YES_OR_NO = {"true": "Yes", "false": "No"}


class Kind(ABC):
    schema: Json  # The value's JSON Schema. A `Group` and `PointsByFace` have named schemas instead.
    null_is_off = False  # Otherwise null means the same as leaving the option out.
    choices: Mapping[str, str] = MappingProxyType({})  # If the form has a menu: each value, and its label.
    multiline = False  # Whether the form takes the value as lines of text.
    numeric = False  # Whether a phone may offer only digits for it.

    @abstractmethod
    def read(self, value: Any, field: str, base: Any) -> Any:
        """The engine's value for what a request gave. `base` is the option's value in the base rules."""

    def dump(self, value: Any) -> Any:
        return value

    def form_text(self, value: Any) -> str:
        """What a person types or chooses in the form to get this value."""
        return str(value)


class CardRow(NamedTuple):
    """A row of the rules card's scoring table."""

    example: Dice
    name: str
    worth: str


class Option(NamedTuple):
    name: str  # The field of the engine's dataclass, and the key in JSON.
    kind: Kind
    label: str = ""  # In the form for house rules.
    hint: str = ""  # Under the form's field.
    about: str = ""  # In the spec.
    # The version of the stored formats that first had the option. Data of an earlier version lacks it.
    since: int = 1
    later_words: Mapping[str, int] = MappingProxyType({})  # Words that it gained later, with their versions.
    # Its setting as a clause, which follows "farkle, but ..." where the setting differs from the preset's.
    clause: Callable[[Rules], str] | None = None
    noun: str = ""  # A scoring combination has this in place of a clause, as in "a straight scores 1,000".
    # What the rules card says of it, unless its value is 0, false, null or empty.
    card: Callable[[Rules], str] | None = None
    card_rows: Callable[[Rules], list[CardRow]] | None = None
    card_place: int = 0  # The card is sorted by this, and then follows the order of the table.
    # If it lowers scores: the `reason` of its events, and their sentence, with {player}, {lost} and {score}.
    penalty: tuple[PenaltyReason, str] | None = None


class Setting(NamedTuple):
    """An option's value in one set of rules."""

    path: tuple[str, ...]  # Such as ("crosses", "limit").
    option: Option
    value: Any
    default: Any

    @property
    def version(self) -> int:
        """The earliest version of the stored formats that can hold it. Any can hold a default."""
        return 1 if self.value == self.default else self.option.later_words.get(self.value, self.option.since)


class Whole(Kind):
    numeric = True

    def __init__(self, low: int, high: int) -> None:
        self.low, self.high = low, high
        self.schema = {"type": "integer", "minimum": low, "maximum": high}

    def read(self, value: Any, field: str, base: Any) -> int:
        return read_int(value, field, self.low, self.high)

    def form_text(self, value: int) -> str:
        return f"{value:,}"


class Points(Whole):
    """A number of points, where 0 turns the option off. False is read as 0, and true as the base's points."""

    def __init__(self) -> None:
        super().__init__(0, MAX_POINTS)

    def read(self, value: Any, field: str, base: int) -> int:
        switch = as_bool(value)
        if switch is None:
            return super().read(value, field, base)
        if switch and not base:
            raise BadValue(field, "is off in the base rules, so give its points instead of true")
        return base if switch else 0


class PointsByFace(Kind):
    """Points for each face, keyed "1" to "6". A request may give some faces, or one number for all."""

    each = Points()

    def read(self, value: Any, field: str, base: tuple[int, ...]) -> tuple[int, ...]:
        if isinstance(value, dict):
            given = read_present(value, field, FACE_KEYS)
            return tuple(
                self.each.read(given.get(face, old), f"{field}.{face}", old)
                for face, old in self.dump(base).items()
            )
        points = self.each.read(value, field, max(base))
        return base if as_bool(value) else (points,) * len(FACES)

    def dump(self, value: tuple[int, ...]) -> dict[str, int]:
        return dict(zip(FACE_KEYS, value, strict=True))


class Word(Kind):
    """One of a few words, each given with its label in the form."""

    def __init__(self, **choices: str) -> None:
        self.choices = choices
        self.schema = {"type": "string", "enum": list(choices)}

    def read(self, value: Any, field: str, base: Any) -> str:
        return read_word(value, field, self.choices)


class Flag(Kind):
    def __init__(self) -> None:
        self.choices = _YES_OR_NO
        self.schema = {"type": "boolean"}

    def read(self, value: Any, field: str, base: Any) -> bool:
        return read_bool(value, field)

    def form_text(self, value: bool) -> str:
        return "true" if value else "false"


class Switch(Kind):
    """An option that null or false turns off. The form asks yes or no."""

    null_is_off = True
    choices = _YES_OR_NO

    def read(self, value: Any, field: str, base: Any) -> Any:
        return None if value is None or as_bool(value) is False else self.read_on(value, field, base)

    @abstractmethod
    def read_on(self, value: Any, field: str, base: Any) -> Any:
        """`read`, for a value that turns the option on."""

    def form_text(self, value: Any) -> str:
        return "false" if value is None else "true"


class Floor(Switch):
    def __init__(self) -> None:
        self.schema = {"type": ["integer", "null"], "minimum": 0, "maximum": 0}

    def read_on(self, value: Any, field: str, base: Any) -> int:
        try:
            return 0 if as_bool(value) else read_int(value, field, 0, 0)
        except BadValue:
            raise BadValue(field, f"must be 0, or null for no floor, not {shown(value)}") from None


class Place(Kind):
    """A score at which a rule applies. Null, false or 0 turns the rule off."""

    null_is_off = numeric = True
    points = Points()

    def __init__(self) -> None:
        self.schema = self.points.schema | {"type": ["integer", "null"]}

    def read(self, value: Any, field: str, base: int | None) -> int | None:
        return None if value is None else self.points.read(value, field, base or 0) or None

    def form_text(self, value: int | None) -> str:
        return self.points.form_text(value or 0)


class PointsOrLastBank(Kind):
    def __init__(self) -> None:
        self.schema = {"anyOf": [Whole(0, MAX_POINTS).schema, {"type": "string", "enum": ["last_bank"]}]}

    def read(self, value: Any, field: str, base: Any) -> int | str:
        if word := find_word(value, ("last_bank",)):
            return word
        if isinstance(value, str) and not any(character.isdigit() for character in value):
            raise BadValue(field, f"must be a number of points or last_bank, not {shown(value)}")
        return read_int(value, field, 0, MAX_POINTS)

    def form_text(self, value: int | str) -> str:
        return "last bank" if isinstance(value, str) else f"{value:,}"


class PresetName(Kind):
    """A preset's name."""

    def __init__(self) -> None:
        self.schema = {"type": "string", "examples": [DEFAULT_RULES.base]}

    def read(self, value: Any, field: str, base: Any) -> str:
        return read_preset(value, field).base


def read_preset(value: Any, field: str) -> Rules:
    if not isinstance(value, str):
        raise BadValue(field, f"must be a preset's name, not {shown(value)}")
    if (name := find_word(value, PRESETS)) is None:
        raise BadValue(
            field, f"there is no preset {shown(value)}; {suggestion(value, PRESETS)}", "unknown_rules"
        )
    return PRESETS[name].rules


class Group(Kind):
    """One of the engine's dataclasses, with an option for each field. A request gives only its changes."""

    def __init__(self, shape: type, options: Sequence[Option]) -> None:
        self.name, self.default = shape.__name__, shape()
        self.options = options  # In the order of the table, which the form follows.
        by_name = {option.name: option for option in options}
        # In the order of the dataclass, which JSON follows. A field without an option fails here, on import.
        self.by_name = {field.name: by_name[field.name] for field in fields(shape)}

    def read(self, value: Any, field: str, base: Any) -> Any:
        changes = {}
        for name, given in read_object(value, field, self.by_name).items():
            kind = self.by_name[name].kind
            if given is not None or kind.null_is_off:
                changes[name] = kind.read(given, f"{field}.{name}", getattr(base, name))
        return replace(base, **changes)

    def dump(self, value: Any) -> Json | None:
        if value is None:
            return None
        return {name: option.kind.dump(getattr(value, name)) for name, option in self.by_name.items()}

    def settings(self, values: Any, path: tuple[str, ...] = ()) -> Iterator[Setting]:
        """Each option with its value, in the table's order. A group that is on is followed by its own."""
        for option in self.options:
            name, value = option.name, getattr(values, option.name)
            yield Setting((*path, name), option, value, getattr(self.default, name))
            if isinstance(option.kind, Group) and value is not None:
                yield from option.kind.settings(value, (*path, name))


class OptionalGroup(Switch, Group):
    """A group that may be off. True turns it on, with the base's values or else the defaults."""

    def read_on(self, value: Any, field: str, base: Any) -> Any:
        return Group.read(self, {} if as_bool(value) else value, field, base or self.default)
