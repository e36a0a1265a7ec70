"""A Python caller's arguments, as the readers take them."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from farkle_arena.engine import Rules

from .rules import read_rules
from .values import BadValue, Json, dump_json

RulesLike = str | Json | Rules | None  # A preset's name, or changes to one.
_OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY


def plain(value: object, field: str) -> Any:
    """An argument as it would arrive in a request: tuples, ranges and arrays are lists, and keys are text."""
    try:
        return orjson.loads(dump_json(value, _container, _OPTIONS))
    except orjson.JSONEncodeError as error:
        raise BadValue(field, f"must be made of numbers, text, lists and dicts ({error})") from None


def _container(value: object) -> object:
    """A set is refused: it has no order for players, and has dropped dice that were alike."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, set | frozenset | bytes):
        return list(value)
    raise TypeError


def rules_of(rules: RulesLike) -> Rules:
    return rules if isinstance(rules, Rules) else read_rules(plain(rules, "rules"))
