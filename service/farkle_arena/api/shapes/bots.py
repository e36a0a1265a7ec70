"""Owners, bots and their faults, and the request that a bot gets."""

from collections.abc import Callable
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validate

from farkle_arena.actions.bots import MAX_KEEP_OLD_SECONDS, BotChanges, BotRequest
from farkle_arena.bots.attendance import BOT_STATUSES
from farkle_arena.protocol.terms import (
    BOT_KINDS,
    DEFAULT_CONCURRENCY,
    DEFAULT_VERSION,
    MAX_BATCH_SIZE,
    MAX_CONCURRENCY,
    MAX_URL_LENGTH,
    MAX_VERSION_LENGTH,
    host_of,
)
from farkle_arena.serving.context import settings
from farkle_arena.store.bots import folded
from farkle_arena.tournament.game import FAULT_KINDS
from farkle_arena.wire import BadValue

from .play import LegalActionSchema, StateSchema
from .replies import Field, Reply, flag, many, moment, number, one, text, whole, word
from .requests import Name, Readable, Request, Whole, Word


class OwnerSchema(Reply):
    id = text()
    token = text("Shown this once.")


class IdentitySchema(Reply):
    id = text("The `owner_id` of what this token makes.")
    admin = flag()


class PingFaultSchema(Reply):
    kind = word(FAULT_KINDS)
    detail = text()
    mend = text("What to change.")
    status = whole(null=True)
    reply = text("As in a fault, and only for the bot's owner and the admin.", null=True)


class BotSchema(Reply):
    id = text()
    name = text()
    version = text()
    kind = word(BOT_KINDS)
    house = flag()
    description = text("How a house bot plays.", null=True)
    owner_id = text(null=True)
    url = text("Shown to the owner and the admin.", null=True)
    max_concurrency = whole(null=True)
    batch_size = whole(null=True)
    created_at = moment(null=True)
    status = word(BOT_STATUSES, "By its latest call or poll.")
    seen_at = moment("When it last answered a call, rightly or not, or polled.", null=True)
    practice_fault = one(
        PingFaultSchema,
        "Why its latest practice call failed, until it is up. The status is for the owner and the admin.",
        null=True,
    )


class BotWithSecretSchema(BotSchema):
    signing_secret = text("Shown this once. It verifies the arena's calls.")
    token = text("Shown this once, when the request made an owner.", null=True)


def _unlike_an_id(name: str) -> None:
    if folded(name).startswith("bot_"):
        raise ValidationError("may not start with bot_, as ids do")


class _Url(Readable, fields.String):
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


class Version(Name):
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
    echoed = tuple(BotWithSecretSchema().fields)

    name = Name(
        lambda: settings().max_name_length, _unlike_an_id, required=True, about="Unique, ignoring case."
    )
    kind = Word(
        ("http", "connected"), load_default="http", about="A connected bot polls for its calls. It is fixed."
    )
    url = _Url(
        load_default=None,
        about="Where each decision is posted. An http bot needs one; a connected one has none.",
    )
    max_concurrency = Whole(
        1, MAX_CONCURRENCY, load_default=DEFAULT_CONCURRENCY, about="Calls in flight, over all tournaments."
    )
    batch_size = Whole(1, MAX_BATCH_SIZE, load_default=1, about="Above 1, each call is an array of requests.")
    version = Version(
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

    keep_old_seconds = Whole(
        0, MAX_KEEP_OLD_SECONDS, load_default=0, about="Calls are signed with both secrets for so long."
    )


class DecisionSchema(Reply):
    protocol = whole()
    game_id = text("Opaque.")
    decision = whole("Counts every player's decisions in the game, from 0.")
    seat = whole("The bot's own, among the 2 to 6 of `state.players`.")
    timeout_ms = whole()
    state = one(StateSchema)
    legal_actions = many(one(LegalActionSchema), "Two or more.")
    practice = flag("A decision from no real game, which wakes the bot. It is never scored.", required=False)
    last_fault = word(FAULT_KINDS, "If the bot's previous decision in this game was a fault.", null=True)


class PingSchema(Reply):
    ok = flag("Whether the bot played a legal action.")
    latency_ms = number("Null if it gave no answer.", null=True)
    fault = one(PingFaultSchema, null=True)


class FaultSchema(Reply):
    kind = word(FAULT_KINDS)
    detail = text()
    mend = text("What to change.")
    at = moment()
    ladder = text("The ladder that its match was played for.", null=True)
    tournament_id = text()
    match_id = text()
    game = whole()
    request = one(DecisionSchema)
    status = whole(null=True)
    latency_ms = number()
    reply = text("Its start, once the URL has played a legal action.", null=True)
