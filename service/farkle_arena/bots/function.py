"""A bot that is a Python function. It gets a call's request, and its reply is judged as a call's is."""

import json
import time
import traceback
from collections.abc import Callable
from typing import Any

import orjson

from farkle_arena.engine import Move, Rules
from farkle_arena.game.game import Game
from farkle_arena.system.latency import bucket_of
from farkle_arena.wire import Json, dump_json, parse_json

from .base import Bot
from .decisions import decision_request, judge_reply, known_move, practice_game
from .faults import FAILURES_TO_FORFEIT, REPLY_SHOWN, Failure, Fault
from .terms import DEFAULT_TIMEOUT_MS

Decide = Callable[[Json], Any]
_encode = json.JSONEncoder(allow_nan=False).encode  # What a served bot could write, and no more.


def plain_request(
    game_id: str, game: Game, timeout_ms: int = DEFAULT_TIMEOUT_MS, practice: bool = False
) -> Json:
    """The request as a served bot has it after parsing: plain values that nobody else holds."""
    request: Json = orjson.loads(dump_json(decision_request(game_id, game, timeout_ms, practice)))
    return request


class FunctionBot(Bot):
    """With `timeout_ms` it is treated as a served bot: an exception is a fault, and so is a late return.

    Without, it has no deadline, and what it raises reaches the caller.
    """

    def __init__(self, function: Decide, timeout_ms: int | None = None) -> None:
        super().__init__()
        self.function, self._timeout_ms = function, timeout_ms

    async def decide(self, game: Game) -> Move | Fault:
        timeout_ms = self._timeout_ms or DEFAULT_TIMEOUT_MS
        request, began = plain_request(game.id, game, timeout_ms), time.perf_counter()
        reply, failure, trace = self._call(request)
        seconds = time.perf_counter() - began
        self.latency[bucket_of(seconds * 1000)] += 1
        if self._timeout_ms and not failure and seconds * 1000 > timeout_ms:
            failure = Failure(
                "timeout", f"It returned after {seconds * 1000:,.0f} ms, and had {timeout_ms:,}."
            )
        verdict = failure or known_move(reply, game) or judge_reply(parse_json(reply), game)
        if not isinstance(verdict, Failure):
            self.failures = 0
            return verdict
        self.failures += 1
        self.out |= self.failures >= FAILURES_TO_FORFEIT
        request = plain_request(game.id, game, timeout_ms)  # The function may have changed its own.
        fault = Fault(
            game.number, time.time(), verdict, request, None, seconds, reply[:REPLY_SHOWN], traceback=trace
        )
        self.faults.append(fault)
        return fault

    def practise(self, rules: Rules) -> None:
        """A call that is neither timed nor judged, in which it may load what it needs."""
        timeout_ms = self._timeout_ms or DEFAULT_TIMEOUT_MS
        self._call(plain_request("practice", practice_game(rules), timeout_ms, practice=True))

    def _call(self, request: Json) -> tuple[bytes, Failure | None, str]:
        """The reply as JSON, or else why there is none, with the function's traceback if it raised."""
        try:
            action = self.function(request)
        except (Exception, SystemExit) as error:
            if self._timeout_ms is None:
                raise
            own_frames = error.__traceback__ and error.__traceback__.tb_next
            trace = "".join(traceback.format_exception(type(error), error, own_frames, limit=-20))
            return b"", Failure("bad_reply", f"It raised {type(error).__name__}."), trace
        try:
            reply = _encode(action).encode()
            parse_json(reply)
        except (TypeError, ValueError, RecursionError) as error:
            return b"", Failure("bad_reply", "What it returned is not JSON.", f"{error}."), ""
        return reply, None, ""
