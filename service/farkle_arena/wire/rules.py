"""Rules as JSON: shorthand in, the full object out."""

from dataclasses import asdict, fields, replace
from functools import lru_cache
from typing import Any, Literal, TypedDict, TypeVar, cast, get_args

import orjson

from farkle_arena.engine import (
    DEFAULT_RULES,
    DICE_SETS,
    FACES,
    MAX_DICE,
    MIN_DICE,
    PRESETS,
    Crosses,
    Dice,
    FarkleStreak,
    Rules,
    Scoring,
    UnplayableRules,
    check_playable,
    is_preset,
)
from farkle_arena.engine.dice import DiceSetName
from farkle_arena.engine.rules import Ending

from .values import (
    BadValue,
    Json,
    as_bool,
    find_word,
    json_to_keep,
    read_bool,
    read_dice,
    read_int,
    read_list,
    read_object,
    read_present,
    read_word,
    shown,
    suggestion,
)

MAX_POINTS = 1_000_000
MAX_SETS = 100  # Of dice, in `instant_win` and in `toxic`.
RANGES = {
    "dice": (MIN_DICE, MAX_DICE),
    "target": (1, MAX_POINTS),
    "opening": (0, MAX_POINTS),
    "min_bank": (0, MAX_POINTS),
    "full_farkle_penalty": (0, MAX_POINTS),
    "turn_points": (0, MAX_POINTS),
    "penalty": (0, MAX_POINTS),
    "limit": (1, 100),
    "length": (1, 100),
}
WORDS = {
    "opening_bank": ("may", "must"),
    "keep": ("any", "best"),
    "hot_dice": ("may_roll", "must_roll"),
    "ending": get_args(Ending),
    "finish": ("reach", "exact"),
    "dice_set": tuple(DICE_SETS),
}
SETS_OF_DICE = ("instant_win", "toxic")
# The options that the first release lacked.
LATER_OPTIONS = ("finish", "instant_win", "toxic", "full_farkle_penalty", "dice_set")
FACE_KEYS = tuple(str(face) for face in FACES)
_NULL_IS_OFF = ("crosses", "farkle_streak", "floor")  # For any other option, null is the same as left out.
_LONGEST_CACHED = 2048  # Full rules with the largest numbers take about 1000 bytes, without sets of dice.

Penalty = TypeVar("Penalty", Crosses, FarkleStreak)


ByFaceJson = dict[str, int]  # Points, keyed "1" to "6".


class ScoringJson(TypedDict):
    single: ByFaceJson
    three_of_a_kind: ByFaceJson
    four_of_a_kind: ByFaceJson
    five_of_a_kind: ByFaceJson
    six_of_a_kind: ByFaceJson
    three_pairs: int
    four_and_pair: int
    two_triplets: int
    full_house: ByFaceJson
    straight: int
    low_straight: int
    high_straight: int
    no_score: int


class CrossesJson(TypedDict):
    turn_points: int
    limit: int
    penalty: int


class FarkleStreakJson(TypedDict):
    length: int
    penalty: int


class RulesJson(TypedDict):
    """Every option, with no shorthand."""

    base: str
    dice: int
    target: int
    opening: int
    opening_bank: Literal["may", "must"]
    min_bank: int
    keep: Literal["any", "best"]
    hot_dice: Literal["may_roll", "must_roll"]
    ending: Ending
    piggyback: bool
    crosses: CrossesJson | None
    farkle_streak: FarkleStreakJson | None
    floor: int | None
    scoring: ScoringJson
    finish: Literal["reach", "exact"]
    instant_win: list[list[int]]
    toxic: list[list[int]]
    full_farkle_penalty: int
    dice_set: DiceSetName


def dump_rules(rules: Rules) -> RulesJson:
    full = asdict(rules)
    for name, points in full["scoring"].items():
        if isinstance(points, tuple):
            full["scoring"][name] = dict(zip(FACE_KEYS, points, strict=True))
    for name in SETS_OF_DICE:
        full[name] = [list(dice) for dice in full[name]]
    return cast(RulesJson, full)


@lru_cache(maxsize=256)
def rules_fragment(rules: Rules) -> orjson.Fragment:
    """`dump_rules`, serialised once: the rules are most of every state."""
    return orjson.Fragment(json_to_keep(dump_rules(rules)))


def read_preset(value: Any, field: str) -> Rules:
    if not isinstance(value, str):
        raise BadValue(field, f"must be a preset's name, not {shown(value)}")
    if (name := find_word(value, PRESETS)) is None:
        raise BadValue(
            field, f"there is no preset {shown(value)}; {suggestion(value, PRESETS)}", "unknown_rules"
        )
    return PRESETS[name].rules


