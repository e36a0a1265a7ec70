"""`farkle check`."""

import secrets

import click

from farkle_arena.bots.faults import FAILED_CALLS_TO_FORFEIT_MATCH
from farkle_arena.bots.programs.bot import ProgramTerms
from farkle_arena.bots.terms import DEFAULT_CONCURRENCY
from farkle_arena.engine import Rules
from farkle_arena.lab.check import (
    CheckReport,
    CheckTerms,
    FailureReport,
    PositionsScore,
    RulesReport,
    check_bot,
)
from farkle_arena.words import counted
from farkle_cli.options import RulesParam, echo_json, json_option
from farkle_cli.terminal import judging, progress_bar, say

from . import bot_options
from .bot_options import NamedProgram
from .calling import BotUrl, open_calls
from .saying import say_custom_rules, say_fault, say_findings, say_mistakes


@click.command("check", epilog=bot_options.BOT_FORMS)
@click.argument("bot", type=bot_options.url_or_program)
@click.option(
    "--rules",
    "rule_sets",
    type=RulesParam(),
    multiple=True,
    default=("farkle", "five-dice"),
    show_default=True,
    help="A preset's name, rules as JSON, or a .json file. May be repeated.",
)
@bot_options.timeout_option
@click.option(
    "--secret",
    type=bot_options.secret,
    envvar=bot_options.SECRET_VARIABLE,
    show_envvar=True,
    help="The secret to sign calls with.",
)
@click.option(
    "--batch-size",
    type=bot_options.BATCH_SIZES,
    default=1,
    help="Decisions in one call. Above 1, a call is an array.",
)
@click.option(
    "--concurrency",
    type=bot_options.CONCURRENCIES,
    default=DEFAULT_CONCURRENCY,
    show_default=True,
    help="Calls at once, when the positions are sent a second time.",
)
@json_option
@judging()
def command(
    bot: str | NamedProgram,
    rule_sets: tuple[Rules, ...],
    timeout_ms: int,
    secret: str | None,
    batch_size: int,
    concurrency: int,
    as_json: bool,
) -> None:
    """Send BOT positions of every kind, as the arena would, and grade its choices.

    Exits with 0 for a sound bot, 1 if any call failed, and 2 if it could not be checked.
    """
    if not as_json:
        for rules in dict.fromkeys(rule_sets):
            say_custom_rules(rules)
    if isinstance(bot, NamedProgram):
        report = _check_program(bot, rule_sets, timeout_ms, batch_size)
    else:
        report = _check_url(BotUrl(bot, secret, batch_size, concurrency, timeout_ms), rule_sets)
    if as_json:
        echo_json(report)
    else:
        _say_positions(report["rules"])
        _say_latency(report)
        for game in report["rules"]:
            say_findings(f"Leaks in these positions of {game['name']}", game["findings"])
        say_mistakes("Costliest choices", [(mistake["rules"], mistake) for mistake in report["mistakes"]])
        _say_failures(report["failures"])
        _say_verdict(report)
    raise click.exceptions.Exit(0 if report["sound"] else 1)


def _check_program(
    named: NamedProgram, rule_sets: tuple[Rules, ...], timeout_ms: int, batch_size: int
) -> CheckReport:
    with open_calls() as calls:
        bot = calls.started(named, ProgramTerms(rule_sets[0], timeout_ms, secrets.token_hex(8), batch_size))
        terms = CheckTerms(named.typed, timeout_ms, bot.batch_size)
        with progress_bar("Checking") as show:
            return check_bot(lambda _: bot, calls.answers, rule_sets, terms, show)


def _check_url(named: BotUrl, rule_sets: tuple[Rules, ...]) -> CheckReport:
    shown = bot_options.shown_url(named.url)
    terms = CheckTerms(shown, named.timeout_ms, named.batch_size, named.concurrency)
    with open_calls() as calls, progress_bar("Checking") as show:
        calls.require_running(named, rule_sets[0])
        report = check_bot(
            lambda concurrency: calls.http_bot(named._replace(concurrency=concurrency), rule_sets[0]),
            calls.answers,
            rule_sets,
            terms,
            show,
        )
    for failure in report["failures"]:
        bot_options.hide_query(failure, named.url)
    return report


def _say_positions(games: list[RulesReport]) -> None:
    def row(title: str, tally: PositionsScore) -> str:
        passed = f"{tally['passed']}/{tally['positions']}"
        cost = "-" if tally["mean_cost"] is None else f"{tally['mean_cost']:.2%}"
        return f"  {title:<18}{passed:>8}{tally['failed'] or '':>8}{tally['best']:>13}{cost:>12}"

    for game in games:
        if not game["passed"] + game["failed"]:
            continue
        click.echo(f"{game['name']:<20}  Passed  Failed  Best choice   Mean cost")
        for kind in game["kinds"]:
            click.echo(row(kind["kind"], kind))
        click.echo(row("all", game))
        if game["mean_cost"] is not None:
            estimated = "" if game["exact"] else " Costs are estimates."
            say(
                f"House bot cautious gives away {game['cautious_mean_cost']:.2%} of a win here.{estimated}",
                "  ",
            )
        click.echo()


def _say_latency(report: CheckReport) -> None:
    click.echo(f"Latency, against a deadline of {report['timeout_ms']:,} ms:")
    for calls in report["latency"]:
        figures = "median {p50_ms:,.1f} ms, p99 {p99_ms:,.1f} ms, slowest {max_ms:,.1f} ms"
        said = figures.format(**calls) if calls["calls"] else "no answers"
        click.echo(f"  {calls['concurrency']} at a time: {said}")


def _say_failures(failures: list[FailureReport]) -> None:
    alike: dict[tuple[str, str, int], list[FailureReport]] = {}
    for failure in failures:
        alike.setdefault((failure["kind"], failure["detail"], failure["concurrency"]), []).append(failure)
    for (kind, _, concurrency), group in alike.items():
        kinds = ", ".join(dict.fromkeys(failure["position"] for failure in group))
        at_once = f", with {concurrency} calls at a time" if concurrency > 1 else ""
        click.echo()
        say(f"{kind} in {counted(len(group), 'position')}{at_once}: {kinds}. The first:")
        say(f"{group[0]['words']} ({group[0]['rules']})", "  Position: ")
        say_fault(group[0], with_request=True)


def _say_verdict(report: CheckReport) -> None:
    click.echo()
    if report["sound"]:
        positions = counted(sum(game["positions"] for game in report["rules"]), "position")
        say(f"Sound: a legal action in time in all {positions}.")
        return
    stopped = (
        f" Stopped after {FAILED_CALLS_TO_FORFEIT_MATCH} failed calls in a row." if report["gave_up"] else ""
    )
    say(f"Not sound: {counted(len(report['failures']), 'position')} failed.{stopped}")
