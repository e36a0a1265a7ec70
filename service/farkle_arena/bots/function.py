"""A bot that is a Python function. It gets a call's request, and its reply is judged as a call's is."""

import time
from collections.abc import Callable
from typing import Any

import orjson

from farkle_arena.engine import Move
from farkle_arena.game.game import RefereedGame
from farkle_arena.system.latency import bucket_of
from farkle_arena.wire import Json, dump_json, parse_json

from .base import Bot
from .decisions import decision_request, judge_reply, known_move
from .faults import FAILED_CALLS_TO_FORFEIT_MATCH, REPLY_SHOWN, Failure, Fault
from .programs.python_runner import encode_action
from .terms import DEFAULT_TIMEOUT_MS

Decide = Callable[[Json], Any]


def plain_request(game_id: str, game: RefereedGame) -> Json:
    """The request as a served bot has it after parsing: plain values that nobody else holds."""
    request: Json = orjson.loads(dump_json(decision_request(game_id, game, DEFAULT_TIMEOUT_MS)))
    return request


class FunctionBot(Bot):
    """It has no deadline, and what it raises reaches the caller."""

    def __init__(self, function: Decide) -> None:
        super().__init__()
        self._function = function

    async def decide(self, game: RefereedGame) -> Move | Fault:
        request, began = plain_request(game.id, game), time.perf_counter()
        reply, failure = _as_json(self._function(request))
        seconds = time.perf_counter() - began
        self.latency[bucket_of(seconds * 1000)] += 1
        verdict = failure or known_move(reply, game) or judge_reply(parse_json(reply), game)
        if not isinstance(verdict, Failure):
            self.failures = 0
            return verdict
        self.failures += 1
        self.out |= self.failures >= FAILED_CALLS_TO_FORFEIT_MATCH
        request = plain_request(game.id, game)  # The function may have changed its own.
        fault = Fault(game.number, time.time(), verdict, request, None, seconds, reply[:REPLY_SHOWN])
        self.faults.append(fault)
        return fault


def _as_json(action: object) -> tuple[bytes, Failure | None]:
    try:
        reply = encode_action(action).encode()
        parse_json(reply)
    except (TypeError, ValueError, RecursionError) as error:
        return b"", Failure("bad_reply", "What it returned is not JSON.", f"{error}.")
    return reply, None
