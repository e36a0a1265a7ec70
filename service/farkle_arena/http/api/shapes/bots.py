"""The requests that register and change a bot."""

from collections.abc import Callable
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validate

from farkle_arena.actions.bots import MAX_KEEP_OLD_SECONDS, BotChanges, BotRequest
from farkle_arena.bots.terms import (
    DEFAULT_CONCURRENCY,
    DEFAULT_VERSION,
    MAX_BATCH_SIZE,
    MAX_CONCURRENCY,
    MAX_URL_LENGTH,
    MAX_VERSION_LENGTH,
    host_of,
)
from farkle_arena.http.serving.context import settings
from farkle_arena.store.bots.registry import folded
from farkle_arena.views.bots import BotWithSecretView
from farkle_arena.wire import BadValue

from .requests import ChoiceField, IntegerField, NameField, Readable, Request
from .spec_fields import Field


def _unlike_an_id(name: str) -> None:
    if folded(name).startswith("bot_"):
        raise ValidationError("may not start with bot_, as ids do")


class UrlField(Readable, fields.String):
    """An http or https URL. Where it may lead is for the action to check."""

    def __init__(self, **options: Any) -> None:
        super().__init__(validate=validate.Length(1, MAX_URL_LENGTH), **options)

    def read(self, value: Any, path: str) -> str:
        url = value.strip() if isinstance(value, str) else ""
        try:
            host_of(url)
        except ValueError as error:
            raise BadValue(path, str(error)) from None
        return url


class VersionField(NameField):
    """A label, which may be sent as a whole number."""

    def __init__(self, **options: Any) -> None:
        super().__init__(MAX_VERSION_LENGTH, **options)

    def read(self, value: Any, path: str) -> str:
        if type(value) is float and not value.is_integer():
            raise BadValue(path, f'must be in quotes, as "{value}": without them it is the same as {value}0')
        return super().read(str(int(value)) if type(value) in (int, float) else value, path)


class BotRequestSchema(Request):
    loads_into: ClassVar[Callable[..., Any]] = BotRequest
    example = {"name": "my-bot", "url": "http://127.0.0.1:8001/"}
    echoed = tuple(BotWithSecretView.__annotations__)

    name = NameField(
        lambda: settings().max_name_length, _unlike_an_id, required=True, about="Unique, ignoring case."
    )
    kind = ChoiceField(
        ("http", "connected"), load_default="http", about="A connected bot polls for its calls. It is fixed."
    )
    url = UrlField(
        load_default=None,
        about="Where each decision is posted. An http bot needs one; a connected one has none.",
    )
    max_concurrency = IntegerField(
        1, MAX_CONCURRENCY, load_default=DEFAULT_CONCURRENCY, about="Calls in flight, over all tournaments."
    )
    batch_size = IntegerField(
        1, MAX_BATCH_SIZE, load_default=1, about="Above 1, each call is an array of requests."
    )
    version = VersionField(
        load_default=DEFAULT_VERSION,
        about="Any short label. Change it with the bot's code.",
    )


class BotChangesSchema(BotRequestSchema):
    """The same fields, with none required and no defaults."""

    loads_into = BotChanges
    example = {"max_concurrency": 2}

    def on_bind_field(self, field_name: str, field_obj: Field) -> None:
        field_obj.required, field_obj.load_default = False, None


class RotationSchema(Request):
    example = {"keep_old_seconds": 86_400}
    may_be_empty = True

    keep_old_seconds = IntegerField(
        0, MAX_KEEP_OLD_SECONDS, load_default=0, about="Calls are signed with both secrets for so long."
    )
