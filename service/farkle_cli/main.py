"""The `farkle` command. Each subcommand is imported when it is wanted, so `farkle score` starts at once."""

import os
from importlib import import_module

import click

_COMMANDS = {
    "up": ("arena.up:command", "Run everything: Redis, the API, a scheduler and workers."),
    "score": ("score:command", "Score a throw."),
    "check": ("author.check:command", "Test a bot against positions of every kind."),
    "duel": ("author.duel:command", "Find out which of two bots is better."),
    "tournament": ("author.tournament.command:command", "Play a tournament of bots or submissions here."),
    "connect": ("author.connect:command", "Connect a bot on this computer to an arena."),
    "verify": ("author.verify:command", "Check exported games against their seed."),
    "solve": ("solve:command", "Solve a rule set and write its table."),
    "serve": ("arena.serve:command", "Run the API and the pages alone."),
    "worker": ("arena.parts:worker", "Run a pool of workers alone."),
    "scheduler": ("arena.parts:scheduler", "Run a scheduler alone."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"{__package__}.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="farkle-arena")
def farkle() -> None:
    """A referee for the dice game Farkle, and an arena for bots that play it."""


def main() -> None:
    # The matrices here are tiny, and threads do not survive a fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    farkle(prog_name="farkle")
