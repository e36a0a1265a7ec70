"""The starters, for download, and the short program that fetches and runs them."""

import re

from flask import Response, abort, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.problems import Problem
from farkle_arena.store.short_ids import find_by_digits
from farkle_arena.system.starters import STARTERS, is_ladder_id, starter

from .errors import wants_page

# The reply holds every file, since Python's own downloads fail where curl's work: Cloudflare refuses its
# user agent, and a Mac's Python may have no certificates. The program runs the arena's connect.py and not the
# folder's, which may be from an earlier release.
_JOIN = '''\
"""Saves a starter bot and connect.py in this folder, unless they are here, and connects the bot.

--bot chooses the bot: a starter's name or language, or anything else that connect.py takes as BOT.
"""
import argparse, os, sys

FILES = {files}
starters = [name for name in FILES if name != "connect.py"]
present = [name for name in starters if os.path.exists(name)]

parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
parser.add_argument("--bot", default=(present or starters)[0])
chosen, options = parser.parse_known_args()
bot = chosen.bot
if not os.path.exists(bot):
    meant = {{"python": "bot.py", "javascript": "bot.js", "js": "bot.js", "java": "Bot.java"}}
    meant.update((name.lower(), name) for name in starters)
    bot = meant.get(bot.lower(), bot)
if "NAME" in options:
    sys.exit("In place of NAME, put a name of your own.")
for name in (bot, "connect.py"):
    if name in FILES and not os.path.exists(name):
        try:
            with open(name, "wb") as file:
                file.write(FILES[name])
        except OSError as error:
            sys.exit("%s could not be saved in this folder: %s" % (name, error))
print("Your bot is %s, in %a. After changing it, run this command again." % (bot, os.getcwd()))
others = [name for name in present or starters if name != bot]
if others and "--bot" not in sys.argv:
    print("To use another language instead, add " + " or ".join("--bot " + name for name in others) + ".")
sys.stdout.flush()
sys.argv = ["connect.py", {arena!a}, bot, *options, *{target!a}]
exec(compile(FILES["connect.py"], os.path.abspath("connect.py"), "exec"))
'''
_NOT_FOUND = (
    "No tournament or ladder has this address. It may have been deleted. Check it, or ask the organiser."
)
_ID = re.compile("(?:tournament_|ladder_)?([0-9a-f]{4,16})")


def download(name: str) -> Response:
    if name not in STARTERS:
        abort(404)
    # Some browsers add .txt to the name of a text/plain download.
    return send_file(starter(name), "application/octet-stream", as_attachment=True, download_name=name)


def join(short_id: str = "") -> AnyResponse:
    """A program to pipe into Python. A browser is sent to the page that has the command."""
    typed = _ID.fullmatch(short_id.lower())
    found = find_by_digits(store().database, typed[1]) if typed else None
    known = found or not short_id
    page, target = "/#enter", []
    if found and is_ladder_id(found):
        page, target = f"/ladders/{found}", ["--ladder", found]
    elif found:
        page, target = f"/tournaments/{found}", ["--enter", found]
    response: AnyResponse
    if wants_page():
        if not known:
            raise Problem(404, "not_found", _NOT_FOUND)
        response = redirect(page)
    elif known:
        files = "{\n" + "".join(f"{name!r}: {_literal(name)},\n" for name in STARTERS) + "}"
        program = _JOIN.format(files=files, arena=request.host_url.rstrip("/"), target=target)
        response = Response(program, mimetype="text/plain")
    else:  # Python is about to run the reply, and would make nothing of a problem's JSON.
        response = Response(f"raise SystemExit({_NOT_FOUND!r})\n", 404, mimetype="text/plain")
    response.vary.add("Accept")
    return response


def _literal(name: str) -> str:
    """A starter as a Python literal. It keeps its lines, for whoever reads the program before running it."""
    lines = starter(name).read_bytes().splitlines(keepends=True)
    return "(\n" + "".join(f"    {line!r}\n" for line in lines) + ")"
