"""The starters, for download, and the short program that fetches and runs them."""

import re

from flask import Response, abort, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.problems import Problem
from farkle_arena.store.tournaments.short_ids import find_by_digits
from farkle_arena.system.starters import STARTERS, starter

from .errors import wants_page

# The reply holds both files, since Python's own downloads fail where curl's work: Cloudflare refuses its
# user agent, and a Mac's Python may have no certificates. The program runs the arena's connect.py and not the
# folder's, which may be from an earlier release.
_JOIN = '''\
"""Saves bot.py and connect.py in this folder, unless they are here, and connects the bot."""
import os, sys

BOT = {bot}
CONNECT = {connect}

if "NAME" in sys.argv:
    sys.exit("In place of NAME, put a name of your own.")
for name, source in (("bot.py", BOT), ("connect.py", CONNECT)):
    if not os.path.exists(name):
        try:
            with open(name, "wb") as file:
                file.write(source)
        except OSError as error:
            sys.exit("%s could not be saved in this folder: %s" % (name, error))
print("Your bot is bot.py, in %a. After changing it, run this command again." % os.getcwd(), flush=True)
sys.argv[:1] = ["connect.py", *{arguments!a}]
__file__ = os.path.abspath("connect.py")
exec(compile(CONNECT, __file__, "exec"))
'''
_NO_TOURNAMENT = "No tournament has this address. It may have been deleted. Check it, or ask the organiser."


def download(name: str) -> Response:
    if name not in STARTERS:
        abort(404)
    # Some browsers add .txt to the name of a text/plain download.
    return send_file(starter(name), "application/octet-stream", as_attachment=True, download_name=name)


def join(short_id: str = "") -> AnyResponse:
    """A program to pipe into Python. A browser is sent to the page that has the command."""
    typed = short_id.lower()
    found = find_by_digits(store().database, typed) if re.fullmatch("[0-9a-f]{4,16}", typed) else None
    known = found or not short_id
    response: AnyResponse
    if wants_page():
        if not known:
            raise Problem(404, "not_found", _NO_TOURNAMENT)
        response = redirect(f"/tournaments/{found}" if found else "/#enter")
    elif known:
        arguments = [request.host_url.rstrip("/"), "bot.py", *(["--enter", found] if found else [])]
        program = _JOIN.format(bot=_literal("bot.py"), connect=_literal("connect.py"), arguments=arguments)
        response = Response(program, mimetype="text/plain")
    else:  # Python is about to run the reply, and would make nothing of a problem's JSON.
        response = Response(f"raise SystemExit({_NO_TOURNAMENT!r})\n", 404, mimetype="text/plain")
    response.vary.add("Accept")
    return response


def _literal(name: str) -> str:
    """A starter as a Python literal. It keeps its lines, for whoever reads the program before running it."""
    lines = starter(name).read_bytes().splitlines(keepends=True)
    return "(\n" + "".join(f"    {line!r}\n" for line in lines) + ")"
