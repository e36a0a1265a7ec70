"""Advice: the value of each action in a position, or of banking and throwing a hand."""

from typing import Any, NamedTuple, get_args

from marshmallow import Schema, fields

from farkle_arena.actions.admission import admit_advice
from farkle_arena.engine import MAX_DICE, State
from farkle_arena.http.serving.access import bearer_token
from farkle_arena.http.serving.context import settings
from farkle_arena.lab.advice import AdviceJson, advice_json, read_hand
from farkle_arena.solver.coach import Objective, available_coach
from farkle_arena.solver.partial_turn import PartialTurn
from farkle_arena.system.long_reads import long_read
from farkle_arena.wire.state import MAX_SCORE

from .games import EXAMPLE_STATE, AboutState
from .shapes.requests import ChoiceField, Readable
from .shapes.spec_fields import face, flag, whole
from .smorest import FastBlueprint

blueprint = FastBlueprint("advice", "Value a position's moves. No token, and nothing is stored.")


class HandSchema(Schema):
    points = whole("The turn's so far.", within=(0, MAX_SCORE))
    dice_left = whole("What a throw would use: all the dice after hot dice.", within=(1, MAX_DICE))
    sun_die_left = flag("With cosmic dice, whether the sun die is among fewer than five.", required=False)
    flash = face("With cosmic dice, the face that the throw must clear.", null=True, required=False)


class HandField(Readable, fields.Nested):
    def __init__(self) -> None:
        about = "Beside a state in phase `start`, it asks whether to bank these points or throw these dice."
        super().__init__(HandSchema, about=about, load_default=None)

    def read(self, value: Any, path: str) -> PartialTurn:
        return read_hand(value, path)


class AdviceRequest(NamedTuple):
    state: State
    objective: Objective | None
    hand: PartialTurn | None


class AdviceRequestSchema(AboutState):
    loads_into = AdviceRequest
    example = {"state": EXAMPLE_STATE}

    objective = ChoiceField(
        get_args(Objective),
        load_default=None,
        about="By default `win_probability` for a preset, else `expected_points`.",
    )
    hand = HandField()


@blueprint.operation("POST", "/v1/advice", token="optional", refuses=(403,))
@blueprint.arguments(AdviceRequestSchema)
def get_advice(asked: AdviceRequest) -> AdviceJson:
    """Value every legal action

    An arena may keep this route for its admin.
    """
    admit_advice(settings(), bearer_token)
    return long_read(lambda: advice_json(asked.state, asked.objective, asked.hand, available_coach))
