"""A duel inside this process."""

import secrets

from farkle_arena.bots.blocking import local_games
from farkle_arena.bots.faults import FAILED_CALLS_TO_FORFEIT_MATCH
from farkle_arena.bots.function import Decide
from farkle_arena.bots.match import MatchLoop
from farkle_arena.lab.duel import LETTERS, MATCH_NUMBER, MOST_GAMES, BotOut, Duel, DuelTerms
from farkle_arena.lab.errors import CannotJudge
from farkle_arena.lab.local_bots import local_bot, read_bot, remembered_coach
from farkle_arena.rating.findings import FINDINGS_SHOWN, cost_words
from farkle_arena.wire import BadValue
from farkle_arena.wire.python import RulesLike, plain, rules_of
from farkle_arena.wire.values import read_int

from .loading import load_solver
from .results import Result, result


class Report(Result):
    """All that `farkle duel --json` prints, with `interval` for its `skill_interval`. It is about A."""

    verdict: str
    skill: float
    interval: list[float]
    games: int
    findings: list[Result]
    leaks: list[Result]

    def __repr__(self) -> str:
        """A summary, since the whole would flood a prompt or a notebook."""
        (a, b), (low, high) = self["bots"], self.interval
        lines = [
            f"{a.name} against {b.name}: {self.verdict}, after {self.games:,} games. "
            f"Skill {self.skill:.1%} ({low:.1%} to {high:.1%})."
        ]
        lines += [
            f"{one.habit}: {cost_words(one)}. {one.change}" for one in self["findings"][:FINDINGS_SHOWN]
        ]
        for bot in (a, b):
            if fault := bot.last_fault:
                lines.append(f"Faults by {bot.name}: {bot.faults:,}. The last: {fault.detail} {fault.quote}")
        return "\n".join(lines)


def duel(
    a: Decide | str,
    b: Decide | str,
    games: int | None = None,
    seed: str | int | None = None,
    rules: RulesLike = None,
    margin: float = 0.01,
) -> Report:
    """Play A against B: for so many `games`, or else until it is clear which is better.

    Each is a house bot's name, or a function from a bot's request to an action. An illegal action is a fault,
    as in the arena. There is no deadline, and whatever a function raises is raised here.

    >>> def decide(request):
    ...     return request["legal_actions"][0]  # Banks as soon as it may.
    >>> report = duel(decide, "cautious", seed="s")
    >>> report.verdict, report.leaks[0].kind
    ('worse', 'banked_early')
    """
    bots = read_bot(a, "a"), read_bot(b, "b")
    length = MOST_GAMES if games is None else read_int(plain(games, "games"), "games", 2, 10**9)
    if length % 2:
        raise BadValue("games", f"must be even, since the bots take turns to start; try {length + 1}")
    margin = plain(margin, "margin")
    if not isinstance(margin, int | float) or not 0 <= margin < 0.5:
        raise BadValue("margin", f"must be from 0 to under 0.5, such as 0.01, not {margin!r}")
    terms = DuelTerms(rules_of(rules), _seed(seed), margin, length, stop_early=games is None)
    load_solver()
    coach = remembered_coach(terms.rules)
    match = MatchLoop(terms.rules, terms.seed, MATCH_NUMBER, [local_bot(bot, coach) for bot in bots], length)
    judged = Duel(terms, (_name(bots[0]), _name(bots[1])), match.bots, coach)
    try:
        judged.judge(local_games(match))
    except BotOut as out:
        raise CannotJudge(
            f"No verdict: {LETTERS[out.side]} failed {FAILED_CALLS_TO_FORFEIT_MATCH} decisions in a row. "
            f"{out.fault.failure.detail} {out.fault.failure.quote}"
        ) from None
    report = judged.report()
    return result(Report, {"interval": report["skill_interval"], **report})


def _name(bot: Decide | str) -> str:
    return bot if isinstance(bot, str) else getattr(bot, "__name__", type(bot).__name__)


def _seed(seed: object) -> str:
    """A number is the seed that it would be on the command line."""
    if seed is None:
        return secrets.token_hex(8)
    if type(given := plain(seed, "seed")) not in (str, int) or given == "":
        raise BadValue("seed", f"must be some text or a whole number, not {seed!r}")
    return str(given)
