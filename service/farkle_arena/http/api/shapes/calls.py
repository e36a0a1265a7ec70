"""A connected bot's poll."""

from typing import Any

import orjson
from marshmallow import fields

from farkle_arena.actions.calls import DEFAULT_WAIT_MS, MAX_WAIT_MS, PollRequest
from farkle_arena.bots.faults import REPLY_SHOWN
from farkle_arena.store.bots.exchange import Answer
from farkle_arena.wire import BadValue, dump_json
from farkle_arena.wire.values import read_bool, read_int, read_object, shown

from .bots import VersionField
from .requests import BooleanField, IntegerField, ListField, Readable, Request, TextField

MOST_ANSWERS = 256  # In one poll.
_LONGEST_PAUSE_MS = 10**12


class AnswerSchema(Request):
    call_id = TextField("a call's id", required=True)
    reply = fields.Raw(metadata={"description": "What an HTTP bot would reply: an array for a batch."})
    error = TextField("text", about="Instead of a reply: what went wrong. It is a `bad_reply`.")
    late = BooleanField(about="Instead of a reply: the bot gave none in time. It is a `timeout`.")
    away = BooleanField(about="Instead of a reply: hands the call back, as an HTTP bot's 503 does.")
    retry_after_ms = IntegerField(0, _LONGEST_PAUSE_MS, about="With `away`: as an HTTP bot's `Retry-After`.")


class _Answer(Readable, fields.Nested):
    """Only the envelope is checked. A bad reply is that call's fault, and must not refuse the others."""

    def read(self, value: Any, path: str) -> Answer:
        read_object(value, path, self.schema.fields)
        call_id, error = value.get("call_id"), value.get("error")
        if not isinstance(call_id, str):
            raise BadValue(f"{path}.call_id", f"must be a call's id, not {shown(call_id)}")
        if value.get("away") is not None and read_bool(value["away"], f"{path}.away"):
            pause = read_int(value.get("retry_after_ms") or 0, f"{path}.retry_after_ms", 0, _LONGEST_PAUSE_MS)
            return Answer(call_id, "away", b"%d" % pause)
        if value.get("late") is not None and read_bool(value["late"], f"{path}.late"):
            return Answer(call_id, "late", b"")
        if error is not None:
            if not isinstance(error, str):
                raise BadValue(f"{path}.error", f"must be text, not {shown(error)}")
            return Answer(call_id, "error", error[:REPLY_SHOWN].encode())
        try:
            return Answer(call_id, "reply", dump_json(value.get("reply")))
        except orjson.JSONEncodeError:
            return Answer(call_id, "error", b"The reply is nested too deep.")


class PollSchema(Request):
    loads_into = PollRequest
    example = {
        "answers": [{"call_id": "call_5d1c0f3a9b7e2468", "reply": {"type": "bank", "keep": [1]}}],
        "wait_ms": 0,
    }
    carries_replies = True

    answers = ListField(
        _Answer(AnswerSchema), 0, MOST_ANSWERS, load_default=list, about="A late or unknown one is ignored."
    )
    wait_ms = IntegerField(0, MAX_WAIT_MS, load_default=DEFAULT_WAIT_MS, about="How long to wait for calls.")
    version = VersionField(
        load_default=None, about="If the bot's is another, the poll is refused, answers and all."
    )
