"""The spec's schemas for rules, made from the table of options: in full, and as changes to a preset."""

from functools import cache
from typing import Any

from marshmallow import Schema, fields

from farkle_arena.engine import DEFAULT_RULES, PRESETS, Rules
from farkle_arena.wire import read_preset, read_rules
from farkle_arena.wire.option_kinds import FACE_KEYS, Group, Kind, PointsByFace
from farkle_arena.wire.rule_options import RULES

from .requests import Readable
from .spec_fields import Either, Field, OpenSchema, one, text


def _schema(name: str, full: bool, shape: dict[str, Any]) -> type[Schema]:
    return type(name, (OpenSchema,), shape) if full else type(f"{name}Changes", (Schema,), shape)


def _group_schema(group: Group, full: bool) -> type[Schema]:
    # A fault keeps the request as it was sent, so rules in a reply may lack the options added since then.
    shape = {
        name: _field(option.kind, full, option.about, required=full and option.since == 1)
        for name, option in group.by_name.items()
    }
    return _schema(group.name, full, shape)


@cache
def _by_face_schema(full: bool) -> type[Schema]:
    shape = {face: _field(PointsByFace.each, full, required=full) for face in FACE_KEYS}
    return _schema("PointsByFace", full, shape)


def _field(kind: Kind, full: bool, about: str = "", required: bool = True) -> Field:
    if isinstance(kind, Group):
        return one(_group_schema(kind, full), about, null=kind.null_is_off, required=required)
    if isinstance(kind, PointsByFace):
        by_face = one(_by_face_schema(full), about, required=required)
        return by_face if full else Either(_field(kind.each, full), by_face)
    return fields.Raw(required=required, metadata=kind.schema | ({"description": about} if about else {}))


RulesSchema = _group_schema(RULES, full=True)
RulesChangesSchema = _group_schema(RULES, full=False)


class RulesField(Readable, Either):
    """A preset's name, or changes to one."""

    def __init__(self) -> None:
        about = f"A preset's name, or changes to one. The default is `{DEFAULT_RULES.base}`."
        super().__init__(
            text(examples=list(PRESETS)),
            one(RulesChangesSchema),
            about=about,
            load_default=lambda: DEFAULT_RULES,
        )

    def read(self, value: Any, path: str) -> Rules:
        return read_rules(value, path)


class PresetField(Readable, fields.String):
    def read(self, value: Any, path: str) -> Rules:
        return read_preset(value, path)
