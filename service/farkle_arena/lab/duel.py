"""A duel: judges two bots on a stream of their finished games, until it is clear which is better.

The solver is imported where it is first used, so that bad input is refused before the compiler loads.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypedDict

import orjson

from farkle_arena.bots.base import Bot
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.house import HouseBot
from farkle_arena.engine import Rules
from farkle_arena.game.game import FaultKind, RefereedGame
from farkle_arena.game.replays import MatchHeading, replay_of
from farkle_arena.rating.findings import Finding, Leak, cost_per_game, findings, leak_items
from farkle_arena.rating.leaks import Leaks
from farkle_arena.rating.mistakes import MistakeReport, costliest, mistake_report
from farkle_arena.rating.verdict import CONFIDENCE, Evidence, Verdict
from farkle_arena.system.latency import percentile
from farkle_arena.tournament.counting import GameMistake, count_game
from farkle_arena.tournament.match import Match
from farkle_arena.wire import dump_json
from farkle_arena.words import rules_name, rules_words

from .errors import CannotJudge
from .faults import FaultReport, fault_report
from .progress import Progress, unwatched

if TYPE_CHECKING:
    from farkle_arena.solver.coach import Coach
    from farkle_arena.solver.grading import Grade

LETTERS = "AB"  # The ids of the two sides.
MATCH_NUMBER = 0  # With the seed and a game's number, it gives that game's dice.
MOST_GAMES = 10_000


class DuelTerms(NamedTuple):
    rules: Rules
    seed: str
    margin: float = 0.01  # Equal means a skill within this of a half.
    most_games: int = MOST_GAMES
    stop_early: bool = True  # At the first verdict.


class BotOut(Exception):
    """A side of a duel failed so many calls in a row that a tournament would call it no more."""

    def __init__(self, side: int, fault: Fault) -> None:
        super().__init__(fault.failure.detail)
        self.side, self.fault = side, fault


class Latency(TypedDict):
    p50: float | None
    p99: float | None


class BotReport(TypedDict):
    id: str
    name: str
    wins: int
    draws: int
    forfeits: int
    faults: int
    fault_kinds: dict[FaultKind, int]  # Commonest first.
    last_fault: FaultReport | None
    error_rate: float | None  # Win probability given away in a mean decision.
    latency_ms: Latency | None  # None for a bot that is not called.


class DuelMistake(MistakeReport):
    game: int
    step: int


class DuelReport(TypedDict):
    """A duel's result. The verdict, the rates, the leaks and the mistakes are A's."""

    verdict: Verdict
    games: int
    skill: float
    skill_interval: list[float]
    confidence: float
    margin: float
    win_rate: float
    rules: str
    rules_words: str  # For custom rules, each change to their preset.
    exact: bool
    seed: str
    bots: list[BotReport]
    cost_per_game: float | None  # All the win probability that A gave away.
    findings: list[Finding[DuelMistake]]
    leaks: list[Leak[DuelMistake]]
    mistakes: list[DuelMistake]


def solved_coach(rules: Rules, progress: Progress = unwatched, seats: int = 2) -> "Coach":
    """The best coach to be had for these rules, solving them if no table ships."""
    from farkle_arena.solver.coach import built_coach, coach_for
    from farkle_arena.solver.tables.shipped import TooLarge, needs_solving, solve

    if not needs_solving(rules):
        return built_coach(rules, lambda share: progress(share, ""), seats)
    try:
        return coach_for(rules, solve(rules, lambda share: progress(share, "")))
    except TooLarge:
        return coach_for(rules)  # An estimate takes out less of the luck, but adds no bias.


class Duel:
    """The standing of a duel between A and B. Give it games with `judge`, and then take its `report`."""

    def __init__(self, terms: DuelTerms, names: tuple[str, str], bots: Sequence[Bot], coach: "Coach") -> None:
        self._terms, self._names, self._bots, self._coach = terms, names, bots, coach
        self._match = Match(MATCH_NUMBER, 1, (0, 1), terms.most_games)
        self._evidence = Evidence(terms.margin)
        self._fault_kinds: tuple[Counter[FaultKind], ...] = (Counter(), Counter())
        self._mistakes: list[tuple[int, GameMistake]] = []  # A's costliest, each with its game's number.
        self._leaks: Leaks[tuple[int, GameMistake]] = Leaks()

    def judge(
        self, games: Iterable[RefereedGame], save: BinaryIO | None = None, progress: Progress = unwatched
    ) -> None:
        """Count finished games until the duel is over, and write each to `save` as a line of JSON.

        They must come in their numbered order, with A throwing first in the even ones. None is taken after
        the verdict, so timing has no say in it. Raises BotOut.
        """
        from farkle_arena.solver.grading import grade

        terms, match, evidence = self._terms, self._match, self._evidence
        bots = list(zip(LETTERS, self._names, strict=True))
        heading = MatchHeading(None, None, match.number, bots, terms.seed, seed_revealed=True)
        for game in games:
            for side, bot in enumerate(self._bots):
                if bot.out:
                    raise BotOut(side, bot.faults[-1])
            graded = grade(self._coach, game.steps)
            if save:
                replay = replay_of(heading, match.games, game, graded, self._coach.exact)
                save.write(dump_json(replay, option=orjson.OPT_APPEND_NEWLINE))
            self._count(game, graded)
            if match.finished or (terms.stop_early and evidence.verdict != "undecided"):
                return
            if match.games % 2 == 0:
                share = max(match.games / terms.most_games, evidence.progress if terms.stop_early else 0)
                progress(share, f"{match.games:,} games, A's skill {evidence.skill:.1%}")

    def _count(self, game: RefereedGame, graded: "Grade") -> None:
        tally_of_a = self._match.tallies[0]
        previous = tally_of_a.unpaired
        counted = count_game(self._match, game, graded)
        if counted.number % 2:
            self._evidence.add((previous + tally_of_a.unpaired) / 2)
        for fault in counted.faults:
            self._fault_kinds[fault.side][fault.kind] += 1
        new = [(counted.number, mistake) for mistake in counted.mistakes_of(0)]
        self._leaks.games += 1
        for number, mistake in new:
            self._leaks.add(mistake.slip, (number, mistake))
        self._mistakes = costliest(self._mistakes + new)

    def report(self) -> DuelReport:
        terms, match, evidence = self._terms, self._match, self._evidence
        if match.games < 2:
            raise CannotJudge("A duel needs two games at least, so that each bot has thrown first.")
        return {
            "verdict": evidence.verdict,
            "games": match.games,
            "skill": round(evidence.skill, 6),
            "skill_interval": [round(end, 6) for end in evidence.interval()],
            "confidence": CONFIDENCE,
            "margin": terms.margin,
            "win_rate": round(match.tallies[0].points / match.games, 6),
            "rules": rules_name(terms.rules),
            "rules_words": rules_words(terms.rules),
            "exact": self._coach.exact,
            "seed": terms.seed,
            "bots": [self._bot_report(side) for side in (0, 1)],
            "cost_per_game": cost_per_game(self._leaks.cost, match.games),
            "findings": findings(self._leaks, _duel_mistake),
            "leaks": leak_items(self._leaks, _duel_mistake),
            "mistakes": list(map(_duel_mistake, self._mistakes)),
        }

    def _bot_report(self, side: int) -> BotReport:
        tally, bot = self._match.tallies[side], self._bots[side]
        latency = last_fault = None
        if not isinstance(bot, HouseBot):
            latency = Latency(p50=percentile(bot.latency, 0.5), p99=percentile(bot.latency, 0.99))
        if tally.faults and bot.faults:
            last_fault = fault_report(bot.faults[-1], bot)
        return {
            "id": LETTERS[side],
            "name": self._names[side],
            "wins": tally.wins,
            "draws": tally.draws,
            "forfeits": tally.forfeits,
            "faults": tally.faults,
            "fault_kinds": dict(self._fault_kinds[side].most_common()),
            "last_fault": last_fault,
            "error_rate": round(tally.errors / tally.decisions, 6) if tally.decisions else None,
            "latency_ms": latency,
        }


def _duel_mistake(numbered: tuple[int, GameMistake]) -> DuelMistake:
    number, mistake = numbered
    return {"game": number, "step": mistake.step, **game_mistake_report(mistake)}


def game_mistake_report(mistake: GameMistake) -> MistakeReport:
    report = mistake_report(mistake)
    if mistake.slip.spot.flaw == "forfeit":
        report["words"]["played"] = "No legal move, and the game was forfeited"
    return report
