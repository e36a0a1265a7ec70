"""`farkle verify`."""

import os
import re
from typing import IO, Final

import click

from farkle_arena.lab.errors import SeedHidden
from farkle_arena.lab.verify import VerifyReport, verify
from farkle_arena.words import counted
from farkle_cli.options import echo_json, json_option
from farkle_cli.terminal import CannotRun, harmless, judging, progress_bar, say

from . import bot_options

_TOTALS: Final = ("games", "wins", "losses", "draws", "forfeits", "faults")


def _hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", text.strip().lower()):
        raise click.BadParameter("a seed_hash is 64 hexadecimal digits.")
    return text.strip().lower()


@click.command("verify")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--seed", type=bot_options.seed, help="The seed, for games that were exported while it was still secret."
)
@click.option(
    "--seed-hash", type=_hash, metavar="HASH", help="Also check the seed against this published hash."
)
@json_option
@judging()
def command(file: IO[bytes], seed: str | None, seed_hash: str | None, as_json: bool) -> None:
    """Derive every throw in FILE from the seed, play each game again, and check its result.

    FILE holds one tournament's games, those of `farkle duel --save`, or one replay. - is standard input.

    Exits with 0 if all is as recorded, 1 on any mismatch, and otherwise 2 if some of it could not be checked.
    """
    try:
        with progress_bar("Verifying") as show:
            report = verify(file, seed, seed_hash, _size(file), show)
    except SeedHidden as error:
        raise CannotRun(f"{error} Export the games again then, or give it with --seed.") from None
    except OSError as error:
        raise CannotRun(f"Cannot read the games: {error.strerror}.") from None
    if as_json:
        echo_json(report)
    elif report["verified"]:
        _say_verified(report)
    else:
        _say_problems(report)
    raise click.exceptions.Exit(
        0 if report["verified"] else 1 if report["mismatch_count"] else CannotRun.exit_code
    )


def _size(file: IO[bytes]) -> int:
    try:
        return os.fstat(file.fileno()).st_size
    except OSError:
        return 0


def _say_verified(report: VerifyReport) -> None:
    click.echo("".join(f"{title.capitalize():>9}" for title in _TOTALS) + "  Bot")
    for row in report["bots"]:
        click.echo("".join(f"{row[total]:>9,}" for total in _TOTALS) + f"  {harmless(row['name'])}")
    click.echo()
    for note in report["notes"]:
        say(note, "Note: ")
    games, matches = counted(report["games"], "game"), counted(report["matches"], "match", "matches")
    say(f"Verified: {games} in {matches}, with all {counted(report['throws'], 'throw')} as the seed gives.")
    if report["tournament_id"] and not report["seed_hash_pinned"]:
        say("Compare this seed_hash with the one published at creation:")
        say(report["seed_hash"], "  ")


def _say_problems(report: VerifyReport) -> None:
    for problem in report["problems"]:
        numbers = {
            "line": problem["line"],
            "match": problem["match_number"],
            "game": problem["game"],
            "step": problem["step"],
        }
        where = ", ".join(f"{word} {number}" for word, number in numbers.items() if number is not None)
        again = f" (and {counted(problem['times'] - 1, 'other')})" if problem["times"] > 1 else ""
        click.echo(f"{where.capitalize()}{again}:")
        say(f"{problem['problem']}.", "  ")
    if unlisted := report["problem_count"] - sum(problem["times"] for problem in report["problems"]):
        click.echo(f"And {unlisted:,} more.")
    click.echo()
    if report["mismatch_count"]:
        problems = counted(report["problem_count"], "problem")
        say(f"Not verified: {problems}. {report['games_verified']:,} of {report['games']:,} games match.")
    else:
        say(
            f"Cannot check the whole file. There is no mismatch in the {counted(report['games'], 'game')} "
            "that could be read. Download it again, or remove the lines that are not games."
        )
