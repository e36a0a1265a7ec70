"""A tournament's results: the standings as they are printed, and the files of `--out`."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from farkle_arena.lab.feedback import Feedback
from farkle_arena.lab.tournament import LocalTerms, LocalTournament, ResultRow
from farkle_arena.rating.findings import findings
from farkle_arena.views.spreadsheets import as_csv
from farkle_arena.words import counted, rules_name
from farkle_cli.author.saying import say_fault, say_findings
from farkle_cli.terminal import harmless, harmless_lines, say

_LOG_LINES = 40
_LONGEST_FILE_NAME = 200  # In bytes.


def say_standings(rows: Sequence[ResultRow], terms: LocalTerms) -> None:
    played = [row for row in rows if row["status"] == "played"]
    if played:
        click.echo(f"Rank  {'Skill (95% interval)':<25}  Rating  Error rate  Faults  Name")
    for row in played:
        rating = "-" if row["rating"] is None else f"{row['rating']:.0f}"
        error_rate = "-" if row["error_rate"] is None else f"{row['error_rate']:.3%}"
        name = harmless(row["name"]) + (" ★" if row["plays_like_solver"] else "")
        click.echo(
            f"{row['rank']:>4}  {_skill(row):<25}  {rating:>6}  {error_rate:>10}  {row['faults']:>6,}  {name}"
        )
    if any(row["plays_like_solver"] for row in rows):
        click.echo("\n★ gives away so little that it may be asking the solver for its moves.")
    if failed := [row for row in rows if row["status"] == "failed"]:
        click.echo("\nFailed, and played nobody:")
        for row in failed:
            say(f"{row['name']}: {row['reason']}", "  - ")
    copies = dict.fromkeys(
        tuple(sorted([row["name"], *row["same_code_as"]])) for row in rows if row["same_code_as"]
    )
    if copies:
        click.echo("\nThe same code:")
        for names in copies:
            say("; ".join(names), "  - ")
    click.echo()
    say(f"{_terms_words(terms)}. Seed: {terms.seed}")


def write_results(out: Path, rows: Sequence[ResultRow], tournament: LocalTournament) -> None:
    cells = [{**row, "same_code_as": "; ".join(row["same_code_as"])} for row in rows]
    (out / "standings.csv").write_bytes(as_csv(ResultRow, cells))
    for row in rows:
        path = out / "feedback" / _file_name(row["name"])
        with path.open("w", encoding="utf-8") as file, redirect_stdout(file):
            _say_feedback(row, tournament.feedback[row["name"]], tournament)


def _file_name(name: str) -> str:
    """A name that has to be changed also gets its digest, so that two entrants never share a file."""
    safe = re.sub(r"[/\\\x00-\x1f]", "_", name).encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
    if safe != name:
        safe += f" {hashlib.sha256(name.encode()).hexdigest()[:7]}"
    return f"{safe}.txt"


def _skill(row: ResultRow) -> str:
    if row["skill"] is None or row["skill_interval"] is None:
        return "-"
    low, high = row["skill_interval"]
    return f"{row['skill']:>5.1%} ({low:.1%} to {high:.1%})"


def _terms_words(terms: LocalTerms) -> str:
    schedule = (
        f"against {terms.opponent.name}" if terms.opponent else f"in a {terms.format.replace('_', ' ')}"
    )
    return f"Matches of {counted(terms.games, 'game')} of {rules_name(terms.rules)}, {schedule}"


def _say_feedback(row: ResultRow, feedback: Feedback, tournament: LocalTournament) -> None:
    """It is for the bot's author, so it names no other entrant."""
    say(row["name"] + (f", version {row['version']}" if row["version"] else ""))
    say(f"{_terms_words(tournament.terms)}.")
    click.echo()
    if row["reason"]:
        say(f"The bot played no games. {row['reason']}")
    else:
        _say_figures(row, len(tournament.players))
        say_findings("Its leaks, the habits that cost it most", findings(feedback.leaks, lambda words: words))
    if feedback.last_fault:
        click.echo()
        if kinds := ", ".join(f"{count:,} {kind}" for kind, count in feedback.fault_kinds.most_common()):
            say(f"Its faults, the calls that gave no legal action in time: {kinds}. The last:")
        say_fault(feedback.last_fault, with_request=True)
        if feedback.was_out and not row["reason"]:
            say("It failed so often that it forfeited the rest of a match.")
    if lines := harmless_lines(feedback.log).splitlines():
        click.echo("\nThe end of its log:")
        click.echo("\n".join(f"  {line}" for line in lines[-_LOG_LINES:]))


def _say_figures(row: ResultRow, players: int) -> None:
    say(f"{row['rank']} of {players}, after {counted(row['games'], 'game')}", "Rank:       ")
    say(f"{_skill(row).strip()}, its share of wins with the luck of the dice taken out", "Skill:      ")
    if row["rating"] is not None and row["rating_interval"]:
        say("{:.0f} ({:.0f} to {:.0f})".format(row["rating"], *row["rating_interval"]), "Rating:     ")
    if row["error_rate"] is not None:
        say(f"it gives away {row['error_rate']:.3%} of a win in an average decision", "Error rate: ")
    say(f"{row['faults']:,}", "Faults:     ")
