"""What came back from a call, and the moves or failures that it means."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from farkle_arena.engine import Move
from farkle_arena.game.game import RefereedGame
from farkle_arena.wire import dump_json, parse_json

from .decisions import judge_reply, known_move
from .faults import REPLY_SHOWN, Failure

REPLY_BYTES = 65_536
REPLY_BYTES_PER_REQUEST = 2048  # More, for each request of a batch.
# These statuses mean "try later", so the bot counts as away without a practice call.
AWAY_STATUSES = (429, 502, 503, 504)


class LocalError(RuntimeError):
    """A call failed for a reason on this side, which is never a bot's fault."""


@dataclass(slots=True)
class Reply:
    """The result of one call. With a `failure`, the status and the body are as much as arrived."""

    status: int | None = None
    body: bytes = b""
    failure: Failure | None = None
    seconds: float = 0.0
    retry_after: float = 0.0  # Seconds for which the bot asked to be left alone.
    slept: bool = False  # It came so long after its deadline that the bot's computer must have been asleep.
    # After a timeout, this is done when the bot has stopped working on the call. Cancel it to hang up.
    unfinished: asyncio.Future[Any] | None = None

    @property
    def has_error_status(self) -> bool:
        return (self.status or 200) > 200

    @property
    def timed_out(self) -> bool:
        return self.failure is not None and self.failure.kind == "timeout"

    @property
    def shows_absence(self) -> bool:
        """Whether the call failed as calls do while their bot restarts or sleeps."""
        return self.status in AWAY_STATUSES or (self.failure is not None and self.failure.transient)


def max_reply(batch_size: int) -> int:
    return REPLY_BYTES + (REPLY_BYTES_PER_REQUEST * batch_size if batch_size > 1 else 0)


def too_large(most: int) -> Failure:
    return Failure("too_large", f"The reply is longer than {most} bytes.")


def bots_error(text: str) -> Failure:
    return Failure("bad_reply", "The bot gave an error instead of a reply.", text)


def judge(reply: Reply, games: Sequence[RefereedGame], batched: bool) -> list[Move | Failure]:
    """The move that a reply makes in each game, or why it makes none."""
    if failure := _bad_status(reply) or reply.failure:
        return [failure] * len(games)
    if not batched and (move := known_move(reply.body, games[0])):
        return [move]
    try:
        parsed = parse_json(reply.body)
    except orjson.JSONDecodeError as error:
        return [Failure("bad_reply", "The reply is not plain, uncompressed JSON.", f"{error}.")] * len(games)
    if not batched:
        return [judge_reply(parsed, games[0])]
    if not isinstance(parsed, list) or len(parsed) != len(games):
        detail = f"The reply to this batch must be an array of {len(games)} actions."
        return [Failure("bad_reply", detail)] * len(games)
    return list(map(_judge_item, parsed, games))


def _bad_status(reply: Reply) -> Failure | None:
    if not reply.has_error_status:
        return None
    followed = " Redirects are not followed." if 300 <= (reply.status or 0) < 400 else ""
    return Failure("bad_status", f"The status was {reply.status}, not 200.{followed}")


def _judge_item(item: Any, game: RefereedGame) -> Move | Failure:
    """In a batch, an error may stand in for one action, so that one crash does not spoil the others."""
    if isinstance(item, dict) and item.keys() == {"error"} and isinstance(item["error"], str):
        text = item["error"][:REPLY_SHOWN]
        return bots_error(text)._replace(item=text.encode())
    verdict = judge_reply(item, game)
    if isinstance(verdict, Failure):
        with suppress(orjson.JSONEncodeError):  # An item that is nested too deep is shown with its batch.
            return verdict._replace(item=dump_json(item)[:REPLY_SHOWN])
    return verdict
