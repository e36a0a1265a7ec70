"""One decision: the request that a bot gets, and what its reply means, however the two travel."""

from functools import lru_cache
from typing import Annotated, Any, NotRequired, TypedDict

import orjson

from farkle_arena.engine import DEFAULT_RULES, Action, IllegalMove, Move, Rules, find_move, matching_move
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import FaultKind, RefereedGame
from farkle_arena.wire import (
    BadValue,
    MoveJson,
    dump_json,
    dump_state,
    moves_fragment,
    parse_json,
    read_action,
)
from farkle_arena.wire.state import StateJson

from .faults import Failure

PROTOCOL = 1
_LONGEST_REMEMBERED = 256


class DecisionRequest(TypedDict):
    """What a bot is sent for one decision."""

    protocol: int
    game_id: Annotated[str, "Opaque."]
    decision: Annotated[int, "Counts every player's decisions in the game, from 0."]
    seat: Annotated[int, "The bot's own, among the 2 to 6 of `state.players`."]
    timeout_ms: int
    state: StateJson
    legal_actions: Annotated[list[MoveJson] | orjson.Fragment, "Two or more."]
    practice: NotRequired[
        Annotated[bool, "A decision from no real game, which wakes the bot. It is never scored."]
    ]
    last_fault: Annotated[FaultKind | None, "If the bot's previous decision in this game was a fault."]


def decision_request(
    game_id: str, game: RefereedGame, timeout_ms: int, practice: bool = False
) -> DecisionRequest:
    """The request for a game's waiting decision, for orjson to serialise."""
    state = game.state
    seat = state.current
    return {
        "protocol": PROTOCOL,
        "game_id": game_id,
        "decision": len(game.choices),
        "seat": seat,
        "timeout_ms": timeout_ms,
        "state": dump_state(state),
        "legal_actions": moves_fragment(game.moves),
        "last_fault": game.last_fault[seat],
        "practice": practice,
    }


@lru_cache(maxsize=64)
def practice_game(rules: Rules) -> RefereedGame:
    """A game at its first decision. Some rules have none, and then the default game stands in."""
    game = RefereedGame(rules, GameDice("practice", 0, 0))
    return practice_game(DEFAULT_RULES) if game.outcome else game


def judge_reply(reply: Any, game: RefereedGame) -> Move | Failure:
    """The move that a parsed reply makes, or why it makes none."""
    try:
        known = known_move(dump_json(reply), game)
        return known or find_move(game.state, read_action(reply, "reply", game.state.rules.cubes))
    except orjson.JSONEncodeError:
        return Failure("bad_reply", "The reply is nested too deep.")
    except BadValue as error:
        return Failure("bad_reply", "The reply is not an action.", f"{error}.")
    except IllegalMove as error:
        return Failure("illegal_action", f"The action is not legal ({error.code}).", str(error))


def known_move(text: bytes, game: RefereedGame) -> Move | None:
    """A short cut for legal replies: bots send the same few over and over."""
    if len(text) <= _LONGEST_REMEMBERED and (action := _remembered_action(text)):
        return matching_move(game.moves, action)
    return None


@lru_cache(maxsize=4096)
def _remembered_action(text: bytes) -> Action | None:
    try:
        return read_action(parse_json(text))
    except ValueError:
        return None
