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


def is_ladder_id(target_id: str) -> bool:
    return target_id.startswith("ladder_")


def join_address(arena: str, target_id: str = "") -> str:
    """Short enough to copy from a wall: curl and browsers supply `http://`, and the id's start will do.

    `target_id` is that of a tournament or of an organiser's ladder.
    """
    short_id = target_id.partition("_")[2][:_SHORT_ID]
    return f"{arena.removeprefix('http://')}/join/{short_id}".rstrip("/")


def join_line(
    arena: str,
    target_id: str = "",
    needs_code: bool = False,
    needs_token: bool = False,
    name: str = "NAME",
) -> str:
    """The one command that fetches the starters and connects the bot. Its options are connect.py's."""
    line = f"curl -sSL {shlex.quote(join_address(arena, target_id))} | python3 - --name {name}"
    return line + (" --code CODE" if needs_code else "") + (" --token TOKEN" if needs_token else "")


def connect_line(
    arena: str,
    target_id: str = "",
    needs_code: bool = False,
    needs_token: bool = False,
    name: str = "NAME",
) -> str:
    line = f"python3 connect.py {arena} bot.py --name {name}"
    if target_id:
        option = "--ladder" if is_ladder_id(target_id) else "--enter"
        line += f" {option} {target_id}" + (" --code CODE" if needs_code else "")
    return line + (" --token TOKEN" if needs_token else "")
