"""The files that a bot's author starts from, and the commands that get them playing."""

import shlex
from pathlib import Path

STARTERS = ("bot.py", "bot.js", "Bot.java", "connect.py")
_SHORT_ID = 6


def starter(name: str) -> Path:
    """A wheel carries copies of the files that a checkout has in examples/."""
    package = Path(__file__).parents[1]
    packaged = package / "examples" / name
    return packaged if packaged.exists() else package.parents[1] / "examples" / name


def join_address(arena: str, tournament_id: str = "") -> str:
    """Short enough to copy from a wall: curl and browsers supply `http://`, and the id's start will do."""
    short_id = tournament_id.partition("_")[2][:_SHORT_ID]
    return f"{arena.removeprefix('http://')}/join/{short_id}".rstrip("/")


def join_line(
    arena: str,
    tournament_id: str = "",
    needs_code: bool = False,
    needs_token: bool = False,
    name: str = "NAME",
) -> str:
    """The one command that fetches the starters and connects the bot. Its options are connect.py's."""
    line = f"curl -sSL {shlex.quote(join_address(arena, tournament_id))} | python3 - --name {name}"
    return line + (" --code CODE" if needs_code else "") + (" --token TOKEN" if needs_token else "")


def connect_line(
    arena: str,
    tournament_id: str = "",
    needs_code: bool = False,
    needs_token: bool = False,
    name: str = "NAME",
) -> str:
    line = f"python3 connect.py {arena} bot.py --name {name}"
    if tournament_id:
        line += f" --enter {tournament_id}" + (" --code CODE" if needs_code else "")
    return line + (" --token TOKEN" if needs_token else "")
