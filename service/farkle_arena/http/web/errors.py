"""Errors as pages, for browsers alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from flask import Response, request

from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.problems import Problem, problem_response
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.store.tournaments.records import Tournament

from .rendering import add_security_headers, render


class Link(NamedTuple):
    name: str
    address: str


class Missing(Problem):
    """A 404 whose page offers links back to where its reader came from."""

    def __init__(self, detail: str, back: Sequence[Link]) -> None:
        super().__init__(404, "not_found", detail)
        self.back = back


def wants_page() -> bool:
    """Whether a browser is asking. JSON comes first so that it wins the tie of `*/*`, which curl sends."""
    return request.accept_mimetypes.best_match(("application/json", "text/html")) == "text/html"


def error_response(error: Exception) -> Response:
    """The API's answer to an error, which a browser gets as a page."""
    response = problem_response(error)
    if f"{request.path}/".startswith("/v1/"):
        return response
    response.vary.add("Accept")
    if not wants_page():
        return response
    back = error.back if isinstance(error, Missing) else ()
    routed = request.url_rule is not None
    response.set_data(render("error", problem=response.get_json(), routed=routed, back=back))
    response.content_type = "text/html; charset=utf-8"
    return add_security_headers(response)


@contextmanager
def if_missing(detail: str) -> Iterator[None]:
    """The store's own advice on a 404 names API routes, which are no help to someone browsing."""
    try:
        yield
    except NotFound as problem:
        raise Problem(404, problem.code, detail) from None


def find_tournament(tournament_id: str) -> Tournament:
    with if_missing("There is no such tournament. It may have been deleted."):
        return store().results.tournament(tournament_id)


def find_organisers_ladder(ladder_id: str) -> Ladder:
    ladder = store().ladders.find(ladder_id)
    if ladder is None or ladder.standing:
        raise Problem(404, "not_found", "No organiser has such a ladder. It may have been deleted.")
    return ladder
