"""`farkle duel`."""

import re
import secrets
import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from farkle_arena.bots.faults import FAILED_CALLS_TO_FORFEIT_MATCH
from farkle_arena.bots.match import MatchLoop
from farkle_arena.bots.programs.bot import ProgramTerms
from farkle_arena.bots.terms import DEFAULT_CONCURRENCY
from farkle_arena.engine import Rules
from farkle_arena.lab.duel import (
    LETTERS,
    MATCH_NUMBER,
    MOST_GAMES,
    BotOut,
    BotReport,
    Duel,
    DuelReport,
    DuelTerms,
    solved_coach,
)
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.system.collector import spare_the_collector
from farkle_arena.words import counted
from farkle_cli.options import WholeNumber, WordChoice, echo_json, json_option, rules_option
from farkle_cli.terminal import CannotRun, judging, progress_bar, say

from . import bot_options
from .bot_options import NamedProgram
from .calling import BotUrl, Calls, Player, open_calls
from .saying import say_custom_rules, say_fault, say_findings, say_mistakes, say_traceback, warn_if_costly

# 1 is what a crash exits with, and 2 an error.
EXIT_CODES = {"better": 0, "worse": 3, "equal": 4, "undecided": 5}
PASSING_VERDICTS = {"better": ("better",), "not-worse": ("better", "equal", "undecided")}

Value = TypeVar("Value")
Named = str | BotUrl | NamedProgram  # A house bot, a bot with a URL, or a program.


def _even(text: Any) -> int:
    games = WholeNumber(min=2).convert(text, None, None)
    if games % 2:
        raise click.BadParameter(
            f"the bots take turns to start, so give an even number, such as {games + 1}."
        )
    return int(games)


def _margin(text: str) -> float:
    percent = text.strip().removesuffix("%").rstrip()
    # A comma before three digits may mark thousands.
    if not re.fullmatch(r"[1-4]?[0-9](\.[0-9]*|,[0-9]{1,2})?|\.[0-9]+", percent):
        raise click.BadParameter("give a percentage from 0 to under 50, such as 0.5.")
    return float(percent.replace(",", ".")) / 100


def _each(option: str, given: Sequence[Value], default: Value) -> tuple[Value, Value]:
    if len(given) > 2:
        raise click.UsageError(f"Give {option} once for both bots, or twice: A's and then B's.")
    return (given[0], given[-1]) if given else (default, default)


@click.command("duel", epilog=bot_options.BOT_FORMS_AND_HOUSE_BOTS)
@click.argument("a", type=bot_options.any_bot)
@click.argument("b", type=bot_options.any_bot)
@rules_option
@click.option(
    "--margin",
    type=_margin,
    default="1",
    show_default=True,
    metavar="PERCENT",
    help="The bots are equal if A's skill is this close to 50%. With 1, that is 49% to 51%.",
)
@click.option("--max-games", type=_even, metavar="N", help=f"Give up after N games.  [default: {MOST_GAMES}]")
@click.option("--games", type=_even, metavar="N", help="Play exactly N games.")
@click.option("--seed", type=bot_options.seed, help="Use the same dice as the run that printed this seed.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the games as NDJSON.")
@bot_options.timeout_option
@click.option(
    "--secret",
    type=bot_options.secret,
    multiple=True,
    envvar=bot_options.SECRET_VARIABLE,
    show_envvar=True,
    help="The secret to sign calls with.",
)
@click.option(
    "--batch-size",
    type=bot_options.BATCH_SIZES,
    multiple=True,
    help="Decisions in one call. Above 1, a call is an array.",
)
@click.option(
    "--concurrency",
    type=bot_options.CONCURRENCIES,
    multiple=True,
    default=(DEFAULT_CONCURRENCY,),
    show_default=True,
    help="Calls at once to a bot.",
)
@click.option(
    "--pass-if",
    type=WordChoice(PASSING_VERDICTS),
    help="For CI: exit with 0 if this is so of A, and with 1 if not. Only the verdict worse fails not-worse.",
)
@json_option
@judging()
def command(
    a: str | NamedProgram,
    b: str | NamedProgram,
    rules: Rules,
    margin: float,
    max_games: int | None,
    games: int | None,
    seed: str | None,
    save: Path | None,
    timeout_ms: int,
    secret: tuple[str, ...],
    batch_size: tuple[int, ...],
    concurrency: tuple[int, ...],
    pass_if: str | None,
    as_json: bool,
) -> None:
    """Play A against B until it is clear which is better.

    Give --secret, --batch-size or --concurrency once for both bots, or twice: A's and then B's.

    Exits with 0 if A is better, 3 if worse, 4 if equal, 5 if undecided, and 2 on an error.
    """
    if games and max_games:
        raise click.UsageError("Give --games or --max-games, not both.")
    batch_sizes = _each("--batch-size", batch_size, 1)
    first, second = (
        name
        if isinstance(name, NamedProgram) or name in HOUSE_BOTS
        else BotUrl(name, its_secret, its_batch, its_slots, timeout_ms)
        for name, its_secret, its_batch, its_slots in zip(
            (a, b),
            _each("--secret", secret, None),
            batch_sizes,
            _each("--concurrency", concurrency, DEFAULT_CONCURRENCY),
            strict=True,
        )
    )
    terms = DuelTerms(
        rules, seed or secrets.token_hex(8), margin, games or max_games or MOST_GAMES, not games
    )
    if not as_json:
        say_custom_rules(rules)
    report = _play((first, second), terms, save, timeout_ms, batch_sizes)
    if as_json:
        echo_json(report)
    else:
        _say_bots(report["bots"])
        say_findings("A's leaks", report["findings"])
        say_mistakes("A's costliest mistakes", [(f"game {one['game']}", one) for one in report["mistakes"]])
        _say_verdict(report, "--games" if games else "--max-games")
    if pass_if:
        raise click.exceptions.Exit(0 if report["verdict"] in PASSING_VERDICTS[pass_if] else 1)
    raise click.exceptions.Exit(EXIT_CODES[report["verdict"]])


