"""Turns a request's body or query into JSON values, within the limits."""

import re
from functools import cache
from typing import Any

import orjson
from flask import Request
from werkzeug.exceptions import ClientDisconnected, RequestEntityTooLarge

from farkle_arena.settings import Settings
from farkle_arena.wire import BadValue, Json, parse_json
from farkle_arena.wire.values import shown

from .context import settings
from .problems import Problem


def read_query(request: Request) -> Json:
    return {key: ",".join(values) or None for key, values in request.args.lists()}


def read_body(request: Request, may_be_empty: bool = False, any_values: bool = False) -> Json:
    """A JSON object, whatever the content type says. A request's body can be read once."""
    limits = settings()
    body = _bytes_of(request, limits.max_body_bytes)
    if may_be_empty and not body.strip():
        return {}
    try:
        value = parse_json(body)
    except orjson.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}" if body.strip() else "it is empty"
        raise Problem(400, "invalid_json", f"The body is not JSON in UTF-8: {cause}.") from None
    if not isinstance(value, dict):
        raise BadValue("body", f"must be a JSON object, not {shown(value)}")
    if any_values:
        return value
    # Most bodies cannot be over either limit, which is quicker to see than to walk them.
    brackets = body.count(b"[") + body.count(b"{")
    if brackets > limits.max_nesting or _long_digits(limits.max_number_digits).search(body):
        _check_size(value, limits)
    return value


def _bytes_of(request: Request, most: int) -> bytes:
    length = request.content_length
    if length is not None and length <= most:
        try:
            return request.input_stream.read(length)  # `get_data` would be a tenth of a score's cost.
        except OSError:
            raise ClientDisconnected from None
    body = request.get_data()
    if len(body) > most:
        raise RequestEntityTooLarge  # Werkzeug cuts a chunked body short in silence.
    return body


@cache
def _long_digits(most: int) -> re.Pattern[bytes]:
    return re.compile(rb"[0-9]{%d}" % (most + 1))


def _check_size(value: Any, limits: Settings) -> None:
    level, largest = [value], 10**limits.max_number_digits
    for _ in range(limits.max_nesting):
        inside = [item for outer in level for item in (outer.values() if type(outer) is dict else outer)]
        if any(type(item) in (int, float) and abs(item) >= largest for item in inside):
            raise BadValue(
                "body", f"has a number of more than {limits.max_number_digits} digits", "number_too_large"
            )
        if not (level := [item for item in inside if type(item) in (dict, list)]):
            return
    raise BadValue("body", f"is nested more than {limits.max_nesting} deep", "nested_too_deep")
