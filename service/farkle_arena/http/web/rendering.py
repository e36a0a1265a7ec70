"""What every page shares: the templates and the headers."""

import hashlib

from flask import Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from farkle_arena.http.serving.context import settings

from . import words

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    cache_size=-1,  # A limited cache has a lock, which a long read must not wait for.
)
_templates.filters.update(words.FILTERS)
_templates.filters["digest"] = lambda markup: hashlib.sha256(markup.encode()).hexdigest()[:12]
_templates.globals["by_invitation"] = lambda: settings().registration == "admin"


def render(template: str, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(values)


def add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")
    return response
