"""The base of every request's schema, and the fields that requests are made of.

The fields are marshmallow's own, with their limits as its validators, which is where the spec reads them.
Each turns a value into its type with a reader from `wire`: marshmallow's would take 1.9 for 1, and its
messages name no cause.
"""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from marshmallow import Schema, ValidationError, fields, missing, post_load, pre_load, validate

from farkle_arena.http.serving.problems import MOST_ERRORS_SHOWN, BadFields
from farkle_arena.wire import BadValue, Json, read_time
from farkle_arena.wire.values import (
    read_bool,
    read_int,
    read_list,
    read_name,
    read_share,
    read_word,
    shown,
    unknown_field,
)

_LONGEST_SECRET = 200


class Request(Schema):
    """Loads a body or a query into `loads_into`. Null counts as absent, and every unknown field is named."""

    loads_into: ClassVar[Callable[..., Any]] = dict
    example: ClassVar[Json] = {}
    echoed: ClassVar[tuple[str, ...]] = ()  # Fields of a reply, ignored when it is sent back.
    may_be_empty: ClassVar[bool] = False  # No body at all stands for `{}`.
    carries_replies: ClassVar[bool] = False  # Bots' replies, in which depth and long numbers refuse nothing.

    @pre_load
    def _present(self, given: Json, **_: Any) -> Json:
        known = self.fields
        if unknown := [key for key in given if key not in known and key not in self.echoed]:
            raise BadFields([unknown_field("", key, known) for key in unknown[:MOST_ERRORS_SHOWN]])
        return {key: given[key] for key in known if given.get(key) is not None}

    @post_load(pass_original=True)
    def _typed(self, loaded: Json, given: Json, **_: Any) -> Any:
        return type(self).loads_into(**loaded, **self.derived(loaded, given))

    def load_quickly(self, given: Json) -> Any:
        """`load` for a schema with only fields: a sound request skips the hooks and the error store."""
        present = self._present(given)
        try:
            loaded = {
                name: field.deserialize(present.get(name, missing)) for name, field in self.fields.items()
            }
        except ValidationError:
            return self.load(given)
        return type(self).loads_into(**loaded)

    def value_of(self, field: "Readable", name: str, body: Json) -> object:
        """What a body gives one of its fields, or else that field's default."""
        return field.default() if body.get(name) is None else field.read(body[name], name)

    def derived(self, loaded: Json, given: Json) -> Json:
        """What the typed request holds besides the fields."""
        return {}

    def handle_error(self, error: ValidationError, data: Any, **_: Any) -> None:
        firsts = {field: messages[0] for field, messages in error.messages_dict.items()}
        raise BadFields(
            [
                first if isinstance(first, BadValue) else BadValue(field, first)
                for field, first in firsts.items()
            ]
        )


class Readable(fields.Field[Any]):
    """A request's field. `read` checks a value against the validators' limits too, to word the refusal."""

    default_error_messages = {"required": "is required"}

    def __init__(self, *arguments: Any, about: str = "", **options: Any) -> None:
        metadata = options.pop("metadata", {}) | ({"description": about} if about else {})
        super().__init__(*arguments, metadata=metadata, allow_none=False, **options)

    def read(self, value: Any, path: str) -> Any:
        """Raises BadValue, naming `path` or a path below it."""
        raise NotImplementedError

    def _deserialize(self, value: Any, attr: str | None, data: Any, *_: Any, **__: Any) -> Any:
        try:
            return self.read(value, attr or "")
        except BadValue as error:
            raise ValidationError([error]) from None

    def default(self) -> Any:
        """The value when it is left out; None if it is required."""
        return None if self.load_default is missing else self.deserialize(missing)


class Size(validate.Validator):
    """As marshmallow's `Length`, but the most may be a setting, which is read when it is needed."""

    equal = None

    def __init__(self, fewest: int, most: int | Callable[[], int]) -> None:
        self.min, self._most = fewest, most

    @property
    def max(self) -> int:
        return self._most() if callable(self._most) else self._most

    def __call__(self, value: Any) -> Any:
        return validate.Length(self.min, self.max)(value)


class IntegerField(Readable, fields.Integer):
    def __init__(self, low: int, high: int, *checks: Callable[[int], None], **options: Any) -> None:
        super().__init__(validate=[validate.Range(low, high), *checks], **options)
        self._low, self._high = low, high

    def read(self, value: Any, path: str) -> int:
        return read_int(value, path, self._low, self._high)


class ShareField(Readable, fields.Float):
    def __init__(self, **options: Any) -> None:
        super().__init__(validate=validate.Range(0, 1), **options)

    def read(self, value: Any, path: str) -> float:
        return read_share(value, path)


class BooleanField(Readable, fields.Boolean):
    def read(self, value: Any, path: str) -> bool:
        return read_bool(value, path)


class ChoiceField(Readable, fields.String):
    """One of a few words, however it is typed."""

    def __init__(self, words: Sequence[str], **options: Any) -> None:
        super().__init__(validate=validate.OneOf(words), **options)
        self._words = words

    def read(self, value: Any, path: str) -> str:
        return read_word(value, path, self._words)


class NameField(Readable, fields.String):
    """One line of visible text, trimmed."""

    def __init__(
        self, longest: int | Callable[[], int], *checks: Callable[[str], None], **options: Any
    ) -> None:
        self._size = Size(1, longest)
        super().__init__(validate=[self._size, *checks], **options)

    def read(self, value: Any, path: str) -> str:
        return read_name(value, path, self._size.max)


class SecretField(Readable, fields.String):
    """A seed or an entry code. It is taken as it is, and never quoted."""

    def __init__(self, **options: Any) -> None:
        self._refusal = f"must be text of 1 to {_LONGEST_SECRET} characters"
        super().__init__(validate=validate.Length(1, _LONGEST_SECRET, error=self._refusal), **options)

    def read(self, value: Any, path: str) -> str:
        if type(value) not in (str, int):
            raise BadValue(path, self._refusal)
        return str(value)


class TextField(Readable, fields.String):
    """Any text. `what` says what it stands for, when something else is sent."""

    def __init__(self, what: str, **options: Any) -> None:
        super().__init__(**options)
        self._what = what

    def read(self, value: Any, path: str) -> str:
        if not isinstance(value, str):
            raise BadValue(path, f"must be {self._what}, not {shown(value)}")
        return value


class BotReference(TextField):
    def __init__(self, **options: Any) -> None:
        super().__init__("a bot's id or name", **options)


class TimeField(Readable, fields.String):
    """A time with its zone, loaded as seconds since the epoch."""

    def __init__(self, **options: Any) -> None:
        super().__init__(metadata={"format": "date-time"}, **options)

    def read(self, value: Any, path: str) -> float:
        return read_time(value, path)


class ListField(Readable, fields.List[Any]):
    """A list. Its length is checked before any item is read, and the first bad item is the one named."""

    def __init__(self, item: Readable, fewest: int, most: int | Callable[[], int], **options: Any) -> None:
        self._read_item, self.size = item.read, Size(fewest, most)
        super().__init__(item, validate=self.size, **options)

    def read(self, value: Any, path: str) -> list[Any]:
        return [
            self._read_item(item, f"{path}.{index}") for index, item in enumerate(self.items(value, path))
        ]

    def items(self, value: Any, path: str) -> list[Any]:
        return read_list(value, path, self.size.min, self.size.max)
