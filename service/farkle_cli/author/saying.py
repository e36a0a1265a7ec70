"""Prints the parts that the reports of `check`, `duel` and `tournament` share."""

from collections.abc import Sequence
from typing import TypeVar

import click

from farkle_arena.engine import Rules, is_preset
from farkle_arena.lab.faults import FaultReport
from farkle_arena.lab.feedback import WordedMistake
from farkle_arena.rating.findings import FINDINGS_SHOWN, Finding, cost_words
from farkle_arena.rating.mistakes import MistakeReport
from farkle_arena.wire import dump_json
from farkle_arena.words import counted, rules_words
from farkle_cli.terminal import harmless, harmless_lines, say

Example = TypeVar("Example", bound=WordedMistake)


def say_custom_rules(rules: Rules) -> None:
    """Say them back before a long run, so that a slip in them is seen."""
    if not is_preset(rules):
        say(f"{rules_words(rules)}.", "Rules: ")
        click.echo()


def warn_if_costly(rules: Rules, work: str) -> None:
    """An arena refuses such rules, but here they take nobody else's time."""
    from farkle_arena.solver.cost import too_costly  # It loads the compiler.

    if reason := too_costly(rules):
        say(
            f"this {work} may be slow, and an arena would refuse these rules. {reason}", "Warning: ", err=True
        )


def say_fault(fault: FaultReport, with_request: bool) -> None:
    if with_request:  # On one line, so that it can be copied and sent again.
        click.echo(f"  Request:  {harmless(dump_json(fault['request']).decode())}")
    say(f"{fault['status'] or ''} {fault['reply']}".strip() or "none", "  Reply:    ")
    say(f"{fault['detail']} {fault['quote']}", "  Problem:  ")
    say_traceback(fault["traceback"])
    say(fault["mend"], "  Change:   ")


def say_traceback(traceback: str, err: bool = False) -> None:
    for line in harmless_lines(traceback).splitlines():
        click.echo(f"    {line}", err=err)


def say_findings(title: str, findings: Sequence[Finding[Example]]) -> None:
    if findings:
        click.echo()
        say(f"{title}:")
    for number, finding in enumerate(findings[:FINDINGS_SHOWN], 1):
        words = finding["example"]["words"]
        say(
            f"{finding['habit']}: {cost_words(finding)}, in {counted(finding['count'], 'decision')}.",
            f"  {number}. ",
        )
        say(finding["change"], "     Change:  ")
        say(words["position"], "     Example: ")
        say(words["played"], "     Played:  ")
        say(words["best"], "     Better:  ")


def say_mistakes(title: str, mistakes: Sequence[tuple[str, MistakeReport]]) -> None:
    """Each mistake comes after the words for where it was made."""
    if mistakes:
        click.echo(f"\n{title}, in chance of winning given away:")
    for where, mistake in mistakes:
        words = mistake["words"]
        say(f"{words['position']} ({where})", f"  {mistake['cost']:>5.1%}  ")
        say(words["played"], "         Played: ")
        say(words["best"], "         Better: ")
