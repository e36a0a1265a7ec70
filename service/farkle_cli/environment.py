"""The settings, as a command reads them."""

import os

import click

from farkle_arena.settings import BadSetting, Settings


def read_settings(
    failure: type[click.ClickException] = click.ClickException, uses_redis: bool = False
) -> Settings:
    """A bad setting ends the command with one line, and with `failure`'s exit status.

    A command that uses no Redis ignores `REDIS_URL`, which may be meant for another program.
    """
    environment = {name: text for name, text in os.environ.items() if uses_redis or name != "REDIS_URL"}
    try:
        return Settings.from_environment(environment)
    except BadSetting as error:
        raise failure(str(error)) from None
