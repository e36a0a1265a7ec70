"""Tournaments and entries."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, ClassVar, cast

import orjson
from marshmallow import Schema, ValidationError, missing, validates_schema

from farkle_arena.actions.entries import EntryRequest
from farkle_arena.actions.terms import check_rotations
from farkle_arena.actions.tournaments import TournamentRequest
from farkle_arena.bots.attendance import BOT_STATUSES
from farkle_arena.engine import DEFAULT_RULES, Rules
from farkle_arena.protocol.terms import BOT_KINDS, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, MIN_TIMEOUT_MS
from farkle_arena.serving.context import settings
from farkle_arena.store import keys
from farkle_arena.store.records import STATUSES
from farkle_arena.tournament.formats import FORMATS
from farkle_arena.tournament.seating import MAX_SEATS, MIN_SEATS, usual_games
from farkle_arena.tournament.standings import FIGURES, RANK_BY
from farkle_arena.wire import BadValue, Json
from farkle_arena.wire.rules import LATER_OPTIONS
from farkle_arena.wire.values import shown

from .replies import Field, Reply, flag, many, moment, number, one, text, whole, word
from .requests import BotReference, Name, Readable, Request, Secret, Several, Text, Time, Whole, Word
from .rules import RulesField, RulesSchema


class _Entrants(Several):
    def items(self, value: Any, path: str) -> list[Any]:
        if not isinstance(value, list):
            raise BadValue(path, f"must be a list of bots' ids or names, not {shown(value)}")
        if len(value) > self.size.max:
            raise BadValue(path, f"may have {self.size.max} bots, not {len(value)}", "too_many_entrants")
        return value


class _Terms(Schema):
    """What a tournament's creator chooses, and everyone can read."""

    name = Name(lambda: settings().max_name_length, required=True)
    bots = _Entrants(
        BotReference(),
        0,
        lambda: settings().max_entrants,
        load_default=list,
        about="In seed order. List your own bots and house bots, by id or name; replies give ids.",
    )
    rules = RulesField()
    format = Word(FORMATS, load_default="round_robin")
    rounds = Whole(1, 1000, load_default=None, about="In a Swiss. By default, enough to find a winner.")
    players_per_game = Whole(
        MIN_SEATS,
        MAX_SEATS,
        load_default=2,
        about="More than two only in a round robin. A match is then a table.",
    )
    games_per_match = Whole(
        2, 10**9, about="A multiple of `players_per_game`. By default, the one nearest 100."
    )
    timeout_ms = Whole(
        MIN_TIMEOUT_MS, MAX_TIMEOUT_MS, load_default=DEFAULT_TIMEOUT_MS, about="For each call."
    )
    seed = Secret(
        load_default=None, about="Shown once the tournament has ended. Whoever chooses it knows the dice."
    )
    starts_at = Time(
        load_default=None,
        about="With its zone; `2027-01-05 14:30 UTC` is read too. Without it, a closed one starts at once.",
    )
    entry = Word(
        ("closed", "open"),
        load_default="closed",
        about="While an `open` one is scheduled, each owner may enter a bot.",
    )
    rank_by = Word(
        RANK_BY,
        load_default="skill",
        about="`skill` takes the luck out of ranks, a Swiss's pairings and a knockout's matches.",
    )


class EntrantSchema(Reply):
    id = text()
    name = text()
    version = text("As it was at the start, or before that at its entry.", null=True)
    kind = word(BOT_KINDS)
    house = flag()
    disqualified = flag("Its matches are struck out. Also true for a bot that is `withdrawn`.")
    withdrawn = flag("It was borrowed from a ladder, and its owner took it off. Nobody disqualified it.")
    status = word(BOT_STATUSES, "The bot's, as it is now.")
    seen_at = moment(null=True)


class ProgressSchema(Reply):
    games_done = whole()
    games_total = whole()
    eta_seconds = number(null=True)


class TournamentSchema(Reply, _Terms):
    id = text()
    owner_id = text()
    ladder = text("Each match of a ladder is a tournament of its own, which no list has.", null=True)
    follows = text("The id of the tournament that this is a later round of.", null=True)
    status = word(STATUSES)
    reason = text(
        "Why it failed or was cancelled by the arena. While it is running, why play has stopped.", null=True
    )
    ranked_by = word(FIGURES, "The field that ranks a row of the standings, given `format` and `rank_by`.")
    needs_entry_code = flag()
    entrants = many(one(EntrantSchema))
    progress = one(ProgressSchema)
    seed_hash = text("SHA-256 of the seed.")
    seed_chosen = flag("The creator chose the seed, and so knew the dice.")
    created_at = moment()
    started_at = moment(null=True)
    ended_at = moment(null=True)
    rules = one(RulesSchema)  # type: ignore[assignment]


class TournamentRequestSchema(Request, _Terms):
    loads_into: ClassVar[Callable[..., Any]] = TournamentRequest
    example: ClassVar[Json] = {
        "name": "First try",
        "bots": ["cautious", "bold", "random"],
        "games_per_match": 20,
    }
    echoed = tuple(TournamentSchema().fields)

    entry_code = Secret(
        load_default=None,
        about="What an entry to an open tournament must quote. Case and spacing do not count.",
    )
    follows = Text(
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
        if "rules" in asked:  # In the order of their fields, as stored fingerprints have them.
            asked["rules"] = orjson.Fragment(orjson.dumps(_fingerprinted(asked["rules"])))
        usual = (
            {}
            if "games_per_match" in loaded
            else {"games_per_match": usual_games(loaded["players_per_game"])}
        )
        return {
            **usual,
            "fingerprint": keys.digest(orjson.dumps(asked, option=orjson.OPT_SORT_KEYS).decode()),
        }


class TournamentChangesSchema(TournamentRequestSchema):
    """The same fields, with none required and no defaults. Null clears those that may be unset."""

    loads_into = dict
    example = {"games_per_match": 40}
    _CLEARABLE = ("starts_at", "entry_code", "rounds", "games_per_match")

    class Meta:
        exclude = ("follows",)

    def on_bind_field(self, field_name: str, field_obj: Field) -> None:
        field_obj.required, field_obj.load_default = False, missing
        field_obj.allow_none = field_name in self._CLEARABLE

    def value_of(self, field: Readable, name: str, body: Json) -> object:
        return Request.value_of(self, field, name, body)

    def derived(self, loaded: Json, given: Json) -> Json:
        return {name: None for name in self._CLEARABLE if name in given and given[name] is None}


class EntryCodeSchema(Reply):
    entry_code = text("Null if there is none, or if only its digest was stored.", null=True)


def _fingerprinted(rules: Rules) -> Json:
    """The options that the first release lacked count only where they are in use."""
    unused = [name for name in LATER_OPTIONS if getattr(rules, name) == getattr(DEFAULT_RULES, name)]
    return {name: value for name, value in asdict(rules).items() if name not in unused}


class EntryRequestSchema(Request):
    loads_into = EntryRequest
    example = {"bot": "max-score"}

    bot = BotReference(required=True, about="An id or a name.")
    entry_code = Secret(load_default=None)
