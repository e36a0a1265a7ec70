"""Where every error gets its status. The API sends it as RFC 9457 problem+json, the pages as HTML."""

import logging
from http import HTTPStatus
from typing import Annotated, TypedDict

from flask import Response, current_app, request
from redis.exceptions import RedisError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from farkle_arena.actions.errors import Forbidden, Unidentified
from farkle_arena.engine import IllegalMove, ImpossibleThrow
from farkle_arena.store.core.errors import Conflict, NotFound, OverLimit, Refusal, TooOften, Unavailable
from farkle_arena.system.logs import log
from farkle_arena.wire import BadValue, dump_json

from .context import request_id, settings

PROBLEM_JSON = "application/problem+json"
# Python's own phrases differ between its versions, and the spec must not.
TITLES = {
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    409: "Conflict",
    413: "Content Too Large",
    415: "Unsupported Media Type",
    422: "Unprocessable Content",
    429: "Too Many Requests",
    503: "Service Unavailable",
}
_STATUSES = {
    Unidentified: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    OverLimit: 422,
    TooOften: 429,
    Unavailable: 503,
}
MOST_ERRORS_SHOWN = 10


class Problem(Exception):
    """An error with its HTTP status. `code` is stable. `detail` names the cause and the mend."""

    def __init__(self, status: int, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail, self.retry_after = status, code, detail, retry_after


class BadFields(Problem):
    """A request with bad values, each under its field's path."""

    def __init__(self, errors: list[BadValue]) -> None:
        errors = errors[:MOST_ERRORS_SHOWN]
        super().__init__(422, errors[0].code, " ".join(_sentence(str(error)) for error in errors))
        self.errors = {error.field: [error.problem] for error in errors}


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, Refusal):
        return _from_refusal(error)
    if isinstance(error, BadValue):
        return BadFields([error])
    if isinstance(error, ImpossibleThrow):
        return BadFields([BadValue(error.field, error.problem)])
    if isinstance(error, IllegalMove):
        return Problem(422, error.code, str(error))
    if isinstance(error, RedisError):
        return _from_refusal(current_app.config["STORE"].database.explain(error))
    if isinstance(error, HTTPException) and error.code and error.code < 500:
        return _from_werkzeug(error, error.code)
    log("request_failed", logging.ERROR, request_id=request_id())
    return Problem(500, "internal_error", f"The arena went wrong. Its log has request {request_id()}.")


def _from_refusal(refusal: Refusal) -> Problem:
    status = next(status for kind, status in _STATUSES.items() if isinstance(refusal, kind))
    return Problem(status, refusal.code, refusal.detail, refusal.retry_after)


def _from_werkzeug(error: HTTPException, status: int) -> Problem:
    if status == 404:
        return Problem(404, "not_found", "There is no such route. See /docs for all of them.")
    if isinstance(error, MethodNotAllowed):
        return Problem(
            405, "method_not_allowed", f"This route takes {_allowed(error)}, not {request.method}."
        )
    if status == 413:
        return Problem(
            413, "too_large", f"A body may have {settings().max_body_bytes} bytes. Send less at once."
        )
    return Problem(status, HTTPStatus(status).name.lower(), error.description or error.name)


def _allowed(error: MethodNotAllowed) -> str:
    return ", ".join(sorted(error.valid_methods or ()))


class ProblemJson(TypedDict):
    type: str
    title: str
    status: int
    code: Annotated[str, "Stable. Later releases may add codes."]
    detail: Annotated[str, "The cause, and what to change."]
    errors: Annotated[dict[str, list[str]], "By field path."]


def problem_response(error: Exception) -> Response:
    problem = as_problem(error)
    body: ProblemJson = {
        "type": "about:blank",
        "title": TITLES.get(problem.status) or HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.detail,
        "errors": problem.errors if isinstance(problem, BadFields) else {},
    }
    response = Response(dump_json(body), problem.status, content_type=PROBLEM_JSON)
    if problem.retry_after is not None:
        response.headers["Retry-After"] = str(problem.retry_after)
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, MethodNotAllowed):
        response.headers["Allow"] = _allowed(error)
    return response
