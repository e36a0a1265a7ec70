"""Where workers leave calls for connected bots, and where polls take them and leave the answers."""

import re
import secrets
from collections.abc import Sequence
from typing import Literal, NamedTuple

import orjson

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Command, Database
from farkle_arena.wire import dump_json

from . import exchange_scripts as scripts
from .exchange_scripts import ABSENT_SECONDS as ABSENT_SECONDS

AnswerKind = Literal["reply", "error", "away", "late"]
PollState = Literal["open", "over", "crowded", "deleted", "unidentified", "replaced"]

_DOWN_AFTER_SECONDS = 1.0  # Without a heartbeat from any API process.
_DELIVERIES_AT_ONCE = 1000
_CALL_ID = re.compile(r"call_[0-9a-f]{32}_[0-9a-f]{8}")


class Posting(NamedTuple):
    """A call as a worker leaves it."""

    bot_id: str
    call_id: str
    body: bytes
    in_hand_seconds: float  # For so long after taking it, its bot counts as there without polling.


class Answer(NamedTuple):
    """An answer as a client hands it in."""

    call_id: str
    kind: AnswerKind
    text: bytes  # The reply, the error, or the milliseconds for which the bot is away.


class Delivery(NamedTuple):
    """An answer as the worker gets it."""

    call_id: str
    kind: AnswerKind
    handed_at: float
    seconds: float  # From when the call was handed out to when it was answered.
    text: str


class ApiHealth(NamedTuple):
    """Whether the API has been able to serve polls. `down` lasts for five minutes at most."""

    down: bool
    stalled_at: float  # When the latest stall ended.

    def stalled_since(self, moment: float) -> bool:
        return self.down or self.stalled_at > moment


class CallState(NamedTuple):
    """What Redis knows of a call whose answer has not been delivered."""

    now: float
    answered: bool
    handed_at: float | None
    ignored_before: bool  # An earlier call with this body was lost, though its client kept polling.
    polled: bool  # The bot has had a poll open or a call in hand within ABSENT_SECONDS.
    polled_since_handed: bool
    api: ApiHealth


class Poll(NamedTuple):
    bot_id: str
    owner_id: str
    token_digest: str  # Checked each time that the poll looks for calls. Empty for the admin's.
    version: str = ""  # That of the code that answers. Checked likewise, unless it is empty.


class HandedCall(NamedTuple):
    call_id: str
    body: bytes


def new_call_id(digest: str) -> str:
    return f"call_{digest}_{secrets.token_hex(4)}"


def _api_health(now: float, beat_at: str | bytes | None, stalled_at: str | bytes | None) -> ApiHealth:
    return ApiHealth(bool(beat_at and now - float(beat_at) > _DOWN_AFTER_SECONDS), float(stalled_at or 0))


class Exchange:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis
        self._post, self._review, self._poll, self._beat = map(
            database.redis.register_script, (scripts.POST, scripts.REVIEW, scripts.POLL, scripts.BEAT)
        )

    def post(self, inbox_id: str, calls: Sequence[Posting]) -> None:
        self._post(args=[keys.inbox(inbox_id), *(value for call in calls for value in call)])

    def deliveries(self, inbox_id: str) -> list[Delivery]:
        """The answers that have come for a worker, after waiting up to a second for one."""
        inbox, pipeline = keys.inbox(inbox_id), self._redis.pipeline(transaction=False)
        first, rest = pipeline.blpop([inbox], 1).lpop(inbox, _DELIVERIES_AT_ONCE).execute()
        return [Delivery(*orjson.loads(packed)) for packed in [*(first or ())[1:], *(rest or ())]]

    def review(self, call: Posting) -> CallState | None:
        """None if Redis no longer has the call."""
        if (packed := self._review(args=[call.bot_id, call.call_id])) is None:
            return None
        now, state, handed, ignored, polled_until, poll_began_at, *api = orjson.loads(packed)
        handed_at = None if state == "waiting" else float(handed)
        return CallState(
            now=now,
            answered=state == "answered",
            handed_at=handed_at,
            ignored_before=bool(ignored),
            polled=float(polled_until or 0) > now,
            polled_since_handed=float(poll_began_at or 0) > (handed_at or now),
            api=_api_health(now, *api),
        )

    def offer_again(self, call: Posting) -> None:
        """Queue a call that was handed out, under the same id. The next review wakes a poll for it."""
        queue = keys.exchange(call.bot_id, "queue")
        self._database.commit(
            [], [("LREM", queue, 0, call.call_id), ("RPUSH", queue, call.call_id), ("EXPIRE", queue, 600)]
        )

    def give_up(self, call: Posting, ignored: bool) -> None:
        """Note that a call is lost. If an answer comes after all, the call is late when it is made again."""
        own = self._key_of(call)
        self._database.commit(
            [],
            [
                *self._unlisting(call),
                ("HSET", own, "state", "lost", "ignored", "1" * ignored),
                ("EXPIRE", own, 600),
            ],
        )

    def withdraw(self, call: Posting) -> None:
        self._database.commit([], [*self._unlisting(call), ("UNLINK", self._key_of(call))])

    def api_health(self) -> ApiHealth:
        return _api_health(
            self._database.now(), *self._redis.hmget(keys.POLLS_HEALTH, "beat_at", "stalled_at")
        )

    def poll(
        self, poll: Poll, name: str, answers: Sequence[Answer], *, first: bool, takes: bool, wait: float
    ) -> tuple[PollState, list[HandedCall]]:
        """Hand in answers and, if the poll `takes` calls, take its share or keep it open for `wait` seconds.

        `name` is the id of the poll's API process, a space, and an id of its own.
        """
        handed_in = [
            {"id": answer.call_id, "kind": answer.kind, "text": answer.text.decode()}
            for answer in answers
            if _CALL_ID.fullmatch(answer.call_id)  # An id becomes part of a key.
        ]
        given = {"name": name, "bot": poll.bot_id, "owner": poll.owner_id, "token": poll.token_digest}
        options = {
            "version": poll.version,
            "answers": handed_in,
            "first": first,
            "takes": takes,
            "wait": wait,
        }
        state, *taken = self._poll(args=[dump_json(given | options)])
        pairs = zip(taken[::2], taken[1::2], strict=True)
        return state.decode(), [HandedCall(call_id.decode(), body) for call_id, body in pairs]

    def beat(self, stalled: bool, has_polls: bool) -> bool:
        """Say that this API process can serve polls. Returns False if it has none, and no process has had."""
        return bool(self._beat(args=[int(stalled), int(has_polls)]))

    def stop_beating(self) -> None:
        self._redis.unlink(keys.POLLS_HEALTH)

    def _key_of(self, call: Posting) -> str:
        return keys.exchange(call.bot_id, call.call_id.rpartition("_")[0])

    def _unlisting(self, call: Posting) -> list[Command]:
        return [
            ("ZREM", keys.exchange(call.bot_id, "in-hand"), call.call_id),
            ("LREM", keys.exchange(call.bot_id, "queue"), 0, call.call_id),
        ]
