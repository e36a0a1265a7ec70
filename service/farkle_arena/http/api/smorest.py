"""flask-smorest, customised in one place."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

import flask_smorest
from flask import Request, Response, request
from marshmallow import Schema
from webargs.flaskparser import FlaskParser

from farkle_arena.actions.admission import admit_write
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.serving.problems import PROBLEM_JSON, TITLES, Problem, ProblemJson, problem_response
from farkle_arena.http.serving.reading import read_body, read_query
from farkle_arena.wire import Json

from .queries import RULES_PARAMETER, heed_query, takes_rules
from .replies import reply_schema, respond
from .shapes import requests
from .shapes.derived import schema_of
from .shapes.spec_fields import Either

View = Callable[..., Any]
Decorator = Callable[[View], View]
Token = Literal["none", "optional", "required"]

_SECURITY: dict[Token, list[Json]] = {
    "none": [],
    "optional": [{}, {"token": []}],
    "required": [{"token": []}],
}
_NO_FIELDS = requests.Request()


class _Parser(FlaskParser):
    """Hands schemas what `reading` makes of a request. Webargs would take a mislabelled body for none."""

    def load_json(self, req: Request, schema: Any) -> Json:
        body = read_body(req, schema.may_be_empty, any_values=schema.carries_replies)
        if req.query_string:
            heed_query(schema, body, read_query(req))
        return body

    def load_querystring(self, req: Request, schema: Schema) -> Json:
        return read_query(req)


class Blueprint(flask_smorest.Blueprint):
    """Each route is decorated with `operation`, then any `arguments`. Its return type is its reply's."""

    ARGUMENTS_PARSER = _Parser()

    def __init__(self, name: str, description: str, stored: bool = False) -> None:
        """`stored` routes use Redis, and all but their GETs count as writes unless not `counted`."""
        super().__init__(name, __name__, description=description)
        self._stored = stored

    def arguments(self, schema: type[requests.Request], location: str = "json") -> Decorator:
        example = schema.example if location == "json" else None
        decorator: Decorator = super().arguments(
            schema(), location=location, example=example, required=not schema.may_be_empty
        )
        return decorator

    def operation(
        self,
        method: str,
        rule: str,
        *,
        status: int = 200,
        location: str | None = None,
        token: Token = "none",
        refuses: tuple[int, ...] = (),
        counted: bool = True,
        **doc: Any,
    ) -> Decorator:
        """Add a route, and document its reply and its errors. The token is checked before the arguments.

        `location` is a template for that header, which is filled in from the reply's fields.
        """
        writes = self._stored and method != "GET" and counted

        def decorate(view: View) -> View:
            arguments = vars(view).get("_apidoc", {}).get("arguments", {}).get("parameters", ())
            takes = {one["in"]: one["schema"] for one in arguments}
            if "json" in takes and takes_rules(takes["json"]):
                doc["parameters"] = [*doc.get("parameters", ()), RULES_PARAMETER]
            errors = {*refuses, *((400, 413, 415, 422, 429) if writes else ())}
            errors |= {400, 413, 422} if "json" in takes else {422} if takes else set()
            errors |= {404} if "<" in rule else set()
            errors |= {503} if self._stored else set()
            errors |= {401} if token != "none" else set()
            refusals = {code: _response_name(code) for code in sorted(errors)}
            doc["responses"] = refusals | doc.get("responses", {})
            first, *rest = view.__name__.split("_")
            operation_id = first + "".join(map(str.title, rest))
            described = self.response(status, reply_schema(view))(view)
            described = self.doc(operationId=operation_id, security=_SECURITY[token], **doc)(described)

            @wraps(described)  # Only for its documentation: `described` is never called.
            def handle(**path: Any) -> Response:
                if token == "required":
                    actor().require_token()
                if writes:
                    _admit_write(has_fields="json" in takes)
                reply = view(**path)
                response = respond(reply, status)
                if location:
                    response.headers["Location"] = location.format_map(reply)
                return response

            self.route(rule, methods=[method])(handle)
            return handle

        return decorate


def _admit_write(has_fields: bool) -> None:
    has_body = request.content_length or request.headers.get("Transfer-Encoding")
    if has_body and request.mimetype != "application/json":
        raise Problem(415, "unsupported_media_type", "Send the body with `Content-Type: application/json`.")
    caller = actor()
    admit_write(store(), settings(), caller, request.remote_addr)
    if not has_fields:
        _NO_FIELDS.load(read_body(request, may_be_empty=True))


class FastBlueprint(Blueprint):
    """For scores, rulings and polls, where webargs would cost as much as all the rest of Flask.

    Its requests' schemas must have no checks across fields.
    """

    def arguments(self, schema: type[requests.Request], location: str = "json") -> Decorator:
        document, loader = super().arguments(schema, location), schema()
        parser = self.ARGUMENTS_PARSER
        read = parser.load_json if location == "json" else parser.load_querystring

        def decorate(view: View) -> View:
            @wraps(document(view))
            def load(**path: Any) -> Any:
                incoming = request._get_current_object()  # type: ignore[attr-defined]
                return view(loader.load_quickly(read(incoming, loader)), **path)

            return load

        return decorate


_TOKEN = (
    "Paste the token alone, without `Bearer`. To get one, run `POST /v1/owners`, or register a bot with "
    "`POST /v1/bots`: the reply shows its `token` once. connect.py keeps yours in `.farkle-NAME-….json`. "
    "Where registration is by invitation, ask the admin. The admin's own is `FARKLE_ADMIN_TOKEN`, which "
    "`farkle up` keeps in the file `admin-token` of its data folder."
)


class Api(flask_smorest.Api):
    DEFAULT_ERROR_RESPONSE_NAME = None  # Each operation lists its own errors.

    def _init_spec(self, **options: Any) -> None:
        super()._init_spec(**options)
        self.ma_plugin.converter.add_attribute_function(_custom_field)
        self.spec.components.security_scheme(
            "token", {"type": "http", "scheme": "bearer", "description": _TOKEN}
        )

    def _register_responses(self) -> None:
        for status, title in TITLES.items():
            problem = {"description": title, "content": {PROBLEM_JSON: {"schema": schema_of(ProblemJson)}}}
            self.spec.components.response(_response_name(status), problem, lazy=True)

    def _register_pagination_header(self) -> None:
        """Lists have cursors instead."""

    def _register_error_handlers(self) -> None:
        self._app.register_error_handler(Exception, problem_response)


def _response_name(status: int) -> str:
    return TITLES[status].replace(" ", "")


def _custom_field(converter: Any, field: Any, ret: Json, **_: Any) -> Json:
    """What apispec does not know of our fields."""
    if field.load_default is None:
        del ret["default"]  # None stands for left out.
    if isinstance(field, Either):
        return {"anyOf": [converter.field2property(choice) for choice in field.choices]}
    return {}
