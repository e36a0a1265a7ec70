"""How a bot is named and called on the command line."""

import base64
import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import click

from farkle_arena.bots import terms
from farkle_arena.bots.programs.files import (
    COMMAND_PREFIX,
    NotAProgram,
    Program,
    has_interpreter,
    read_program,
)
from farkle_arena.lab.faults import FaultReport
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.wire.values import find_word
from farkle_cli.options import WholeNumber
from farkle_cli.terminal import harmless

TIMEOUTS_MS = WholeNumber(terms.MIN_TIMEOUT_MS, terms.MAX_TIMEOUT_MS)
BATCH_SIZES = WholeNumber(1, terms.MAX_BATCH_SIZE)
CONCURRENCIES = WholeNumber(1, terms.MAX_CONCURRENCY)
SECRET_VARIABLE = "FARKLE_SIGNING_SECRET"
BOT_FORMS = (
    "A bot is a URL, FILE.py[:decide], FILE.js, FILE.java, an executable file, 'cmd:COMMAND LINE', "
    "or a folder that holds run, bot.py, bot.js or Bot.java."
)
BOT_FORMS_AND_HOUSE_BOTS = f"{BOT_FORMS} The house bots are {', '.join(HOUSE_BOTS)}."


class NamedProgram(NamedTuple):
    typed: str
    program: Program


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


def url_or_program(text: str) -> str | NamedProgram:
    text = text.strip()
    if not names_a_program(text):
        return url(text)
    try:
        return NamedProgram(text, read_program(text))
    except NotAProgram as error:
        raise click.BadParameter(harmless(str(error))) from None


def any_bot(text: str) -> str | NamedProgram:
    """A house bot's name, a URL or a program."""
    if house_bot := find_word(text, HOUSE_BOTS):
        return house_bot
    if text == "localhost" or re.search("[:/.]", text) or names_a_program(text.strip()):
        return url_or_program(text)
    raise click.BadParameter(
        f"there is no house bot {text!r}. Give a URL, a file, a folder, or one of {', '.join(HOUSE_BOTS)}."
    )


def names_a_program(text: str) -> bool:
    """A path that does not exist counts too, unless it may be a URL that lacks its scheme."""
    if text.startswith(COMMAND_PREFIX) or "://" in text:
        return text.startswith(COMMAND_PREFIX)
    is_a_path = re.search(r"^[./~]|^[^.:]+/|\\|\.pyw?:", text, re.IGNORECASE) or has_interpreter(Path(text))
    return bool(is_a_path) or os.path.exists(text) or os.path.exists(f"{text}.py")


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
