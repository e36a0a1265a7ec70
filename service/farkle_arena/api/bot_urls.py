"""Checks a bot's URL at registration. Workers check the address again as each socket opens."""

import re
import socket
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from farkle_arena.wire import BadValue

from .context import settings

MAX_URL_LENGTH = 2000
_RESOLVE_SECONDS = 2.0
_HOST = re.compile(r"[a-z0-9_.:-]{1,253}")


def read_bot_url(value: Any, field: str) -> str:
    """Its errors never quote the URL, which may hold a password."""
    url = value.strip() if isinstance(value, str) else ""
    if len(url) > MAX_URL_LENGTH:
        raise BadValue(field, f"may have {MAX_URL_LENGTH} characters at most")
    if re.search(r"[^!-~]|\\", url):
        raise BadValue(field, "must be ASCII without spaces or backslashes; percent-encode the rest")
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        sound = parts.scheme in ("http", "https") and parts.port != 0 and parts.netloc.count("@") < 2
    except ValueError:
        host, sound = "", False
    if not (sound and _HOST.fullmatch(host)):
        raise BadValue(field, "must be an http or https URL, such as https://example.com/decide")
    networks, addresses = settings().bot_networks, resolve(host)
    # A name that does not resolve yet is let through, since no socket opens unchecked.
    if addresses and not any(map(networks.allows, addresses)):
        problem = f"leads to an address where bots may not be. FARKLE_BOT_NETWORKS allows: {networks}"
        raise BadValue(field, problem, "blocked_address")
    return url


def resolve(host: str) -> list[str]:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return ["127.0.0.1", "::1"]  # As libcurl has it, whatever the resolver says.
    found: list[str] = []

    def look_up() -> None:
        with suppress(OSError, UnicodeError):
            found.extend(
                str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            )

    # getaddrinfo has no timeout of its own.
    thread = threading.Thread(target=look_up, daemon=True)
    thread.start()
    thread.join(_RESOLVE_SECONDS)
    return list(found)
