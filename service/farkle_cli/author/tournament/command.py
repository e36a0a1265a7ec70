"""The options of `farkle tournament`, and the order of its work."""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import click

from farkle_arena.bots.programs.files import COMMAND_PREFIX, NotAProgram, Program, entry_file, read_command
from farkle_arena.engine import Rules
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS, usual_games
from farkle_arena.lab.duel import solved_coach
from farkle_arena.lab.submissions import (
    Entrant,
    entrants_at,
    may_hold_submissions,
    program_entrant,
    unplayed_bots,
    with_distinct_names,
)
from farkle_arena.lab.tournament import LocalTerms, LocalTournament
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.system.machine import cores
from farkle_arena.tournament.formats import FORMATS, Format
from farkle_arena.wire.values import find_word
from farkle_arena.words import counted
from farkle_cli.author import bot_options
from farkle_cli.author.saying import say_custom_rules, warn_if_costly
from farkle_cli.options import WholeNumber, WordChoice, echo_json, json_option, rules_option
from farkle_cli.terminal import CannotRun, counting, judging, progress_bar, say

from .jobs import JobTerms, MatchTask, play_match, try_entrant
from .pool import JobPool, job_pool
from .results import say_standings, write_results

_MOST_JOBS = 256


def _entrant(text: str) -> Entrant:
    bot = bot_options.any_bot(text)
    if isinstance(bot, bot_options.NamedProgram):
        return program_entrant(bot.typed, bot.program, bot.typed)
    name = bot if bot in HOUSE_BOTS else bot_options.shown_url(bot)
    return Entrant(name, bot, name)


def _entrant_or_path(text: str) -> Entrant | Path:
    """What is wrong with a path that exists is left for its row to say."""
    path = os.path.expanduser(text)
    if os.path.exists(path) and not (find_word(text, HOUSE_BOTS) or text.startswith(COMMAND_PREFIX)):
        return Path(path)
    return _entrant(text)


def _wrapper(text: str) -> tuple[str, ...]:
    try:
        first, *rest = read_command(text)
    except NotAProgram as error:
        raise click.BadParameter(str(error)) from None
    if "{dir}" in first:
        return first, *rest
    if not (found := shutil.which(first)):
        raise click.BadParameter(f"{first} is not installed, or is not on the PATH.")
    return os.path.abspath(found), *rest  # It is started in each bot's folder.


@click.command("tournament", epilog=bot_options.BOT_FORMS_AND_HOUSE_BOTS)
@click.argument("bots", metavar="BOT...", nargs=-1, required=True, type=_entrant_or_path)
@click.option(
    "--against",
    type=_entrant,
    metavar="BOT",
    help="Each entrant plays only this bot, on the same dice, so no mark depends on the other entrants.",
)
@click.option("--format", "kind", type=WordChoice(FORMATS), help="Who plays whom.  [default: round_robin]")
@click.option(
    "--players", type=WholeNumber(MIN_SEATS, MAX_SEATS), default=2, help="Bots in each game of a round robin."
)
@click.option(
    "--games", type=WholeNumber(min=2), metavar="N", help="Games in each match.  [default: about 100]"
)
@rules_option
@click.option("--seed", type=bot_options.seed, help="Use the same dice as the run that printed this seed.")
@bot_options.timeout_option
@click.option(
    "--jobs", type=WholeNumber(1, _MOST_JOBS), help="Matches at once.  [default: one for each core]"
)
@click.option(
    "--wrap",
    type=_wrapper,
    metavar="'COMMAND'",
    help="A sandbox's command, to put before each program's. {dir} stands for the bot's folder.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write standings.csv here, and feedback/NAME.txt for each entrant.",
)
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the games as NDJSON.")
@json_option
@judging()
def command(
    bots: tuple[Entrant | Path, ...],
    against: Entrant | None,
    kind: Format | None,
    players: int,
    games: int | None,
    rules: Rules,
    seed: str | None,
    timeout_ms: int,
    jobs: int | None,
    wrap: tuple[str, ...] | None,
    out: Path | None,
    save: Path | None,
    as_json: bool,
) -> None:
    """Play a tournament on this computer. A folder that is not itself a bot stands for each submission in it.

    This runs the submissions' code. Unless --wrap gives a sandbox, that code can do whatever you can.

    Exits with 0 if the tournament was played, and with 2 if not.
    """
    games = games or usual_games(players)
    _check_options(against, kind, players, games)
    terms = LocalTerms(rules, seed or secrets.token_hex(8), games, kind or "round_robin", players, against)
    entrants = _entrants(bots, out)
    if not as_json:
        say_custom_rules(rules)
    _say_code_is_run([*entrants, *filter(None, [against])], wrap)
    warn_if_costly(rules, "tournament")
    with _writing(save or out), ExitStack() as cleanup:
        if out:
            (out / "feedback").mkdir(parents=True, exist_ok=True)
        saved = cleanup.enter_context(save.open("wb")) if save else None
        with progress_bar("Solving these rules") as show:
            coach = solved_coach(rules, show, players)
        tournament = LocalTournament(terms, coach.exact)
        shared = JobTerms(rules, terms.seed, timeout_ms, wrap or (), coach)
        with job_pool(jobs or cores(), shared) as pool:
            _admit(pool, tournament, entrants)
            if not (obstacle := tournament.obstacle(entrants[0])):
                _play(pool, tournament, saved)
    rows = tournament.rows()
    if as_json:
        echo_json({"standings": rows, "seed": terms.seed})
    else:
        say_standings(rows, terms)
    if out:
        with _writing(out):
            write_results(out, rows, tournament)
        say(f"Wrote {out / 'standings.csv'}, and each entrant's feedback in {out / 'feedback'}.", err=True)
    if obstacle:
        raise CannotRun(f"The tournament was not played. {obstacle}")


