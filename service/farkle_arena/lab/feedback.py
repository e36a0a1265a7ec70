"""Counts one match of a local tournament, and keeps what each bot's author will be told of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO, TypedDict

import orjson

from farkle_arena.bots.base import Bot
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.programs.bot import ProgramBot
from farkle_arena.game.game import FaultKind, RefereedGame
from farkle_arena.game.replays import MatchHeading, replay_of
from farkle_arena.rating.leaks import Leaks, Total
from farkle_arena.rating.mistakes import MistakeWords
from farkle_arena.tournament.counting import GameMistake, count_game
from farkle_arena.tournament.match import Match
from farkle_arena.wire import dump_json, parse_json

from .duel import game_mistake_report
from .faults import FaultReport, fault_report

if TYPE_CHECKING:  # It loads the compiler.
    from farkle_arena.solver.coach import Coach


class WordedMistake(TypedDict):
    """Only a mistake's words are kept, since a large tournament holds a mistake for each leak of each bot."""

    words: MistakeWords


@dataclass
class Feedback:
    """About one bot, in any number of matches. Its size does not grow with them."""

    leaks: Leaks[WordedMistake] = field(default_factory=Leaks)
    fault_kinds: Counter[FaultKind] = field(default_factory=Counter)
    last_fault: FaultReport | None = None
    log: str = ""  # Its end, from the match of the last fault if there was one.
    was_out: bool = False  # It failed so often that it forfeited the rest of a match.

    def add(self, later: "Feedback") -> None:
        self.leaks.add_all(later.leaks)
        self.fault_kinds += later.fault_kinds
        if later.last_fault or not self.last_fault:
            self.last_fault, self.log = later.last_fault, later.log
        self.was_out |= later.was_out


def feedback_on(bot: Bot, fault: Fault | None) -> Feedback:
    report = fault and fault_report(fault, bot)
    if report:  # Parts of a request are already serialised, and could not be sent to another process.
        report["request"] = parse_json(dump_json(report["request"]))
    return Feedback(
        last_fault=report, log=bot.log.text() if isinstance(bot, ProgramBot) else "", was_out=bot.out
    )


def count_match(
    match: Match,
    games: Iterable[RefereedGame],
    bots: Sequence[Bot],
    coach: "Coach",
    heading: MatchHeading,
    save: BinaryIO | None,
) -> list[Feedback]:
    """Add games to the match until it is finished, and write each to `save`. The feedback is by side."""
    from farkle_arena.solver.grading import grade

    leaks: list[Leaks[GameMistake]] = [Leaks() for _ in bots]
    fault_kinds: list[Counter[FaultKind]] = [Counter() for _ in bots]
    for game in games:
        graded = grade(coach, game.steps)
        if save:
            replay = replay_of(heading, match.games, game, graded, coach.exact)
            save.write(dump_json(replay, option=orjson.OPT_APPEND_NEWLINE))
        counted = count_game(match, game, graded)
        for mistake in counted.mistakes:
            leaks[mistake.side].add(mistake.slip, mistake)
        for fault in counted.faults:
            fault_kinds[fault.side][fault.kind] += 1
        if match.finished:
            break
    feedback = []
    for bot, its_leaks, kinds in zip(bots, leaks, fault_kinds, strict=True):
        its = feedback_on(bot, bot.faults[-1] if kinds or bot.out else None)
        its.leaks, its.fault_kinds = _in_words(its_leaks, match.games), kinds
        feedback.append(its)
    return feedback


def _in_words(leaks: Leaks[GameMistake], games: int) -> Leaks[WordedMistake]:
    worded: Leaks[WordedMistake] = Leaks(games)
    for spot, total in leaks.totals.items():
        example = WordedMistake(words=game_mistake_report(total.example)["words"])
        worded.totals[spot] = Total(total.count, total.cost, total.points, total.worst, example)
    return worded
