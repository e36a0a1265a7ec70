"""What the service believes of the headers that a reverse proxy adds."""

import logging
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from farkle_arena.system.logs import log

_PROXY_HEADERS = ("HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_PROTO", "HTTP_X_FORWARDED_HOST", "HTTP_FORWARDED")


def behind_proxies(app: WSGIApplication, trusted: int) -> WSGIApplication:
    return ProxyFix(app, x_for=trusted, x_proto=1, x_host=1) if trusted else _NoTrustedProxy(app)


class _NoTrustedProxy:
    """Believes only that a request came over HTTPS, so that the commands on the pages have a working address.

    A client that lies about that changes nothing but its own reply.
    """

    def __init__(self, app: WSGIApplication) -> None:
        self._app, self._warned = app, False

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0].strip().lower() == "https":
            environ["wsgi.url_scheme"] = "https"
        if not self._warned and any(header in environ for header in _PROXY_HEADERS):
            self._warned = True
            log(
                "untrusted_proxy",
                logging.WARNING,
                detail="A request came through a proxy, and no proxy is trusted, so all of its clients share "
                "one rate limit and X-Forwarded-Host is ignored. If the proxy is yours, set "
                "FARKLE_TRUSTED_PROXIES to the number of proxies in front of the arena.",
            )
        return self._app(environ, start_response)
