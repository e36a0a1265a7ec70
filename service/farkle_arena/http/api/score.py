"""Scoring throws."""

from typing import NamedTuple, TypedDict

import orjson

from farkle_arena.engine import DEFAULT_RULES, Dice, IllegalMove, ImpossibleThrow, Rules
from farkle_arena.wire import BadValue, ScoreJson, score_json

from .shapes.requests import ListField, Request
from .shapes.rules import PresetField, RulesField
from .shapes.typed import DiceField, DiceText, SunDieField
from .smorest import FastBlueprint

MAX_ROLLS = 1000

blueprint = FastBlueprint("score", "What a throw is worth. No token, and nothing is stored.")


class ScoreRequest(NamedTuple):
    dice: Dice
    rules: Rules
    sun_die: int | None


class ScoreRequestSchema(Request):
    loads_into = ScoreRequest
    example = {"dice": [1, 2, 2, 2, 3, 4]}

    dice = DiceField(throw=True, required=True)
    rules = RulesField()
    sun_die = SunDieField()


class ScoreQuery(Request):
    loads_into = ScoreRequest

    dice = DiceText(required=True, about="As `1,5,5`, `1 5 5` or `155`.", metadata={"examples": ["1,5,5"]})
    rules = PresetField(
        load_default=lambda: DEFAULT_RULES, about=f"A preset's name. The default is `{DEFAULT_RULES.base}`."
    )
    sun_die = SunDieField()


class BatchRequest(NamedTuple):
    rolls: list[Dice]
    rules: Rules


class BatchRequestSchema(Request):
    loads_into = BatchRequest
    example = {"rolls": [[1, 5, 5], [2, 3, 4, 6]], "rules": "five-dice"}

    rolls = ListField(DiceField(throw=True), 0, MAX_ROLLS, required=True)
    rules = RulesField()


class ScoresJson(TypedDict):
    results: list[ScoreJson | orjson.Fragment]


def _scored(rules: Rules, throw: Dice, field: str, sun_die: int | None = None) -> orjson.Fragment:
    try:
        return orjson.Fragment(score_json(rules, throw, sun_die))
    except ImpossibleThrow as error:
        raise BadValue(field if error.field == "dice" else error.field, error.problem) from None
    except IllegalMove as error:
        raise BadValue(field, str(error), error.code) from None


@blueprint.operation("POST", "/v1/score")
@blueprint.arguments(ScoreRequestSchema)
def score_throw(asked: ScoreRequest) -> ScoreJson | orjson.Fragment:
    """Score a throw"""
    return _scored(asked.rules, asked.dice, "dice", asked.sun_die)


@blueprint.operation("GET", "/v1/score")
@blueprint.arguments(ScoreQuery, "query")
def get_score(asked: ScoreRequest) -> ScoreJson | orjson.Fragment:
    """Score a throw given in the URL"""
    return _scored(asked.rules, asked.dice, "dice", asked.sun_die)


@blueprint.operation("POST", "/v1/score/batch")
@blueprint.arguments(BatchRequestSchema)
def score_batch(asked: BatchRequest) -> ScoresJson:
    """Score up to 1000 throws"""
    rules = asked.rules
    return {"results": [_scored(rules, throw, f"rolls.{index}") for index, throw in enumerate(asked.rolls)]}
