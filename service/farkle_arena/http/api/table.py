"""Keeping the score at a real table. The client holds the state."""

from typing import NamedTuple

from farkle_arena import engine
from farkle_arena.actions.admission import admit_advice
from farkle_arena.actions.autoplay import ADVISERS, autoplay
from farkle_arena.engine import MAX_DICE, MAX_PLAYERS, State
from farkle_arena.http.serving.access import bearer_token
from farkle_arena.http.serving.context import settings
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.wire import BadValue
from farkle_arena.wire.state import MAX_PLAYER_NAME, MAX_SCORE

from .games import AboutState, PositionJson, position_json
from .shapes.requests import ChoiceField, IntegerField, NameField, SecretField, ShareField
from .smorest import FastBlueprint

blueprint = FastBlueprint("table", "Keep the score at a real table. No token, and nothing is stored.")

_EXAMPLE_STATE = {
    "players": [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 0}, {"name": "Cy", "score": 850}]
}


class RecordRequest(NamedTuple):
    state: State
    points: int
    dice_left: int | None


class RecordRequestSchema(AboutState):
    loads_into = RecordRequest
    example = {"state": _EXAMPLE_STATE, "points": 650}

    points = IntegerField(0, MAX_SCORE, required=True, about="All that the turn banked, or 0 for a farkle.")
    dice_left = IntegerField(
        1,
        MAX_DICE,
        load_default=None,
        about="The dice that a bank left, without which it makes no offer; or the dice that farkled.",
    )


class JoinRequest(NamedTuple):
    state: State
    name: str


class JoinRequestSchema(AboutState):
    loads_into = JoinRequest
    example = {"state": _EXAMPLE_STATE, "name": "Dee"}

    name = NameField(MAX_PLAYER_NAME, required=True)


class LeaveRequest(NamedTuple):
    state: State
    player: int


class LeaveRequestSchema(AboutState):
    loads_into = LeaveRequest
    example = {"state": _EXAMPLE_STATE, "player": 1}

    player = IntegerField(0, MAX_PLAYERS - 1, required=True, about="A seat.")


class AutoplayRequest(NamedTuple):
    state: State
    bot: str
    mistakes: float
    seed: str | None


class AutoplayRequestSchema(AboutState):
    loads_into = AutoplayRequest
    example = {"state": _EXAMPLE_STATE, "bot": "cautious"}

    bot = ChoiceField(list(HOUSE_BOTS), required=True, about="A house bot.")
    mistakes = ShareField(load_default=0.0, about="How often it picks at random.")
    seed = SecretField(
        load_default=None, about="Fixes the turn's dice and picks. Use a new one for each turn."
    )


@blueprint.operation("POST", "/v1/games/record")
@blueprint.arguments(RecordRequestSchema)
def record_turn(asked: RecordRequest) -> PositionJson:
    """Record a whole turn

    It is played from phase `start` without its throws, and refused as its bank would be.
    """
    if asked.points > (most := MAX_SCORE - asked.state.players[asked.state.current].score):
        raise BadValue("points", f"can be {most} at most, since no score goes above {MAX_SCORE}")
    return position_json(*engine.record(asked.state, asked.points, asked.dice_left))


@blueprint.operation("POST", "/v1/games/join")
@blueprint.arguments(JoinRequestSchema)
def join_game(asked: JoinRequest) -> PositionJson:
    """Add a player

    They take a last seat, off the board. Nobody joins once the game's end has begun.
    """
    return position_json(*engine.join(asked.state, asked.name))


@blueprint.operation("POST", "/v1/games/leave")
@blueprint.arguments(LeaveRequestSchema)
def leave_game(asked: LeaveRequest) -> PositionJson:
    """Put a player out

    No seat is renumbered. Their turn passes on, and the last player in wins.
    """
    if asked.player >= (seats := len(asked.state.players)):
        raise BadValue("player", f"must be a seat from 0 to {seats - 1}, not {asked.player}")
    return position_json(*engine.leave(asked.state, asked.player))


@blueprint.operation("POST", "/v1/games/autoplay", token="optional", refuses=(403,))
@blueprint.arguments(AutoplayRequestSchema)
def autoplay_turn(asked: AutoplayRequest) -> PositionJson:
    """Let a house bot play the turn to its end

    An arena that keeps advice for its admin keeps `solver` and `max-score` too.
    """
    if asked.bot in ADVISERS:
        admit_advice(settings(), bearer_token)
    return position_json(*autoplay(*asked))
