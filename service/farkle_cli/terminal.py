"""What commands share at the terminal: safe text, a progress bar, and ways to stop."""

import shutil
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from farkle_arena.lab.errors import CannotJudge

INTERRUPTED = 130
_JOINERS = "\u200c\u200d"  # Unprintable alone, but part of some scripts and emoji.


class CannotRun(click.ClickException):
    """No result could be had. Its exit code is that of a usage error, which no result shares."""

    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(harmless(message))


def harmless(text: str) -> str:
    """Text from a bot or a file, with whatever could steer a terminal spelled as an escape."""
    return "".join(
        letter if letter.isprintable() or letter in _JOINERS else ascii(letter)[1:-1] for letter in text
    )


def harmless_lines(text: str) -> str:
    """As `harmless`, for text whose lines and tabs are to be kept."""
    return "\n".join(harmless(line.removesuffix("\r").expandtabs()) for line in text.split("\n"))


def say(text: str, label: str = "", err: bool = False) -> None:
    """A paragraph that hangs from its label. It is plain text: nothing in it is read as markup."""
    lines = textwrap.wrap(
        harmless(text),
        min(max(shutil.get_terminal_size().columns, 40), 100) - 1,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.echo("\n".join(lines), err=err)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields `show(share, note="")`. The bar is on standard error, and only if that is a terminal."""
    console = Console(stderr=True)
    columns = (title, BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=1)
        yield lambda share, note="": progress.update(task, completed=min(share, 0.999), description=note)


@contextmanager
def counting(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call as each of `total` items is done. With no terminal, each tenth is printed."""
    numbers, has_bar = count(1), Console(stderr=True).is_terminal
    with progress_bar(title) as show:

        def count_one() -> None:
            done = next(numbers)
            show(done / total, f"{done:,} of {total:,}")
            if not has_bar and 10 * done // total > 10 * (done - 1) // total:
                click.echo(f"{title}: {done:,} of {total:,}", err=True)

        yield count_one


@contextmanager
def judging() -> Iterator[None]:
    """Wraps a command whose exit code is its result. Left to click, Ctrl-C would exit with a result's 1."""
    try:
        yield
    except CannotJudge as error:
        raise CannotRun(str(error)) from None
    except KeyboardInterrupt:
        click.echo("Interrupted before there was a result.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
