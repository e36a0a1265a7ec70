"""Tells a request that was made on this machine from one that a tunnel or a proxy passed on."""

from urllib.parse import urlsplit

from flask import Request

from farkle_arena.bots.addresses import is_loopback

_FORWARDING_HEADERS = ("forwarded", "x-forwarded-", "via", "x-real-ip", "cf-connecting-ip", "true-client-ip")


def is_from_this_machine(request: Request) -> bool:
    """A tunnel or a proxy connects from loopback too, so the peer's address is not enough."""
    headers = request.headers
    forwarded = any(name.lower().startswith(_FORWARDING_HEADERS) for name, _ in headers)
    # With a bare `proxy_pass`, nginx adds no header and makes the Host local. Only its HTTP/1.0 shows.
    if forwarded or request.environ["SERVER_PROTOCOL"] == "HTTP/1.0":
        return False
    # Any site can have a browser on this machine send a request. The browser then names the site.
    if "Origin" in headers and not _has_loopback_host(headers["Origin"]):
        return False
    return is_loopback(request.remote_addr or "") and _has_loopback_host("//" + headers.get("Host", ""))


def _has_loopback_host(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
