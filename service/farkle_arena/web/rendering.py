"""What every page shares: the store, the templates and the headers."""

from flask import Response, current_app
from jinja2 import Environment, PackageLoader, StrictUndefined

from farkle_arena.store import Store

from . import words

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(words.FILTERS)


def ready_store() -> Store:
    store: Store = current_app.config["STORE"]
    store.database.ready()
    return store


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
