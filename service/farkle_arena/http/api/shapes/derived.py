"""Derives a reply's schema from its TypedDict. The schemas only write the spec: no reply is dumped by one.

A field's annotations give its description (a string) and its limits (`Len`, `Ge` and `Le`).
"""

import re
from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import orjson
from annotated_types import Ge, Le, Len
from marshmallow import Schema, fields, validate

from farkle_arena.bots.decisions import DecisionRequest
from farkle_arena.engine import Event
from farkle_arena.game.replays import ReplayStep
from farkle_arena.rating.findings import Finding, Leak
from farkle_arena.views.times import Timestamp
from farkle_arena.wire import MoveJson, RulesJson

from .events import EventJson
from .rules import RulesSchema
from .spec_fields import Either, Field, OpenSchema

_SCALARS: dict[type, type[Field]] = {
    str: fields.String,
    int: fields.Integer,
    float: fields.Float,
    bool: fields.Boolean,
}
# Clients are generated from the spec, so these keep the names that they were published under.
_PUBLISHED_NAMES = {MoveJson: "LegalAction", ReplayStep: "Step", DecisionRequest: "Decision"}
# These are None only in the reports of `farkle check`, which uses the same types.
_NEVER_NULL = {(Leak, "cost_per_game"), (Finding, "cost_per_game")}


@cache
def schema_of(reply_type: Any) -> type[Schema]:
    """The schema of a TypedDict, which may be a generic one such as `Page[BotView]`."""
    declared = get_origin(reply_type) or reply_type
    arguments = dict(zip(getattr(declared, "__parameters__", ()), get_args(reply_type), strict=True))
    if not is_typeddict(declared):
        raise TypeError(f"{reply_type} cannot be in a reply, which is made of TypedDicts and plain values.")
    shape = {}
    for name, hint in get_type_hints(declared, include_extras=True).items():
        shape[name] = _field(hint, arguments, required=True)
        if (declared, name) in _NEVER_NULL:
            shape[name].allow_none = False
    return type(_name(reply_type), (OpenSchema,), shape)


def descriptions(reply_type: type) -> dict[str, str]:
    """By field, for a request that has some of the same fields."""
    return {
        name: field.metadata.get("description", "") for name, field in schema_of(reply_type)().fields.items()
    }


def alternatives(hint: Any) -> list[Any]:
    """The members of a union, without `orjson.Fragment`, which is one of the others already serialised."""
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return [member for member in members if member is not orjson.Fragment]


def _name(reply_type: Any) -> str:
    """`BotView` is `Bot` in the spec, and `Page[BotView]` is `BotPage`."""
    if reply_type.__name__ == "Page":
        return _name(*get_args(reply_type)) + "Page"
    return _PUBLISHED_NAMES.get(reply_type) or re.sub("(View|Json)$", "", reply_type.__name__)


def _field(hint: Any, arguments: dict[TypeVar, Any], **options: Any) -> Field:
    """`arguments` are the types that a generic TypedDict was given. `options` are marshmallow's."""
    origin, inner = get_origin(hint), get_args(hint)
    if isinstance(hint, TypeVar):
        return _field(arguments[hint], arguments, **options)
    if origin is NotRequired:
        return _field(inner[0], arguments, **options | {"required": False})
    if origin is Annotated:
        return _annotated(_field(inner[0], arguments, **options), inner[1:])
    if hint == Event:
        return _field(EventJson, arguments, **options)
    if origin in (Union, UnionType):
        options["allow_none"] = NoneType in inner
        choices = [choice for choice in alternatives(hint) if choice is not NoneType]
        if len(choices) == 1:
            return _field(choices[0], arguments, **options)
        return Either(*(_field(choice, arguments) for choice in choices), **options)
    if origin is Literal:
        return fields.String(validate=validate.OneOf(inner), **options)
    if origin in (list, tuple, Sequence):
        length = validate.Length(len(inner), len(inner)) if origin is tuple and ... not in inner else None
        return fields.List(_field(inner[0], arguments), validate=length, **options)
    if origin is dict:
        return fields.Dict(values=_field(inner[1], arguments), **options)
    if hint is Timestamp:
        return fields.String(metadata={"format": "date-time"}, **options)
    if hint in _SCALARS:
        return _SCALARS[hint](**options)
    return fields.Nested(RulesSchema if hint is RulesJson else schema_of(hint), **options)


def _annotated(field: Field, annotations: Sequence[object]) -> Field:
    for annotation in annotations:
        match annotation:
            case str(description):
                field.metadata = {**field.metadata, "description": description}
            case Len(fewest, most):
                field.validators.append(validate.Length(fewest, most))
            case Ge(low):
                field.validators.append(validate.Range(min=low))
            case Le(high):
                field.validators.append(validate.Range(max=high))
    return field
