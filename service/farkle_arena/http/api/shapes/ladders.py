"""The requests that create, change and enter a ladder."""

from collections.abc import Callable
from typing import Any, ClassVar

from marshmallow import missing

from farkle_arena.actions.ladder_organising import LadderRequest
from farkle_arena.http.serving.context import settings
from farkle_arena.views.ladders import LadderStandingsView
from farkle_arena.wire import Json

from .notifications import notify_url_field
from .requests import NameField, Request, SecretField, TimeField
from .rosters import RosterField
from .rules import RulesField
from .spec_fields import Field


class LadderRequestSchema(Request):
    loads_into: ClassVar[Callable[..., Any]] = LadderRequest
    example: ClassVar[Json] = {"name": "Autumn course", "roster": ["Student 1", "Student 2"]}
    echoed = tuple(LadderStandingsView.__annotations__)

    name = NameField(lambda: settings().max_name_length, required=True)
    rules = RulesField()
    closes_at = TimeField(
        load_default=None, about="With its zone. Nothing that is played from then on counts."
    )
    entry_code = SecretField(
        load_default=None, about="What an entry must quote, unless there is a roster. Case does not count."
    )
    roster = RosterField()
    notify_url = notify_url_field()


class LadderChangesSchema(LadderRequestSchema):
    """The same fields, with none required and no defaults. Null clears those that may be unset."""

    loads_into = dict
    example = {"name": "Spring course"}
    _CLEARABLE = ("closes_at", "entry_code", "roster", "notify_url")

    def on_bind_field(self, field_name: str, field_obj: Field) -> None:
        field_obj.required, field_obj.load_default = False, missing
        field_obj.allow_none = field_name in self._CLEARABLE

    def derived(self, loaded: Json, given: Json) -> Json:
        return {name: None for name in self._CLEARABLE if name in given and given[name] is None}


class LadderEntryRequestSchema(Request):
    may_be_empty = True
    example = {"entry_code": "bdk-mqr-tvx"}

    entry_code = SecretField(load_default=None, about="The ladder's code, or a personal one from its roster.")
