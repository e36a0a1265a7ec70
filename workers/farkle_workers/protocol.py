"""What the reply to a call means: its status, its size, and the decisions in it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import orjson

from farkle_arena.engine import Move
from farkle_arena.protocol.decisions import judge_reply
from farkle_arena.protocol.faults import REPLY_SHOWN, Failure
from farkle_arena.tournament.game import Game
from farkle_arena.wire import parse_json

from .transports.calls import Call

REPLY_BYTES = 65_536
REPLY_BYTES_PER_REQUEST = 2048  # More, for each request of a batch.
AWAY_STATUSES = (429, 502, 503, 504)  # HTTP defines these as "not now", so no practice call must confirm it.


def max_reply(batch_size: int) -> int:
    return REPLY_BYTES + (REPLY_BYTES_PER_REQUEST * batch_size if batch_size > 1 else 0)


def shows_absence(call: Call) -> bool:
    """Whether a call failed as calls do while their bot restarts or sleeps."""
    return call.status in AWAY_STATUSES or (call.failure is not None and call.failure.may_pass)


def has_error_status(call: Call) -> bool:
    return (call.status or 200) > 200


def judge(call: Call, games: Sequence[Game], batched: bool) -> list[Move | Failure]:
    """The move that a reply makes in each game, or why it makes none."""
    replies = _replies(call, len(games), batched)
    if isinstance(replies, Failure):
        return [replies] * len(games)
    return list(map(_judge_item if batched else judge_reply, replies, games))


def _judge_item(item: Any, game: Game) -> Move | Failure:
    """In a batch, an error may stand in for one action, so that one crash does not spoil the others."""
    if isinstance(item, dict) and item.keys() == {"error"} and isinstance(item["error"], str):
        text = item["error"][:REPLY_SHOWN]
        return Failure("bad_reply", "The bot gave an error instead of a reply.", text, item=text.encode())
    verdict = judge_reply(item, game)
    if isinstance(verdict, Failure):
        with suppress(orjson.JSONEncodeError):  # An item that is nested too deep is shown with its batch.
            return verdict._replace(item=orjson.dumps(item)[:REPLY_SHOWN])
    return verdict


def _replies(call: Call, expected: int, batched: bool) -> list[Any] | Failure:
    if has_error_status(call):
        followed = " Redirects are not followed." if 300 <= (call.status or 0) < 400 else ""
        return Failure("bad_status", f"The status was {call.status}, not 200.{followed}")
    if call.failure:
        return call.failure
    try:
        reply = parse_json(call.reply)
    except orjson.JSONDecodeError as error:
        return Failure("bad_reply", "The reply is not plain, uncompressed JSON.", f"{error}.")
    if not batched:
        return [reply]
    if not isinstance(reply, list) or len(reply) != expected:
        return Failure("bad_reply", f"The reply to this batch must be an array of {expected} actions.")
    return reply
