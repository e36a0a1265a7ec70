"""Arguments and options that several commands share."""

import os
from pathlib import Path
from typing import Any

import click
import orjson

from farkle_arena.engine import Rules
from farkle_arena.wire import BadValue, dump_json, read_rules, read_rules_file
from farkle_arena.wire.values import AMBIGUOUS_NUMBER, find_word, read_int, shown

_LARGEST_NUMBER = 10**18


class WholeNumber(click.IntRange):
    """A number in a range, typed in any way that the API takes it: 1000, 1,000 or 1 000."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            number = read_int(value, "", -_LARGEST_NUMBER, _LARGEST_NUMBER)
        except BadValue as error:
            ambiguous = AMBIGUOUS_NUMBER.fullmatch(str(value).strip())
            self.fail(
                f"{error.problem}." if ambiguous else f"{shown(value)} is not a whole number.", param, ctx
            )
        return super().convert(number, param, ctx)


class WordChoice(click.Choice[str]):
    """One of some words, whatever its capitals, hyphens and underscores."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(find_word(value, self.choices) or value, param, ctx)


class RulesParam(click.ParamType):  # type: ignore[type-arg]
    """A preset's name, rules as JSON, or a file that holds them."""

    name = "rules"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Rules:
        if isinstance(value, Rules):
            return value
        try:
            if value.lstrip().startswith("{"):
                return read_rules_file(value.encode(errors="replace"))
            if _names_a_file(value):
                return read_rules_file(Path(os.path.expanduser(value)).read_bytes())
            return read_rules(value)
        except BadValue as error:
            self.fail(str(error).removeprefix("rules: "), param, ctx)
        except OSError as error:
            self.fail(f"cannot read {value}: {error.strerror}.", param, ctx)


def _names_a_file(text: str) -> bool:
    """No preset has a dot or a slash in its name."""
    return "." in text or "/" in text


rules_option = click.option(
    "--rules",
    type=RulesParam(),
    default="farkle",
    show_default=True,
    help="A preset's name, rules as JSON, or a .json file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def echo_json(value: Any) -> None:
    click.echo(dump_json(value, option=orjson.OPT_INDENT_2))