def _name(bot: Named) -> str:
    if isinstance(bot, BotUrl):
        return bot_options.shown_url(bot.url)
    return bot if isinstance(bot, str) else bot.typed


def _names(bots: tuple[Named, Named]) -> tuple[str, str]:
    """Two that would be shown alike get their letters, since what parts two URLs may be a secret."""
    first, second = map(_name, bots)
    if first == second and first not in HOUSE_BOTS:
        return f"{first} (A)", f"{second} (B)"
    return first, second


def _no_verdict(out: BotOut, bot: Named) -> CannotRun:
    """A tournament would forfeit the rest, but a CI gate must not pass because the rival is down."""
    letter, failure = LETTERS[out.side], out.fault.failure
    check = f"`farkle check {shlex.quote(_name(bot))}`"
    if isinstance(bot, BotUrl) and _name(bot) != bot.url:
        check = f"`farkle check` on {letter}'s URL"
    # A served bot's reply may repeat its URL's query.
    problem = (
        f"{failure.detail} {failure.quote}".rstrip() if isinstance(bot, NamedProgram) else failure.detail
    )
    say_traceback(out.fault.traceback, err=True)
    return CannotRun(
        f"No verdict: {letter} failed {FAILED_CALLS_TO_FORFEIT_MATCH} calls in a row ({failure.kind}). "
        f"{problem} {check} says more, given the same rules and options for calls."
    )


def _ready(calls: Calls, bot: Named, terms: ProgramTerms) -> Player:
    if isinstance(bot, NamedProgram):
        return calls.started(bot, terms)
    if isinstance(bot, BotUrl):
        calls.require_running(bot, terms.rules)
    return bot


def _play(
    bots: tuple[Named, Named],
    terms: DuelTerms,
    save: Path | None,
    timeout_ms: int,
    batch_sizes: Sequence[int],
) -> DuelReport:
    with open_calls() as calls:
        players = [
            _ready(calls, bot, ProgramTerms(terms.rules, timeout_ms, f"{letter}:{terms.seed}", batch_size))
            for bot, letter, batch_size in zip(bots, LETTERS, batch_sizes, strict=True)
        ]
        warn_if_costly(terms.rules, "duel")
        try:
            with save.open("wb") if save else nullcontext() as file:
                with progress_bar("Solving these rules") as show:
                    coach = solved_coach(terms.rules, show)
                spare_the_collector()
                sides = [calls.bot(player, terms.rules, coach) for player in players]
                match = MatchLoop(terms.rules, terms.seed, MATCH_NUMBER, sides, terms.most_games)
                duel = Duel(terms, _names(bots), match.bots, coach)
                with progress_bar("Duelling") as show:
                    duel.judge(calls.games(match), file, show)
                    # Hanging up on the calls in flight would fill the bots' own output with broken pipes.
                    calls.runner.run(match.close())
        except BotOut as out:
            raise _no_verdict(out, bots[out.side]) from None
        except OSError as error:
            raise CannotRun(f"Cannot write {save or error.filename}: {error.strerror}.") from None
    report = duel.report()
    for bot, player in zip(report["bots"], players, strict=True):
        if bot["last_fault"] and isinstance(player, BotUrl):
            bot_options.hide_query(bot["last_fault"], player.url)
    return report


def _say_bots(bots: list[BotReport]) -> None:
    for bot in bots:
        facts = [counted(bot["wins"], "win"), counted(bot["faults"], "fault")]
        if bot["error_rate"] is not None:
            facts.append(f"gives away {bot['error_rate']:.3%} of a win a decision")
        if bot["latency_ms"] and bot["latency_ms"]["p50"]:
            facts.append(f"median {bot['latency_ms']['p50']:,.1f} ms")
        say(bot["name"], f"{bot['id']}: ")
        say(", ".join(facts), "   ")
    for bot in bots:
        if bot["last_fault"]:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in bot["fault_kinds"].items())
            click.echo()
            forfeits = counted(bot["forfeits"], "forfeit")
            say(f"{bot['id']}'s faults count against its skill: {kinds}; {forfeits}. The last:")
            say_fault(bot["last_fault"], with_request=False)


def _say_verdict(report: DuelReport, length_option: str) -> None:
    headline = {
        "better": "A is better than B",
        "worse": "A is worse than B",
        "equal": f"A and B are equal, within 50% ± {report['margin'] * 100:g}%",
        "undecided": "Undecided",
    }[report["verdict"]]
    low, high = report["skill_interval"]
    click.echo()
    say(f"{headline}, after {report['games']:,} games of {report['rules']}.")
    say(
        f"{report['skill']:.2%} ({report['confidence']:.0%} interval {low:.2%} to {high:.2%})",
        "  A's skill:    ",
    )
    say(f"{report['win_rate']:.2%}, with the luck left in", "  A's win rate: ")
    say(report["seed"], "  Seed:         ")
    if report["verdict"] == "undecided":
        say(f"Raise {length_option}, or widen --margin.")
