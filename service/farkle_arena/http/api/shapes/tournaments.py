"""The requests that create, change and enter a tournament."""

from collections.abc import Callable
from typing import Any, ClassVar, cast

import orjson
from marshmallow import ValidationError, missing, validates_schema

from farkle_arena.actions.entries import EntryRequest
from farkle_arena.actions.terms import check_rotations
from farkle_arena.actions.tournaments import TournamentRequest
from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, MIN_TIMEOUT_MS
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS, usual_games
from farkle_arena.http.serving.context import settings
from farkle_arena.store.core import keys
from farkle_arena.tournament.formats import FORMATS
from farkle_arena.tournament.standings import RANK_BY
from farkle_arena.views.tournaments import TournamentView
from farkle_arena.wire import BadValue, Json, dump_json
from farkle_arena.wire.rules import rules_fingerprint
from farkle_arena.wire.values import shown

from .derived import descriptions
from .notifications import notify_url_field
from .requests import (
    BotReference,
    ChoiceField,
    IntegerField,
    ListField,
    NameField,
    Readable,
    Request,
    SecretField,
    TextField,
    TimeField,
)
from .rosters import RosterField
from .rules import RulesField
from .spec_fields import Field

_ABOUT = descriptions(TournamentView)


class _Entrants(ListField):
    def items(self, value: Any, path: str) -> list[Any]:
        if not isinstance(value, list):
            raise BadValue(path, f"must be a list of bots' ids or names, not {shown(value)}")
        if len(value) > self.size.max:
            raise BadValue(path, f"may have {self.size.max} bots, not {len(value)}", "too_many_entrants")
        return value


class TournamentRequestSchema(Request):
    loads_into: ClassVar[Callable[..., Any]] = TournamentRequest
    example: ClassVar[Json] = {
        "name": "First try",
        "bots": ["cautious", "bold", "random"],
        "games_per_match": 20,
    }
    echoed = tuple(TournamentView.__annotations__)

    name = NameField(lambda: settings().max_name_length, required=True)
    bots = _Entrants(
        BotReference(), 0, lambda: settings().max_entrants, load_default=list, about=_ABOUT["bots"]
    )
    rules = RulesField()
    format = ChoiceField(FORMATS, load_default="round_robin")
    rounds = IntegerField(1, 1000, load_default=None, about=_ABOUT["rounds"])
    players_per_game = IntegerField(MIN_SEATS, MAX_SEATS, load_default=2, about=_ABOUT["players_per_game"])
    games_per_match = IntegerField(2, 10**9, about=_ABOUT["games_per_match"])
    timeout_ms = IntegerField(
        MIN_TIMEOUT_MS, MAX_TIMEOUT_MS, load_default=DEFAULT_TIMEOUT_MS, about=_ABOUT["timeout_ms"]
    )
    seed = SecretField(load_default=None, about=_ABOUT["seed"])
    starts_at = TimeField(load_default=None, about=_ABOUT["starts_at"])
    entry = ChoiceField(("closed", "open"), load_default="closed", about=_ABOUT["entry"])
    rank_by = ChoiceField(RANK_BY, load_default="skill", about=_ABOUT["rank_by"])
    entry_code = SecretField(
        load_default=None,
        about="What an entry to an open tournament must quote. Case and spacing do not count.",
    )
    roster = RosterField()
    notify_url = notify_url_field()
    follows = TextField(
        "a tournament's id",
        load_default=None,
        about="An earlier tournament of yours, whose page then links to this one as its next round.",
    )

    @validates_schema(skip_on_field_errors=False)
    def _whole_rotations(self, loaded: Json, **_: Any) -> None:
        games, seats = loaded.get("games_per_match"), loaded.get("players_per_game")
        if games and seats:
            try:
                check_rotations(games, seats)
            except BadValue as error:
                raise ValidationError(error.problem, error.field) from None

    def value_of(self, field: Readable, name: str, body: Json) -> object:
        if name == "games_per_match" and body.get(name) is None:
            seats = self.value_of(cast(Readable, self.fields["players_per_game"]), "players_per_game", body)
            return usual_games(cast(int, seats))
        return super().value_of(field, name, body)

    def derived(self, loaded: Json, given: Json) -> Json:
        """The fingerprint is stored with an Idempotency-Key. It leaves out defaults, which may change."""
        asked = {field: value for field, value in loaded.items() if given.get(field) is not None}
        if "rules" in asked:
            asked["rules"] = orjson.Fragment(rules_fingerprint(asked["rules"]))
        usual = (
            {}
            if "games_per_match" in loaded
            else {"games_per_match": usual_games(loaded["players_per_game"])}
        )
        return {
            **usual,
            "fingerprint": keys.digest(dump_json(asked, option=orjson.OPT_SORT_KEYS).decode()),
        }


class TournamentChangesSchema(TournamentRequestSchema):
    """The same fields, with none required and no defaults. Null clears those that may be unset."""

    loads_into = dict
    example = {"games_per_match": 40}
    _CLEARABLE = ("starts_at", "entry_code", "roster", "notify_url", "rounds", "games_per_match")

    class Meta:
        exclude = ("follows",)

    def on_bind_field(self, field_name: str, field_obj: Field) -> None:
        field_obj.required, field_obj.load_default = False, missing
        field_obj.allow_none = field_name in self._CLEARABLE

    def value_of(self, field: Readable, name: str, body: Json) -> object:
        return Request.value_of(self, field, name, body)

    def derived(self, loaded: Json, given: Json) -> Json:
        return {name: None for name in self._CLEARABLE if name in given and given[name] is None}


class EntryRequestSchema(Request):
    loads_into = EntryRequest
    example = {"bot": "max-score"}

    bot = BotReference(required=True, about="An id or a name.")
    entry_code = SecretField(load_default=None)
