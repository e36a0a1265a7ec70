"""How a bot is named and called on the command line."""

import base64
import os
import re
from urllib.parse import unquote, urlsplit

import click

from farkle_arena.bots import terms
from farkle_arena.lab.faults import FaultReport
from farkle_cli.options import WholeNumber

from .bot_files import BotFile, bot_file

TIMEOUTS_MS = WholeNumber(terms.MIN_TIMEOUT_MS, terms.MAX_TIMEOUT_MS)
BATCH_SIZES = WholeNumber(1, terms.MAX_BATCH_SIZE)
CONCURRENCIES = WholeNumber(1, terms.MAX_CONCURRENCY)
SECRET_VARIABLE = "FARKLE_SIGNING_SECRET"

timeout_option = click.option(
    "--timeout-ms",
    type=TIMEOUTS_MS,
    default=terms.DEFAULT_TIMEOUT_MS,
    show_default=True,
    help="The time limit for each call, in milliseconds.",
)


def url(text: str) -> str:
    text = text.strip()
    if "://" not in text:
        raise click.BadParameter(f"a URL needs its scheme, as in {'http://' + text!r}.")
    try:
        terms.host_of(text)
    except ValueError as error:
        raise click.BadParameter(f"it {error}.") from None
    return text


def url_or_file(text: str) -> str | BotFile:
    if file := bot_file(text):
        return file
    if looks_like_a_file(text):
        raise click.BadParameter(
            f"a Python bot is named as FILE.py or FILE.py:FUNCTION, not {text!r}. "
            "Start any other bot, and give its URL."
        )
    return url(text)


def looks_like_a_file(text: str) -> bool:
    return "://" not in text and bool(
        re.search(r"^[./~]|\\|\.py:", text) or os.path.exists(text) or os.path.exists(f"{text}.py")
    )


def shown_url(text: str) -> str:
    """Without a password or a query: reports and saved games get passed around."""
    parts = urlsplit(text)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def hide_query(fault: FaultReport, text: str) -> None:
    """Blank the query of the URL `text` where a reply repeats it, as a redirect or an error page may."""
    parts = {spelling for part in urlsplit(text).query.split("&") for spelling in (part, unquote(part))}
    for part in sorted(parts - {""}, key=len, reverse=True):
        echo = re.compile(f"(?<=[?&;]){re.escape(part)}")  # After the ; of an &amp; too.
        fault["reply"], fault["quote"] = echo.sub("…", fault["reply"]), echo.sub("…", fault["quote"])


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
