"""How a bot is named and called on the command line. Limits and defaults are those of registration."""

import base64
import re
from urllib.parse import urlsplit

import click

TIMEOUTS_MS = click.IntRange(10, 30_000)
BATCH_SIZES = click.IntRange(1, 1000)
CONCURRENCIES = click.IntRange(1, 64)
DEFAULT_CONCURRENCY = 4
SECRET_VARIABLE = "FARKLE_SIGNING_SECRET"

timeout_option = click.option(
    "--timeout-ms", type=TIMEOUTS_MS, default=1000, show_default=True, help="The deadline of each call."
)


def url(text: str) -> str:
    if "://" not in text:
        raise click.BadParameter(f"a URL needs its scheme, as in {'http://' + text!r}.")
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[^!-~]|\\", text):
        raise click.BadParameter("give an http or https URL in plain ASCII, such as http://127.0.0.1:8001/.")
    return text


def shown_url(text: str) -> str:
    """Without a password or a query: reports and saved games get passed around."""
    parts = urlsplit(text)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def secret(text: str) -> str:
    try:
        key = base64.b64decode(text.removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise click.BadParameter("a signing secret is whsec_ and then base64, as registration returns it.")
    return text


def seed(text: str) -> str:
    if not text or re.search("[\ud800-\udfff]", text):
        raise click.BadParameter("a seed is some UTF-8 text.")
    return text
