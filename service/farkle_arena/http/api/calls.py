"""The route at which connected bots take their calls."""

from typing import Annotated, TypedDict

import orjson
from flask import request

from farkle_arena.actions import calls
from farkle_arena.bots.decisions import DecisionRequest
from farkle_arena.http.serving.access import actor, bearer_token, recall_actor
from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.observing import mark_as_poll

from .shapes.calls import PollSchema
from .smorest import FastBlueprint

blueprint = FastBlueprint("calls", "Play from behind NAT: a connected bot polls for its calls.", stored=True)
blueprint.before_request(recall_actor)


class CallJson(TypedDict):
    call_id: str
    body: Annotated[
        DecisionRequest | list[DecisionRequest] | orjson.Fragment,
        "What an HTTP bot would be sent: an array for a batch.",
    ]


class CallsJson(TypedDict):
    calls: Annotated[list[CallJson], "Each one's deadline has begun."]


@blueprint.operation(
    "POST", "/v1/bots/<name:bot_id>/calls", token="required", refuses=(403, 409, 429), counted=False
)
@blueprint.arguments(PollSchema)
def poll_for_calls(wanted: calls.PollRequest, bot_id: str) -> CallsJson:
    """Hand in answers, and wait for calls

    For the owner of a connected bot. It is not counted as a write.
    """
    mark_as_poll()
    client = request.environ.get("gunicorn.socket")
    handed = calls.poll(
        store(), actor(), bearer_token() or "", bot_id, wanted, client.fileno() if client else None
    )
    return {"calls": [{"call_id": one.call_id, "body": orjson.Fragment(one.body)} for one in handed]}