def _check_options(against: Entrant | None, kind: Format | None, players: int, games: int) -> None:
    if against and kind:
        raise click.UsageError("Give --against or --format, not both.")
    if players > 2 and (against or kind not in (None, "round_robin")):
        raise click.UsageError("--players can be more than 2 only in a round robin.")
    if games % players:
        raise click.UsageError(
            f"The bots take turns to start, so --games must be a multiple of {players}, "
            f"such as {games + -games % players}."
        )


def _entrants(bots: Sequence[Entrant | Path], out: Path | None) -> list[Entrant]:
    entrants: list[Entrant] = []
    for bot in bots:
        entrants += _entrants_at(bot, out) if isinstance(bot, Path) else [bot]
    entrants = with_distinct_names(entrants)
    for name, program, *_ in entrants:
        if isinstance(program, Program) and program.entry and (others := unplayed_bots(program)):
            unplayed = ", ".join(str(file.relative_to(program.folder)) for file in others)
            say(f"{name} holds more than one bot. {program.entry.name} is played, not {unplayed}.", err=True)
    return entrants


def _entrants_at(path: Path, out: Path | None) -> list[Entrant]:
    """Says what is left out, since nobody may miss a submission without being told."""
    try:
        entrants, strays = entrants_at(path, [out.resolve()] if out else [])
        if path.is_dir() and (entry := entry_file(path)) and may_hold_submissions(path):
            say(
                f"{path} is taken as one bot, because it holds {entry.name}. To enter each file and "
                "subfolder in it, move that file out.",
                err=True,
            )
    except OSError as error:
        raise CannotRun(f"Cannot read {error.filename}: {error.strerror}.") from None
    if strays:
        say(
            f"These files in {path} are not submissions: {', '.join(stray.name for stray in strays)}",
            err=True,
        )
    return entrants


def _say_code_is_run(entrants: Sequence[Entrant], wrap: tuple[str, ...] | None) -> None:
    if count := sum(isinstance(entrant.bot, Program) for entrant in entrants):
        how = (
            f"inside {Path(wrap[0]).name}."
            if wrap
            else "with all your permissions. For a sandbox, use --wrap."
        )
        say(f"This runs the code of {counted(count, 'bot')} on this computer, {how}", err=True)


@contextmanager
def _writing(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if path is None:
            raise
        raise CannotRun(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def _admit(pool: JobPool, tournament: LocalTournament, entrants: Sequence[Entrant]) -> None:
    if opponent := tournament.terms.opponent:
        ((opponent, _),) = pool.map(try_entrant, [opponent])
        if opponent.reason:
            raise CannotRun(f"The opponent {opponent.name} cannot play. {opponent.reason}")
    with counting("Entrants tried", len(entrants)) as count:
        for entrant, feedback in pool.map(try_entrant, entrants):
            tournament.admit(entrant, feedback)
            count()


def _play(pool: JobPool, tournament: LocalTournament, save: BinaryIO | None) -> None:
    """Each job writes its games to a file of its own, and those are joined in the order of the schedule."""
    with (
        TemporaryDirectory(prefix="farkle-") as folder,
        counting("Matches played", tournament.match_count) as count,
    ):
        while matches := tournament.next_matches():
            tasks = (
                MatchTask(match, tournament.sides_of(match), Path(folder, str(place)) if save else None)
                for place, match in enumerate(matches)
            )
            for place, (match, feedback) in enumerate(pool.map(play_match, tasks)):
                tournament.add(match, feedback)
                if save:
                    with Path(folder, str(place)).open("rb") as replays:
                        shutil.copyfileobj(replays, save)
                    os.remove(replays.name)
                count()
