"""How a bot may ask to be called, whether it is registered or named on the command line."""

import re
from typing import Literal, get_args
from urllib.parse import urlsplit

BotKind = Literal["http", "connected", "house"]
BOT_KINDS: tuple[BotKind, ...] = get_args(BotKind)

DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 4, 64
MAX_BATCH_SIZE = 1000
MIN_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS = 10, 1000, 30_000
MAX_URL_LENGTH = 2000
DEFAULT_VERSION, MAX_VERSION_LENGTH = "1", 40  # A git commit's id fits.
MOST_VERSIONS_NOTED = 10  # Of one bot in one tournament.

_HOST = re.compile(r"[a-z0-9_.:-]{1,253}")


def host_of(url: str) -> str:
    """Raises ValueError for a URL that cannot be called. It never quotes it, since it may hold a password."""
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"may have {MAX_URL_LENGTH} characters at most")
    if re.search(r"[^!-~]|\\", url):
        raise ValueError("must be an http or https URL in ASCII, with spaces and the like percent-encoded")
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        sound = parts.scheme in ("http", "https") and parts.port != 0 and parts.netloc.count("@") < 2
    except ValueError:
        host, sound = "", False
    if not (sound and _HOST.fullmatch(host)):
        raise ValueError("must be an http or https URL, such as http://localhost:8001/")
    return host
