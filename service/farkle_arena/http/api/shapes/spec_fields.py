"""Fields for the schemas that only describe a value in the spec, and never load or dump it."""

from collections.abc import Sequence
from typing import Any

from marshmallow import INCLUDE, Schema, fields, validate

from farkle_arena.engine import COSMIC, SUN
from farkle_arena.wire import Json

Field = fields.Field[Any]


class OpenSchema(Schema):
    """Allows unknown fields, because later releases may add some and generated clients must accept them."""

    class Meta:
        unknown = INCLUDE


class Either(Field):
    """A value of any one of several shapes."""

    def __init__(self, *choices: Field, **options: Any) -> None:
        super().__init__(**options)
        self.choices = choices


def _options(about: str, null: bool, required: bool, **metadata: Any) -> Json:
    described = {"description": about} if about else {}
    return {"required": required, "allow_none": null, "metadata": described | metadata}


def text(about: str = "", null: bool = False, required: bool = True, **metadata: Any) -> Field:
    return fields.String(**_options(about, null, required, **metadata))


def word(words: Sequence[str], about: str = "", null: bool = False, required: bool = True) -> Field:
    return fields.String(validate=validate.OneOf(words), **_options(about, null, required))


def whole(about: str = "", null: bool = False, required: bool = True, within: Sequence[int] = ()) -> Field:
    limits = validate.Range(within[0], within[1]) if within else None
    return fields.Integer(validate=limits, **_options(about, null, required))


def face(about: str = "", null: bool = False, required: bool = True) -> Field:
    """1 to 6, or on cosmic dice 2 to 6, 10 and 0 for the sun."""
    return whole(about, null, required, within=(SUN, max(COSMIC.faces)))


def flag(about: str = "", required: bool = True, null: bool = False) -> Field:
    return fields.Boolean(**_options(about, null, required))


def one(schema: type[Schema], about: str = "", null: bool = False, required: bool = True) -> Field:
    return fields.Nested(schema, **_options(about, null, required))


def many(
    item: Field, about: str = "", null: bool = False, required: bool = True, size: Sequence[int] = ()
) -> Field:
    length = validate.Length(size[0], size[1]) if size else None
    return fields.List(item, validate=length, **_options(about, null, required))