def read_rules(value: Any, field: str = "rules") -> Rules:
    """A preset's name, or an object of changes to its `base`. Null is the default game."""
    if value is None:
        return DEFAULT_RULES
    if isinstance(value, str):
        return read_preset(value, field)
    if not isinstance(value, dict):
        raise BadValue(field, f"must be a preset's name or an object of changes, not {shown(value)}")
    if value.keys() == {"name", "description", "rules"} and isinstance(value["rules"], dict):
        value = value["rules"]  # A preset, as /v1/rules lists it.
    try:
        text = json_to_keep(value)
    except orjson.JSONEncodeError:
        return _merge(value, field)  # Nested too deep to be rules; merging says where.
    return _merge_text(text, field) if len(text) <= _LONGEST_CACHED else _merge(value, field)


@lru_cache(maxsize=256)
def _merge_text(text: bytes, field: str) -> Rules:
    return _merge(orjson.loads(text), field)


def _keys(shape: Any) -> list[str]:
    return [field.name for field in fields(shape)]


def stored_rules(full: Json) -> Rules:
    """Rules that `dump_rules` wrote. They were accepted once, so their playability is not judged again."""
    return _stored_text(json_to_keep(full))


@lru_cache(maxsize=1024)
def _stored_text(text: bytes) -> Rules:
    return _changed(orjson.loads(text), "rules")


def _merge(value: Json, field: str) -> Rules:
    rules = _changed(value, field)
    if not is_preset(rules):
        try:
            check_playable(rules)
        except UnplayableRules as error:
            raise BadValue(field, str(error), "unplayable_rules") from None
    return rules


def _changed(value: Json, field: str) -> Rules:
    given = read_object(value, field, _keys(Rules))
    changes = {key: new for key, new in given.items() if new is not None or key in _NULL_IS_OFF}
    name = changes.pop("base", None)
    base = DEFAULT_RULES if name is None else read_preset(name, f"{field}.base")
    rules = replace(base, **{key: _option(base, key, new, f"{field}.{key}") for key, new in changes.items()})
    return base if rules == base else rules


def _option(base: Rules, key: str, value: Any, field: str) -> Any:
    if key in ("opening", "min_bank", "full_farkle_penalty"):
        return _points(getattr(base, key), value, field)
    if key in RANGES:
        return read_int(value, field, *RANGES[key])
    if key in WORDS:
        return read_word(value, field, WORDS[key])
    if key in SETS_OF_DICE:
        return () if as_bool(value) is False else _sets_of_dice(value, field)
    if key == "piggyback":
        return read_bool(value, field)
    if key == "scoring":
        return _scoring(base.scoring, value, field)
    if value is None or as_bool(value) is False:
        return None
    if key == "crosses":
        return _penalty(base.crosses or Crosses(), value, field)
    if key == "farkle_streak":
        return _penalty(base.farkle_streak or FarkleStreak(), value, field)
    try:
        return 0 if as_bool(value) else read_int(value, field, 0, 0)
    except BadValue:
        raise BadValue(field, f"must be 0, or null for no floor, not {shown(value)}") from None


def _sets_of_dice(value: Any, field: str) -> tuple[Dice, ...]:
    if not isinstance(value, list) or any(isinstance(item, int | float) for item in value):
        raise BadValue(
            field, "must be a list of sets of dice, each in a list of its own, as in [[2, 2, 2, 2]]"
        )
    sets = []
    for index, item in enumerate(read_list(value, field, 0, MAX_SETS)):
        if not (dice := read_dice(item, f"{field}.{index}", "invalid_value")):
            raise BadValue(f"{field}.{index}", "must have at least one die")
        sets.append(tuple(sorted(dice)))
    return tuple(dict.fromkeys(sets))


def _penalty(base: Penalty, value: Any, field: str) -> Penalty:
    changes = {} if as_bool(value) else read_present(value, field, _keys(base))
    return replace(
        base, **{key: read_int(new, f"{field}.{key}", *RANGES[key]) for key, new in changes.items()}
    )


def _scoring(base: Scoring, value: Any, field: str) -> Scoring:
    changes: Json = {}
    for key, new in read_present(value, field, _keys(base)).items():
        old = getattr(base, key)
        read = _points_by_face if isinstance(old, tuple) else _points
        changes[key] = read(old, new, f"{field}.{key}")
    return replace(base, **changes)


def _points_by_face(base: tuple[int, ...], value: Any, field: str) -> tuple[int, ...]:
    if isinstance(value, dict):
        given = read_present(value, field, FACE_KEYS)
        return tuple(
            _points(old, given.get(face, old), f"{field}.{face}")
            for face, old in zip(FACE_KEYS, base, strict=True)
        )
    points = _points(max(base), value, field)
    return base if as_bool(value) else (points,) * len(FACES)


def _points(base: int, value: Any, field: str) -> int:
    """A number of points. False is 0, which is off, and true is what the base gives."""
    switch = as_bool(value)
    if switch is None:
        return read_int(value, field, 0, MAX_POINTS)
    if switch and not base:
        raise BadValue(field, "is off in the base rules, so give its points instead of true")
    return base if switch else 0
