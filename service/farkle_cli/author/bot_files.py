"""A bot that is named as FILE.py[:decide]. connect.py's loader loads it, so it behaves as it does there."""

import re
import sys
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

import click

from farkle_arena.bots.function import Decide, FunctionBot
from farkle_arena.engine import Rules
from farkle_cli.terminal import CannotRun, harmless

from .connect import connect_program

# The colon of a Windows drive is not the one before a function's name.
_FILE_AND_FUNCTION = re.compile(r"(.+\.pyw?)(?::(\w+))?", re.IGNORECASE)


class BotFile(NamedTuple):
    typed: str
    path: Path
    function: str

    def load(self, rules: Rules, timeout_ms: int) -> Decide:
        """Its function, after a practice call."""
        program = connect_program()
        try:
            decide: Decide = program.load_function(self.path, self.function)
        except program.Stop as stop:
            *details, last = str(stop).rstrip().splitlines()
            for line in details:
                click.echo(harmless(line), err=True)
            raise CannotRun(last) from None
        FunctionBot(decide, timeout_ms).practise(rules)
        return decide

    def make_way_for(self, other: "BotFile", known: Set[str]) -> None:
        """Forget the modules that this bot found beside it, or `other` would get them in place of its own.

        `known` are those that were loaded before it.
        """
        folder = self.path.resolve().parent
        if folder != other.path.resolve().parent:
            for name in sys.modules.keys() - known:
                top = folder / name.partition(".")[0]
                origin = Path(getattr(sys.modules[name], "__file__", None) or top)
                if origin == top.with_suffix(".py") or (top.is_dir() and origin.is_relative_to(top)):
                    del sys.modules[name]


def bot_file(text: str) -> BotFile | None:
    """None for what does not name a Python file."""
    text = text.strip()
    if "://" in text or not (named := _FILE_AND_FUNCTION.fullmatch(text)):
        return None
    return BotFile(text, Path(named[1]).expanduser().absolute(), named[2] or "decide")
