"""The commands that the pages offer, addressed to this server as the reader reached it."""

import shlex
from typing import TypedDict
from urllib.parse import urlsplit

from flask import request

from farkle_arena.http.serving.context import settings
from farkle_arena.system.starters import connect_line, is_ladder_id, join_address, join_line


class Commands(TypedDict):
    by_invitation: bool
    same_machine: bool  # The reader is on the arena's.
    address: str  # A short one, which leads a browser to the tournament's or ladder's page.
    join: str
    connect: str
    score: str


def commands(tournament_id: str = "", needs_code: bool = False, ladder: str | None = None) -> Commands:
    """For a tournament, for a ladder, or for neither."""
    target_id, flag = tournament_id, ""
    if ladder and is_ladder_id(ladder):
        target_id = ladder
    elif ladder:  # The flag alone means the arena's first ladder.
        flag = " --ladder" if ladder == settings().ladders[0] else f" --ladder {ladder}"
    by_invitation, arena = settings().registration == "admin", request.host_url.rstrip("/")
    return {
        "by_invitation": by_invitation,
        "same_machine": urlsplit(arena).hostname in ("localhost", "127.0.0.1", "::1"),
        "address": join_address(arena, target_id),
        "join": join_line(arena, target_id, needs_code, by_invitation) + flag,
        "connect": connect_line(arena, target_id, needs_code, by_invitation) + flag,
        "score": f"curl {shlex.quote(request.host_url + 'v1/score?dice=1,5,5')}",
    }
