"""What a worker of `farkle tournament` does: it tries an entrant, or plays a match."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from farkle_arena.bots.decisions import practice_game
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.match import MatchLoop
from farkle_arena.bots.programs.bot import ProgramBot, ProgramTerms
from farkle_arena.bots.programs.files import Program
from farkle_arena.bots.programs.log import ProgramLog
from farkle_arena.bots.terms import DEFAULT_CONCURRENCY
from farkle_arena.engine import Rules
from farkle_arena.game.replays import MatchHeading
from farkle_arena.lab.feedback import Feedback, count_match, feedback_on
from farkle_arena.lab.submissions import Entrant
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.tournament.match import MAX_EXTRA_GAMES, Match
from farkle_cli.author.bot_options import hide_query
from farkle_cli.author.calling import BotUrl, Calls, Player, open_calls

if TYPE_CHECKING:  # It loads the compiler.
    from farkle_arena.solver.coach import Coach


class JobTerms(NamedTuple):
    """What all jobs have in common."""

    rules: Rules
    seed: str
    timeout_ms: int
    wrapper: tuple[str, ...]
    coach: "Coach"


class MatchTask(NamedTuple):
    match: Match
    sides: list[Entrant]
    replays: Path | None  # Where to write its games.


def try_entrant(terms: JobTerms, entrant: Entrant) -> tuple[Entrant, Feedback]:
    """Make its practice call. If that fails, the entrant comes back with the reason."""
    if entrant.bot is None or entrant.bot in HOUSE_BOTS:
        return entrant, Feedback()
    with open_calls() as calls:
        player = _player(calls, terms, entrant.bot, "practice")
        if isinstance(player, BotUrl):
            bot = calls.http_bot(player, terms.rules)
            (answer,) = calls.answers(bot, [practice_game(terms.rules)])
            feedback = feedback_on(bot, answer if isinstance(answer, Fault) else None)
        else:
            assert isinstance(player, ProgramBot)
            feedback = feedback_on(player, player.start())
    _hide_query(feedback, entrant)
    if fault := feedback.last_fault:
        failed = "It did not start." if feedback.was_out else "It failed its practice call."
        entrant = entrant._replace(reason=f"{failed} {fault['detail']} {fault['quote']}".rstrip())
    return entrant, feedback


def play_match(terms: JobTerms, task: MatchTask) -> tuple[Match, list[Feedback]]:
    """Each program starts afresh, so that a match does not depend on which others its worker has played."""
    match, names = task.match, [entrant.name for entrant in task.sides]
    ids = list(map(str, match.sides))
    heading = MatchHeading(
        None, "-".join(ids), match.number, list(zip(ids, names, strict=True)), terms.seed, True
    )
    with open_calls() as calls, task.replays.open("wb") if task.replays else nullcontext() as save:
        bots = []
        for side, entrant in enumerate(task.sides):
            assert entrant.bot is not None
            player = _player(calls, terms, entrant.bot, f"{match.number}:{side}")
            if isinstance(player, ProgramBot):
                player.start()
            bots.append(calls.bot(player, terms.rules, terms.coach))
        most_games = match.length + (MAX_EXTRA_GAMES if match.plays_on else 0)
        loop = MatchLoop(terms.rules, terms.seed, match.number, bots, most_games)
        feedback = count_match(match, calls.games(loop), bots, terms.coach, heading, save)
        calls.runner.run(loop.close())
    for its, entrant in zip(feedback, task.sides, strict=True):
        _hide_query(its, entrant)
    return match, feedback


def _player(calls: Calls, terms: JobTerms, bot: Program | str, place: str) -> Player:
    if isinstance(bot, Program):
        its_terms = ProgramTerms(terms.rules, terms.timeout_ms, f"{place}:{terms.seed}")
        return calls.program_bot(bot._replace(wrapper=terms.wrapper), its_terms, ProgramLog())
    return bot if bot in HOUSE_BOTS else BotUrl(bot, None, 1, DEFAULT_CONCURRENCY, terms.timeout_ms)


def _hide_query(feedback: Feedback, entrant: Entrant) -> None:
    if feedback.last_fault and isinstance(entrant.bot, str):
        hide_query(feedback.last_fault, entrant.bot)
