"""Refereeing. The client holds the state."""

import secrets
from typing import NamedTuple, TypedDict

import orjson

from farkle_arena import engine
from farkle_arena.engine import MAX_PLAYERS, MIN_PLAYERS, Action, Dice, Event, Rules, State
from farkle_arena.game import referee
from farkle_arena.wire import BadValue, MoveJson, StateJson, dump_state, moves_fragment
from farkle_arena.wire.state import MAX_PLAYER_NAME

from .shapes.requests import BooleanField, IntegerField, ListField, NameField, Request, SecretField
from .shapes.rules import RulesField
from .shapes.typed import ActionField, DiceField, StateField, SunDieField
from .smorest import FastBlueprint

blueprint = FastBlueprint("games", "Referee a game. No token, and nothing is stored.")

EXAMPLE_STATE = {
    "players": [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 0}],
    "turn": {"points": 200, "roll": [1, 3, 4, 6]},
}


class GameRequest(NamedTuple):
    players: list[str]
    rules: Rules
    first: int
    random_first: bool


class GameRequestSchema(Request):
    loads_into = GameRequest
    example = {"players": ["Ann", "Bob"], "rules": "farkle"}

    players = ListField(NameField(MAX_PLAYER_NAME), MIN_PLAYERS, MAX_PLAYERS, required=True, about="Names.")
    rules = RulesField()
    first = IntegerField(0, MAX_PLAYERS - 1, load_default=0, about="The seat that throws first.")
    random_first = BooleanField(load_default=False, about="Let the server choose the first seat.")


class AboutState(Request):
    echoed = ("legal_actions", "events")

    state = StateField()


class AdvanceRequest(NamedTuple):
    state: State
    action: Action
    dice: Dice | None
    sun_die: int | None
    seed: str | None


class AdvanceRequestSchema(AboutState):
    loads_into = AdvanceRequest
    # It has no dice and no keep, so that it still works with any new game's state pasted in.
    example = {"state": {"players": EXAMPLE_STATE["players"]}, "action": {"type": "roll"}}

    action = ActionField()
    dice = DiceField(load_default=None, about="What the action's throw showed. Without it the server throws.")
    sun_die = SunDieField()
    seed = SecretField(
        load_default=None, about="Fixes the throw, unless `dice` does. Use a new one for each."
    )


class PositionJson(TypedDict):
    state: StateJson
    legal_actions: list[MoveJson] | orjson.Fragment
    events: list[Event]


def position_json(state: State, events: list[Event]) -> PositionJson:
    moves = moves_fragment(engine.legal_moves(state))
    return {"state": dump_state(state), "legal_actions": moves, "events": events}


@blueprint.operation("POST", "/v1/games")
@blueprint.arguments(GameRequestSchema)
def new_game(asked: GameRequest) -> PositionJson:
    """Start a game"""
    seats, first = len(asked.players), asked.first
    if first >= seats:
        raise BadValue("first", f"must be a seat from 0 to {seats - 1}, not {first}")
    if asked.random_first:
        if first:
            raise BadValue("first", "cannot be chosen when random_first is true")
        first = secrets.randbelow(seats)
    return position_json(engine.new_game(asked.rules, asked.players, first), [])


@blueprint.operation("POST", "/v1/games/advance")
@blueprint.arguments(AdvanceRequestSchema)
def advance_game(asked: AdvanceRequest) -> PositionJson:
    """Play an action

    Paste the last reply's `state`, and one of its `legal_actions` as `action`. The server throws the dice,
    unless you add your own as `dice`. A farkle passes the turn in the same call.
    An illegal move is a 422 whose `code` says why.
    """
    return position_json(*referee.play_action(*asked))
