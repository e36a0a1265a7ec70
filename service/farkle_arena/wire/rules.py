"""Rules as JSON. A request gives a preset's name or changes to one, and a reply gives them in full."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache, reduce
from operator import getitem
from typing import Any, NewType

import orjson

from farkle_arena.engine import DEFAULT_RULES, PRESETS, Rules, UnplayableRules, check_playable, is_preset

from .option_kinds import Setting, read_preset
from .rule_options import RULES
from .values import BadValue, Json, dump_json, read_object, shown

RulesJson = NewType("RulesJson", Json)  # The options in full, with no shorthand.
_ALWAYS_WRITTEN = 2  # The options up to this version are in all rules, whether they are used or not.
_LONGEST_CACHED = 2048  # Full rules with the largest numbers take about 1000 bytes, without sets of dice.


def dump_rules(rules: Rules) -> RulesJson:
    """Every option of the rules' own version.

    Later options are left out, so that states and replays stay as an earlier release wrote and reads them.
    """
    full = RULES.dump(rules)
    assert full is not None
    version = max(rules_version(rules), _ALWAYS_WRITTEN)
    _remove(full, (setting for setting in RULES.settings(rules) if setting.option.since > version))
    return RulesJson(full)


@lru_cache(maxsize=256)
def rules_fragment(rules: Rules) -> orjson.Fragment:
    """`dump_rules`, serialised once, because the rules are the largest part of every state."""
    return orjson.Fragment(dump_json(dump_rules(rules)))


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
    # Checking that rules are playable takes milliseconds, and a client sends the same rules with every move.
    try:
        text = dump_json(value)
    except orjson.JSONEncodeError:
        return _read_playable(value, field)  # The value is nested too deep, and reading it will say where.
    return _read_cached(text, field) if len(text) <= _LONGEST_CACHED else _read_playable(value, field)


@lru_cache(maxsize=256)
def _read_cached(text: bytes, field: str) -> Rules:
    return _read_playable(orjson.loads(text), field)


def _read_playable(value: Json, field: str) -> Rules:
    rules = _read_changes(value, field)
    if not is_preset(rules):
        try:
            check_playable(rules)
        except UnplayableRules as error:
            raise BadValue(field, str(error), "unplayable_rules") from None
    return rules


def _read_changes(value: Json, field: str) -> Rules:
    name = read_object(value, field, RULES.by_name).get("base")
    base = DEFAULT_RULES if name is None else read_preset(name, f"{field}.base")
    rules: Rules = RULES.read(value, field, base)
    return base if rules == base else rules


def stored_rules(full: Json) -> Rules:
    """Rules that `dump_rules` wrote. They were accepted once, so their playability is not checked again."""
    return _stored_cached(dump_json(full))


@lru_cache(maxsize=1024)
def _stored_cached(text: bytes) -> Rules:
    return _read_changes(orjson.loads(text), "rules")


@lru_cache(maxsize=256)
def rules_version(rules: Rules) -> int:
    """The earliest version of the stored formats that can hold these rules and their base preset."""
    settings = (*RULES.settings(rules), *RULES.settings(PRESETS[rules.base].rules))
    return max(setting.version for setting in settings)


def rules_fingerprint(rules: Rules) -> bytes:
    """The rules as they go into the digest that is stored with an Idempotency-Key.

    A stored digest must still match after an upgrade, so a later option counts only where it is in use.
    """
    full = asdict(rules)
    _remove(full, (one for one in RULES.settings(rules) if one.option.since > 1 and one.value == one.default))
    return dump_json(full)


def _remove(full: Json, settings: Iterable[Setting]) -> None:
    for setting in settings:
        *groups, name = setting.path
        del reduce(getitem, groups, full)[name]
