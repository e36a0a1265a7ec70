"""Dice, states and actions as requests give them. `wire` reads each whole, and a test holds it to these."""

from typing import Any

from marshmallow import Schema, fields, validate

from farkle_arena.engine import DICE_SETS, MAX_DICE, MAX_PLAYERS, MIN_PLAYERS, Action, Dice, State
from farkle_arena.wire import read_action, read_dice, read_state
from farkle_arena.wire.actions import ACTION_TYPES
from farkle_arena.wire.state import MAX_PLAYER_NAME, MAX_SCORE, PHASES, STATE_VERSION
from farkle_arena.wire.values import read_face

from .requests import NameField, Readable
from .rules import RulesField
from .spec_fields import Field, OpenSchema, face, flag, many, one, whole, word


class DiceField(Readable, fields.List[int]):
    """Dice as a list. With `throw`, the spec asks for at least one; the engine is what refuses none.

    Any set's faces are read, and the route holds them to the rules' own.
    """

    def __init__(self, throw: bool = False, **options: Any) -> None:
        super().__init__(
            face("1 to 6. Cosmic dice have 2 to 6, 10, and 0 for the sun."),
            validate=validate.Length(max=MAX_DICE),
            metadata={"minItems": int(throw)},
            **options,
        )

    def read(self, value: Any, path: str) -> Dice:
        return read_dice(value, path, cubes=None)


class DiceText(Readable, fields.String):
    """Dice in a URL."""

    def read(self, value: Any, path: str) -> Dice:
        return read_dice(value, path, cubes=None)


class SunDieField(Readable, fields.Integer):
    def __init__(self) -> None:
        about = (
            "With cosmic dice, the face on the sun die, which is also among `dice`. By default 0 if one is."
        )
        faces = sorted({face for cubes in DICE_SETS.values() for face in cubes.faces})
        super().__init__(validate=validate.OneOf(faces), about=about, load_default=None)

    def read(self, value: Any, path: str) -> int:
        return read_face(value, path)


def _count(low: int = 0, required: bool = False) -> Field:
    return whole(required=required, within=(low, MAX_SCORE))


def _seat(null: bool = False) -> Field:
    return whole(null=null, required=False, within=(0, MAX_PLAYERS - 1))


def _dice(about: str = "") -> Field:
    return many(face(), about, required=False, size=(0, MAX_DICE))


class TypedPlayerSchema(Schema):
    name = NameField(MAX_PLAYER_NAME)
    score = _count(-MAX_SCORE, required=True)
    on_board = flag("By default, whether the score is above 0.", required=False)
    crosses = _count()
    farkles = _count()
    out = flag(required=False)


class TypedTurnSchema(Schema):
    points = _count()
    roll = _dice()
    sun_die = face("By default 0 if the roll has the sun, else set aside.", null=True, required=False)
    flash = face("The face that the roll had to clear.", null=True, required=False)


class TypedOfferSchema(Schema):
    points = _count(1, required=True)
    dice_left = whole(within=(1, MAX_DICE))


class TypedStateSchema(Schema):
    version = whole(required=False, within=(STATE_VERSION, STATE_VERSION))
    rules = RulesField()
    phase = word(PHASES, "By default `keep` when there is a roll, else `start`.", required=False)
    current = _seat()
    players = many(one(TypedPlayerSchema), size=(MIN_PLAYERS, MAX_PLAYERS))
    turn = one(TypedTurnSchema, required=False)
    offer = one(TypedOfferSchema, null=True, required=False)
    closer = _seat(null=True)
    winner = _seat(null=True)
    first = _seat(null=True)


class StateField(Readable, fields.Nested):
    def __init__(self) -> None:
        super().__init__(TypedStateSchema, required=True)

    def read(self, value: Any, path: str) -> State:
        return read_state(value, path)


class ActionSchema(OpenSchema):
    type = word(ACTION_TYPES)
    keep = _dice("The dice to set aside, in phase `keep`.")
    target = whole("The seat to cross.", null=True, required=False, within=(0, MAX_PLAYERS - 1))


class ActionField(Readable, fields.Nested):
    def __init__(self) -> None:
        super().__init__(ActionSchema, required=True)

    def read(self, value: Any, path: str) -> Action:
        return read_action(value, path)
