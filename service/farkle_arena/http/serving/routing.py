"""Routing by names that may have slashes in them, as a bot called `team/1` has."""

from urllib.parse import quote, unquote

from flask import Flask, Request
from werkzeug.routing import BaseConverter, MapAdapter

_ENCODED_SLASH = "\uffff"  # Stands for %2F while a path is matched. No name can hold this character.


class NameConverter(BaseConverter):
    """`<name:...>` takes as much of a path as the rest of its route leaves."""

    regex = ".+?"
    part_isolating = False
    weight = 200

    def to_python(self, value: str) -> str:
        return value.replace(_ENCODED_SLASH, "/")

    def to_url(self, value: str) -> str:
        return quote(value, safe="")


class NamingFlask(Flask):
    """Tells `a%2Ffaults`, which is a name, from `a/faults`, which is a name and a route."""

    def __init__(self, import_name: str) -> None:
        super().__init__(import_name, static_folder=None)
        self.url_map.strict_slashes = False
        self.url_map.converters["name"] = NameConverter

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        if request is None:
            return super().create_url_adapter(None)
        # Flask's own reads the host and the path again from the environment, at a tenth of a score's cost.
        return MapAdapter(
            self.url_map,
            server_name=request.host,
            script_name=request.root_path,
            subdomain="",
            url_scheme=request.scheme,
            path_info=_path_to_match(request).removesuffix("/") or "/",
            default_method=request.method,
            query_args=request.query_string.decode(errors="replace"),
        )


def _sent_path(request: Request) -> str:
    """WSGI decodes the path. Gunicorn and Werkzeug also keep it as it was sent."""
    return str(request.environ.get("RAW_URI", "")).partition("?")[0]


def has_encoded_slash(request: Request) -> bool:
    sent = _sent_path(request)
    return "%2f" in sent.lower() and unquote(sent) == request.path


def _path_to_match(request: Request) -> str:
    if not has_encoded_slash(request):
        return request.path
    return "/".join(unquote(part).replace("/", _ENCODED_SLASH) for part in _sent_path(request).split("/"))
