"""The pieces that the other schemas are made of."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from marshmallow import INCLUDE, Schema, ValidationError, fields, validate

from farkle_arena.wire import BadValue, Json
from farkle_arena.wire.values import read_int, read_word

Field = fields.Field[Any]


class Request(Schema):
    example: ClassVar[Json] = {}
    echoed: ClassVar[tuple[str, ...]] = ()  # Fields of a reply, ignored when it is sent back.


class Reply(Schema):
    class Meta:
        unknown = INCLUDE  # Later releases may add fields.


class Read(Field):
    """Loads with a reader that the workers and commands use too. `like` is how the spec shows it."""

    default_error_messages = {"required": "is required"}

    def __init__(self, read: Callable[[Any, str], Any], like: Field, about: str = "", **options: Any) -> None:
        super().__init__(metadata={"description": about} if about else {}, allow_none=False, **options)
        self.read, self.like = read, like

    def _deserialize(self, value: Any, attr: str | None, data: Any, **_: Any) -> Any:
        try:
            return self.read(value, attr or "")
        except BadValue as error:
            raise ValidationError([error]) from None


class Either(Field):
    def __init__(self, *choices: Field, **options: Any) -> None:
        super().__init__(**options)
        self.choices = choices


def read_number(low: int, high: int, about: str = "", **options: Any) -> Read:
    return Read(
        lambda value, field: read_int(value, field, low, high), whole(within=(low, high)), about, **options
    )


def read_choice(words: Sequence[str], about: str = "", **options: Any) -> Read:
    return Read(lambda value, field: read_word(value, field, words), word(words), about, **options)


def _options(about: str, null: bool, required: bool, **metadata: Any) -> Json:
    described = {"description": about} if about else {}
    return {"required": required, "allow_none": null, "metadata": described | metadata}


def text(about: str = "", null: bool = False, required: bool = True, **metadata: Any) -> Field:
    return fields.String(**_options(about, null, required, **metadata))


def word(words: Sequence[str], about: str = "", null: bool = False, required: bool = True) -> Field:
    return fields.String(validate=validate.OneOf(words), **_options(about, null, required))


def moment(about: str = "", null: bool = False) -> Field:
    return text(about, null, format="date-time")


def whole(about: str = "", null: bool = False, required: bool = True, within: Sequence[int] = ()) -> Field:
    limits = validate.Range(within[0], within[1]) if within else None
    return fields.Integer(validate=limits, **_options(about, null, required))


def number(about: str = "", null: bool = False) -> Field:
    return fields.Float(**_options(about, null, True))


def flag(about: str = "", required: bool = True) -> Field:
    return fields.Boolean(**_options(about, False, required))


def one(schema: type[Schema], about: str = "", null: bool = False, required: bool = True) -> Field:
    return fields.Nested(schema, **_options(about, null, required))


def many(
    item: Field, about: str = "", null: bool = False, required: bool = True, size: Sequence[int] = ()
) -> Field:
    length = validate.Length(size[0], size[1]) if size else None
    return fields.List(item, validate=length, **_options(about, null, required))


def page_of(item: type[Schema]) -> type[Schema]:
    shape = {
        "items": many(one(item)),
        "next_cursor": text("Send it as `cursor` for the next page.", null=True),
    }
    return type(item.__name__.removesuffix("Schema") + "Page", (Reply,), shape)


class ProblemSchema(Reply):
    type = text()
    title = text()
    status = whole()
    code = text("Stable. Later releases may add codes.")
    detail = text("The cause, and what to change.")
    errors = fields.Dict(values=many(text()), required=True, metadata={"description": "By field path."})
