"""Runs the match loop under a lease: grades each game, and saves as it goes."""

import logging
import time

from farkle_arena.engine import legal_moves
from farkle_arena.lab.counting import count_game
from farkle_arena.protocol.terms import MOST_VERSIONS_NOTED
from farkle_arena.solver.grading import grading
from farkle_arena.solver.house import house_strategy
from farkle_arena.solver.slices import Sliced
from farkle_arena.store import meters
from farkle_arena.store.bots import Bot
from farkle_arena.store.coaches import coach_of
from farkle_arena.store.database import Command
from farkle_arena.store.holding import Progress
from farkle_arena.store.leaks import Where
from farkle_arena.store.mistakes import Decision, Mistake
from farkle_arena.store.records import Checkpoint
from farkle_arena.system.logs import log
from farkle_arena.tournament.game import Game
from farkle_arena.tournament.latency import merged

from .job import Job
from .ladder_bot import LadderBot
from .match_loop import MatchLoop, Side
from .remote import RemoteBot
from .transports.calls import Call

LONGEST_SPELL = 300.0  # A match is then placed afresh, so that long ones spread to new processes.
_STEPS_AT_ONCE = 256


class MatchJob(Job):
    """It ends with its match, or as soon as one of its bots is away."""

    _started = False

    def begin(self) -> None:
        task = self.holding.task
        self._tournament = tournament = self.store.results.tournament(task.subject_id)
        self._match = match = self.store.results.some_matches(tournament, task.number, 1)[0]
        self._match_id = tournament.match_id(match.number)
        self._coach = coach_of(self.store, tournament)
        self._exact = self._coach.exact and len(match.sides) == 2  # A table's values are estimates.
        self._checkpoint = checkpoint = self.holding.checkpoint(len(match.sides))
        self._remotes: dict[int, RemoteBot] = {}  # By side.
        sides = [self._side(side) for side in range(len(match.sides))]
        self._loop = MatchLoop(
            tournament.rules, tournament.seed, match.number, sides, match.games, checkpoint.games
        )
        self._progress = Progress()
        self._mistakes: dict[int, list[Mistake]] = {}  # By side.
        self._leaks = self.store.leaks.so_far(tournament, match)
        self._computing: Sliced[None] | None = self._coach.preparing()
        self._prepared = self._stopped = False
        self._ends_at = time.monotonic() + LONGEST_SPELL
        self._registered = dict(self.refresh_bots())  # As they were at the last save.
        self._started = not self.over
        if self._started:
            log("match_started", match_id=self._match_id, games_done=match.games)

    @property
    def over(self) -> bool:
        for bot in self._loop.remotes:
            if bot.away:
                return True
        return self._match.finished or self.workshop.switchboard.reactor.now > self._ends_at

    @property
    def has_work(self) -> bool:
        if self._stopped:  # A game whose grading outlasts every turn must still be counted in the end.
            return self._prepared and self._computing is not None
        loop = self._loop
        return bool(self._computing or loop.finished or loop.has_work(self._match.games_wanted))

    def work(self) -> None:
        """Games that wait for a house bot go first, since a remote one may be idle until they come back."""
        loop, wanted = self._loop, self._match.games_wanted
        if self._prepared and not self._stopped and loop.remotes and loop.has_work(wanted):
            loop.advance(wanted)
        elif self._computing:
            if next(self._computing, self) is self:
                self._computing, self._prepared = None, True
        elif loop.finished:
            self._computing = self._count(loop.finished)
        else:
            loop.advance(wanted)

    def receive(self, call: Call) -> None:
        self._loop.receive(call)

    def wind_down(self) -> None:
        super().wind_down()
        self._stopped = True

    def save(self) -> None:
        commands, registered = [], self.refresh_bots()
        for side, bot in self._remotes.items():
            if self._stopped or bot.has_news:
                commands += self._noting_calls(side, bot, registered.get(bot.contact.bot_id))
        self._registered = dict(registered)
        for side, mistakes in self._mistakes.items():
            commands += self.store.mistakes.keeping(self._tournament.id, self._match.sides[side], mistakes)
        if self._progress.games:
            commands += self.store.leaks.keeping(self._tournament, self._match, self._exact, self._leaks)
        failures = [0] * len(self._match.sides)
        for side, bot in self._remotes.items():
            failures[side] = bot.failures
        checkpoint = Checkpoint(self._loop.unsaved(), tuple(failures))
        moved = bool(self._progress.games) or checkpoint != self._checkpoint
        if moved or commands or self._stopped:
            self.holding.save_match(self._match, checkpoint, self._progress, moved, commands)
        else:  # In a crowd most matches are waiting for their bots.
            self.holding.commit()
        self._progress, self._mistakes, self._checkpoint = Progress(), {}, checkpoint

    def close(self) -> None:
        super().close()
        if self._started:
            event = "match_finished" if self._match.finished else "match_paused"
            log(event, match_id=self._match_id, games_done=self._match.games)

    def _side(self, side: int) -> Side:
        entrant, patience = self._match.sides[side], self.patience_in(self._tournament)
        bot = self._tournament.entrants[entrant]
        if bot.house:
            return house_strategy(bot.id, self._coach)
        attendance, last_chance_until = self.holding.attendance(entrant, patience)
        self._remotes[side] = remote = (LadderBot if self._tournament.ladder else RemoteBot)(
            self.workshop.switchboard,
            self.contact(bot, self._tournament, attendance.mended_url),
            attendance,
            last_chance=self._match.number <= last_chance_until,
            failures=self._checkpoint.failures[side],
        )
        self.adopt(remote)
        return remote

    def _count(self, game: Game) -> Sliced[None]:
        """The game stays in the loop, and so in every checkpoint, until the slice that counts it."""
        while not game.build_steps(_STEPS_AT_ONCE):
            yield
        grade = yield from grading(self._coach, game.steps, game.seats)
        match, progress, wanted = self._match, self._progress, self._match.games_wanted
        counted = count_game(match, self._loop.take_finished(), grade)
        progress.games.append(bytes(game.choices))
        progress.extra_games += match.games_wanted - wanted
        progress.counters[meters.GAMES] += 1
        progress.counters.update(meters.FAULTS + fault.kind for fault in counted.faults)
        for leaks in self._leaks:
            leaks.games += 1
        for one in counted.mistakes:
            best = legal_moves(one.state).index(one.best)
            self._leaks[one.side].add(one.slip, Where(match.number, counted.number, one.step, best))
            if one.played:
                decision = Decision(one.state, one.played, one.best, self._exact)
                mistake = Mistake(one.cost, match.number, counted.number, one.step, decision)
                self._mistakes.setdefault(one.side, []).append(mistake)

    def _noting_calls(self, side: int, bot: RemoteBot, registered: Bot | None) -> list[Command]:
        """Add a bot's calls since the last save to the match, and return the commands for the rest."""
        store, contact = self.store, bot.contact
        tally, counters = self._match.tallies[side], self._progress.counters
        if bot.latency or bot.faults:  # If its version changed since the last save, either may have answered.
            seen = [
                one.version
                for one in (self._registered.get(contact.bot_id), registered)
                if one and one.version
            ]
            tally.versions = tuple(dict.fromkeys([*tally.versions, *seen]))[:MOST_VERSIONS_NOTED]
        if bot.latency:
            tally.latency = merged([tally.latency, bot.latency])
            for bucket, count in bot.latency.items():
                counters[f"{meters.LATENCY_BUCKET}{bucket}"] += count
            counters[meters.LATENCY_MICROSECONDS] += round(bot.seconds * 1e6)
        commands = self.holding.keeping_attendance(
            self._match.sides[side], bot.attendance, not bot.last_chance
        )
        if registered and contact.reaches(registered):
            commands += store.presence.noting(
                contact.bot_id, bot.status, store.leases.clock_offset() + time.monotonic()
            )
        if registered:
            commands += store.faults.proving(contact.bot_id, contact.url) if bot.proven else []
            commands += store.faults.keeping(
                contact.bot_id,
                contact.url,
                self._tournament.id,
                self._match_id,
                list(bot.faults),
                self._tournament.ladder,
                contact.borrowed,
            )
        if bot.faults:
            kinds = sorted({fault.failure.kind for fault in bot.faults})
            log("bot_faulted", logging.WARNING, match_id=self._match_id, bot_id=contact.bot_id, kinds=kinds)
        bot.latency.clear()
        bot.faults.clear()
        bot.seconds, bot.status = 0.0, "unknown"
        return commands
