"""A check: tries a bot on positions of every kind, one call at a time and then several, and grades it."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypedDict

from farkle_arena.bots.base import Answer, Bot
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.engine import Move, Rules, State
from farkle_arena.game.game import RefereedGame
from farkle_arena.rating.findings import Finding, Leak, findings, leak_items
from farkle_arena.rating.leaks import SMALLEST_MISTAKE, Leaks, slip_of
from farkle_arena.rating.mistakes import MistakeReport, costliest, mistake_report
from farkle_arena.solver.thresholds import bank_at, to_scale
from farkle_arena.system.latency import Histogram, percentile
from farkle_arena.words import position_words, rules_name, rules_words

from .errors import CannotJudge
from .faults import FaultReport, fault_report
from .positions import KINDS, Position, positions_of
from .progress import Progress, unwatched

_CONCURRENT_MEND = "It answered this when called alone. Serve calls side by side, or lower max_concurrency."


class CheckTerms(NamedTuple):
    """How the bot is called."""

    url: str  # Or whatever else the report should call it.
    timeout_ms: int = DEFAULT_TIMEOUT_MS
    batch_size: int = 1
    concurrency: int = 1  # Above 1, a second round is asked with so many calls at once.


class PositionsScore(TypedDict):
    """How a bot did in some positions."""

    positions: int
    passed: int
    failed: int
    best: int  # Those in which it made the best choice.
    mean_cost: float | None


class KindReport(PositionsScore):
    kind: str


class RulesReport(PositionsScore):
    name: str
    rules_words: str  # For custom rules, each change to their preset.
    exact: bool
    cautious_mean_cost: float | None  # The house bot's in the same positions, to give the figures a scale.
    kinds: list[KindReport]
    findings: list[Finding[MistakeReport]]  # Of its legal choices, as are the leaks.
    leaks: list[Leak[MistakeReport]]


class RoundLatency(TypedDict):
    concurrency: int
    calls: int
    p50_ms: float | None
    p99_ms: float | None
    max_ms: float | None


class FailureReport(FaultReport):
    rules: str
    position: str  # Its kind.
    words: str
    concurrency: int


class CheckMistake(MistakeReport):
    rules: str


class CheckReport(TypedDict):
    url: str
    sound: bool
    gave_up: bool
    timeout_ms: int
    batch_size: int
    latency: list[RoundLatency]
    rules: list[RulesReport]
    failures: list[FailureReport]
    mistakes: list[CheckMistake]


class _GradedChoice(NamedTuple):
    cost: float
    state: State
    played: Move
    best: Move
    cautious_cost: float


class _Trial:
    """One position, and what the bot has made of it."""

    def __init__(self, position: Position) -> None:
        self.kind, self.game = position.kind, position.game
        self.move: Move | None = None  # Its first legal answer.
        self.failed = False  # In any round.
        self.choice: _GradedChoice | None = None


def check_bot(
    bot_for: Callable[[int], Bot],
    ask: Callable[[Bot, Sequence[RefereedGame]], Iterable[Answer]],
    rule_sets: Sequence[Rules],
    terms: CheckTerms,
    progress: Progress = unwatched,
) -> CheckReport:
    """`bot_for(concurrency)` gives the bot afresh for each round. `ask` gets its answers in some games."""
    trials = {rules: [_Trial(position) for position in positions_of(rules)] for rules in rule_sets}
    if not any(trials.values()):
        raise CannotJudge("These rules leave a bot nothing to decide.")
    latencies, failures = [], []
    concurrencies = sorted({1, terms.concurrency})
    total, done = len(concurrencies) * sum(map(len, trials.values())), 0
    for concurrency in concurrencies:
        bot = bot_for(concurrency)
        for its_trials in trials.values():
            asked = [trial for trial in its_trials if not trial.failed]
            for trial in asked:  # A bot that remembers its answers must be asked again in the second round.
                trial.game.id = secrets.token_hex(12)
            for trial, answer in zip(asked, ask(bot, [trial.game for trial in asked]), strict=True):
                if isinstance(answer, Fault):
                    trial.failed = True
                    failures.append(_failure_report(trial, answer, concurrency, bot))
                elif trial.move is None:
                    trial.move = answer
                done += 1
                progress(done / total, "")
        latencies.append(_round_latency(concurrency, bot.latency))
        if bot.out:
            break
    progress(1, "grading")
    by_rules = [_graded(rules, its_trials, progress) for rules, its_trials in trials.items()]
    worst = costliest((rules, trial.choice) for rules in trials for trial in trials[rules] if trial.choice)
    return {
        "url": terms.url,
        "sound": not failures,
        "gave_up": bot.out,
        "timeout_ms": terms.timeout_ms,
        "batch_size": terms.batch_size,
        "latency": latencies,
        "rules": by_rules,
        "failures": failures,
        "mistakes": [{"rules": rules_name(rules), **mistake_report(choice)} for rules, choice in worst],
    }


def _round_latency(concurrency: int, latency: Histogram) -> RoundLatency:
    return {
        "concurrency": concurrency,
        "calls": sum(latency.values()),
        "p50_ms": percentile(latency, 0.5),
        "p99_ms": percentile(latency, 0.99),
        "max_ms": percentile(latency, 1.0),
    }


def _failure_report(trial: _Trial, fault: Fault, concurrency: int, bot: Bot) -> FailureReport:
    report: FailureReport = {
        "rules": rules_name(trial.game.state.rules),
        "position": trial.kind,
        "words": position_words(trial.game.state),
        "concurrency": concurrency,
        **fault_report(fault, bot),
    }
    if concurrency > 1:
        report["mend"] = _CONCURRENT_MEND
    return report


def _graded(rules: Rules, trials: Sequence[_Trial], progress: Progress) -> RulesReport:
    """Give each answered trial its `choice`, and sum them up."""
    # Imported here so that a dead URL is reported without waiting for the compiler to load.
    from farkle_arena.solver.coach import built_coach, coach_for

    coach = coach_for(rules)
    if any(trial.move for trial in trials):  # A bot with nothing to grade need not wait for a build.
        coach = built_coach(rules, lambda share: progress(share, f"solving {rules_name(rules)}, this once"))
    for trial in trials:
        if trial.move:
            state = trial.game.state
            actions = coach.advise(state, "win_probability").actions
            (best, most), values = actions[0], dict(actions)
            cautious_cost = most - values[bank_at(to_scale(rules, 300), state, trial.game.moves)]
            trial.choice = _GradedChoice(most - values[trial.move], state, trial.move, best, cautious_cost)
    leaks: Leaks[_GradedChoice] = Leaks()
    for choice in [trial.choice for trial in trials if trial.choice]:
        if choice.cost > SMALLEST_MISTAKE:
            leaks.add(slip_of(choice.state, choice.played, choice.best, choice.cost), choice)
    by_kind = {kind: [trial for trial in trials if trial.kind == kind] for kind in KINDS}
    return {
        "name": rules_name(rules),
        "rules_words": rules_words(rules),
        "exact": coach.exact,
        **_score(trials),
        "cautious_mean_cost": _mean([trial.choice.cautious_cost for trial in trials if trial.choice]),
        "kinds": [{"kind": kind, **_score(of_kind)} for kind, of_kind in by_kind.items() if of_kind],
        "findings": findings(leaks, mistake_report),
        "leaks": leak_items(leaks, mistake_report),
    }


def _score(trials: Sequence[_Trial]) -> PositionsScore:
    costs = [trial.choice.cost for trial in trials if trial.choice]
    return {
        "positions": len(trials),
        "passed": sum(trial.move is not None and not trial.failed for trial in trials),
        "failed": sum(trial.failed for trial in trials),
        "best": sum(cost <= SMALLEST_MISTAKE for cost in costs),
        "mean_cost": _mean(costs),
    }


def _mean(costs: Sequence[float]) -> float | None:
    return round(fmean(costs), 6) if costs else None
