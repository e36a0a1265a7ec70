"""The bot protocol: what is sent, how it is signed, and what a reply means."""

import base64
import hmac
import secrets
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import orjson

from farkle_arena.engine import Action, IllegalMove, Move, State, find_move, legal_moves
from farkle_arena.wire import BadValue, Json, dump_state, moves_fragment, parse_json, read_action

from .calls import Answer, Failure

PROTOCOL = 1
REPLY_BYTES = 65_536
REPLY_BYTES_PER_REQUEST = 2048  # More, for each request of a batch.


def decision_request(
    game_id: str, decision: int, state: State, timeout_ms: int, last_fault: str | None
) -> Json:
    """One request, for orjson to serialise."""
    return {
        "protocol": PROTOCOL,
        "game_id": game_id,
        "decision": decision,
        "seat": state.current,
        "timeout_ms": timeout_ms,
        "state": dump_state(state),
        "legal_actions": moves_fragment(legal_moves(state)),
        "last_fault": last_fault,
    }


def max_reply(batch_size: int) -> int:
    return REPLY_BYTES + (REPLY_BYTES_PER_REQUEST * batch_size if batch_size > 1 else 0)


class Signer:
    """Signs calls as the Standard Webhooks spec says."""

    def __init__(self, secret: str) -> None:
        self._keyed = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), digestmod="sha256")
        self._prefix, self._numbers = secrets.token_hex(8).encode(), count()

    def headers(self, body: bytes) -> list[bytes]:
        call_id, now = b"msg_%s%d" % (self._prefix, next(self._numbers)), b"%d" % time.time()
        signature = self._keyed.copy()
        signature.update(b"%s.%s.%s" % (call_id, now, body))
        return [
            b"webhook-id: " + call_id,
            b"webhook-timestamp: " + now,
            b"webhook-signature: v1," + base64.b64encode(signature.digest()),
        ]


def judge(answer: Answer, states: Sequence[State], batched: bool) -> list[Move | Failure]:
    """The move that a reply makes in each state, or why it makes none."""
    replies = _replies(answer, len(states), batched)
    if isinstance(replies, Failure):
        return [replies] * len(states)
    return [_move(reply, state) for reply, state in zip(replies, states, strict=True)]


def _replies(answer: Answer, expected: int, batched: bool) -> list[Any] | Failure:
    if answer.status != 200 and (answer.status or 0) >= 200:
        followed = " Redirects are not followed." if 300 <= (answer.status or 0) < 400 else ""
        return Failure("bad_status", f"The status was {answer.status}, not 200.{followed}")
    if answer.failure:
        return answer.failure
    try:
        reply = parse_json(answer.body)
    except orjson.JSONDecodeError as error:
        return Failure("bad_reply", "The reply is not plain, uncompressed JSON.", f"{error}.")
    if not batched:
        return [reply]
    if not isinstance(reply, list) or len(reply) != expected:
        return Failure("bad_reply", f"The reply to this batch must be an array of {expected} actions.")
    return reply


def _move(reply: Any, state: State) -> Move | Failure:
    try:
        return find_move(state, _action(reply))
    except BadValue as error:
        return Failure("bad_reply", "The reply is not an action.", f"{error}.")
    except IllegalMove as error:
        return Failure("illegal_action", f"The action is not legal ({error.code}).", str(error))


def _action(reply: Any) -> Action:
    """`read_action`, remembered by the fields that it reads. As JSON, since Python takes true for 1."""
    try:
        key = orjson.dumps((reply["type"], reply.get("keep"), reply.get("target")))
    except (TypeError, KeyError):
        return read_action(reply, "reply")
    return _remembered_action(key) if len(key) < 100 else read_action(reply, "reply")


@lru_cache(maxsize=1024)
def _remembered_action(key: bytes) -> Action:
    return read_action(dict(zip(Action._fields, orjson.loads(key), strict=True)), "reply")
