"""Plays a match under a lease: runs the match loop, grades each game, and saves as it goes."""

import asyncio
import logging
import time
from collections import Counter
from dataclasses import dataclass, replace

from farkle_arena.bots.attendance import Attendance, BotStatus
from farkle_arena.bots.faults import FAILED_CALLS_TO_FORFEIT_MATCH, Fault
from farkle_arena.bots.house import HouseBot
from farkle_arena.bots.match import MatchLoop
from farkle_arena.bots.remote import RemoteBot
from farkle_arena.bots.terms import MOST_VERSIONS_NOTED
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.grading import Grade, grading
from farkle_arena.solver.house import house_strategy
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import meters
from farkle_arena.store.core.database import Command
from farkle_arena.store.tournaments.coaches import coach_of
from farkle_arena.store.tournaments.policy import policy_of
from farkle_arena.store.tournaments.records import Checkpoint
from farkle_arena.store.work.attendance import StoredAttendance
from farkle_arena.store.work.leased_task import Progress
from farkle_arena.system.latency import merged
from farkle_arena.system.logs import log
from farkle_arena.tournament.counting import count_game

from .bot_factory import follow, is_current, url_of
from .computing import computed
from .job import Job

LONGEST_RUN_SECONDS = 300.0  # A match is then placed afresh, so that long ones spread to new processes.


@dataclass(frozen=True)
class _Calls:
    """What one bot's calls have shown since the last save."""

    url: str
    status: BotStatus
    latency: Counter[int]
    seconds: float
    faults: list[Fault]
    proven: bool
    attendance: Attendance
    waited_for: bool

    @classmethod
    def take_from(cls, bot: RemoteBot) -> "_Calls":
        attendance, waited_for = replace(bot.attendance), bot.when_away is not None
        calls = cls(
            url_of(bot),
            bot.status,
            bot.latency,
            bot.seconds,
            list(bot.faults),
            bot.proven,
            attendance,
            waited_for,
        )
        bot.status, bot.latency, bot.seconds = "unknown", Counter(), 0.0
        bot.faults.clear()
        return calls


class MatchJob(Job):
    """It ends with its match, or as soon as one of its bots is away, so that the others can play on."""

    _loop: MatchLoop | None = None

    async def load(self) -> None:
        attendances = await asyncio.to_thread(self._read)
        self._remotes = {side: self._remote_bot(side, stored) for side, stored in attendances.items()}
        self._progress = Progress()
        # A save reads the results in another thread, so no game may be counted meanwhile.
        self._results_lock = asyncio.Lock()

    async def work(self) -> None:
        tournament, match = self._tournament, self._match
        bots = [
            self._remotes.get(side) or HouseBot(house_strategy(bot.id, self._coach))
            for side, bot in enumerate(self._entrants)
        ]
        await self.unless_stopped(computed(self._coach.preparing()))
        if self.stopped:
            return
        self._loop = loop = MatchLoop(
            tournament.rules,
            tournament.seed,
            match.number,
            bots,
            match.games_wanted,
            match.games,
            self._saved.games,
        )
        log("match_started", match_id=self._match_id, games_done=match.games)
        time_limit = asyncio.get_running_loop().call_later(LONGEST_RUN_SECONDS, self.stop)
        try:
            while not match.finished and (game := await loop.next_game()):
                grade = await computed(grading(self._coach, game.steps, game.seats))
                async with self._results_lock:
                    self._count(game, grade)
                    loop.take()
                    loop.length = match.games_wanted
        finally:
            time_limit.cancel()
            await loop.close()
            log(
                "match_finished" if match.finished else "match_paused",
                match_id=self._match_id,
                games_done=match.games,
            )

    def stop(self) -> None:
        super().stop()
        if self._loop:
            self._loop.stop()

    def hang_up(self) -> None:
        self.stop()
        for bot in self._remotes.values() if self._loop else ():
            bot.hang_up()

    async def save(self) -> None:
        async with self._results_lock:
            calls = {
                side: _Calls.take_from(bot)
                for side, bot in self._remotes.items()
                if self.stopped or bot.status != "unknown"
            }
            checkpoint = self._saved
            if self._loop:
                checkpoint = Checkpoint(self._loop.unsaved(), tuple(bot.failures for bot in self._loop.bots))
            await asyncio.to_thread(self._write, checkpoint, calls)
        for side, bot in self._remotes.items():
            follow(bot, self._registered.get(self._entrants[side].id))

    def _read(self) -> dict[int, StoredAttendance]:
        """Returns the attendance of each remote side."""
        task, store = self.leased.task, self.store
        self._tournament = tournament = store.results.tournament(task.subject_id)
        self._match = match = store.results.some_matches(tournament, task.number, 1)[0]
        self._match_id = tournament.match_id(match.number)
        self._entrants = [tournament.entrants[entrant] for entrant in match.sides]
        self._registered = store.bots.many(list(self.leased.lease.slots))
        self._coach = coach_of(store, tournament)
        exact = self._coach.exact and len(match.sides) == 2  # With more seats, values are estimates.
        self._saved = self.leased.checkpoint(len(match.sides))
        self._mistakes = store.mistakes.so_far(tournament, match, exact)
        return {
            side: self.leased.attendance(tournament, match.sides[side], self.bot_factory.settings)
            for side, bot in enumerate(self._entrants)
            if not bot.house
        }

    def _remote_bot(self, side: int, stored: StoredAttendance) -> RemoteBot:
        entrant, lease = self._entrants[side], self.leased.lease
        registered = self._registered.get(entrant.id)
        bot = self.bot_factory.remote_bot(
            self.resources, lease, entrant, registered, stored.attendance, self._tournament
        )
        bot.failures = self._saved.failures[side]
        bot.out = bot.failures >= FAILED_CALLS_TO_FORFEIT_MATCH
        if self._match.number > stored.last_chance_until:
            bot.when_away = self._pause
        return bot

    async def _pause(self) -> None:
        """The save notes that the bot is away. The scheduler has it woken, and grants the match again."""
        self.stop()

    def _count(self, game: RefereedGame, grade: Grade) -> None:
        match, progress, wanted = self._match, self._progress, self._match.games_wanted
        counted = count_game(match, game, grade)
        progress.games.append(bytes(game.choices))
        progress.extra_games += match.games_wanted - wanted
        progress.counters[meters.GAMES] += 1
        progress.counters.update(meters.FAULTS + fault.kind for fault in counted.faults)
        self._mistakes.add(counted)

    def _write(self, checkpoint: Checkpoint, calls: dict[int, _Calls]) -> None:
        store, tournament, match = self.store, self._tournament, self._match
        earlier, self._registered = self._registered, store.bots.many(list(self.leased.lease.slots))
        commands: list[Command] = []
        for side, its_calls in calls.items():
            self._tally_calls(side, its_calls, earlier)
            commands += self._noting_calls(side, its_calls)
        if self._progress.games:
            commands += store.mistakes.keeping(tournament, self._mistakes)
        moved = bool(self._progress.games) or checkpoint != self._saved
        if moved or commands:
            self.leased.save_match(match, checkpoint, self._progress, moved, commands)
        else:
            self.leased.commit()
        self._progress, self._saved = Progress(), checkpoint
        self._mistakes.unsaved.clear()

    def _tally_calls(self, side: int, calls: _Calls, earlier: dict[str, RegisteredBot]) -> None:
        tally, counters, bot_id = self._match.tallies[side], self._progress.counters, self._entrants[side].id
        if calls.latency or calls.faults:
            # If the version has just changed, either may have answered.
            answered = [earlier.get(bot_id), self._registered.get(bot_id)]
            if policy_of(self._tournament).fixed_versions:
                answered = [self._entrants[side]]
            seen = [bot.version for bot in answered if bot and bot.version]
            tally.versions = tuple(dict.fromkeys([*tally.versions, *seen]))[:MOST_VERSIONS_NOTED]
        if calls.latency:
            tally.latency = merged([tally.latency, calls.latency])
            counters.update(
                {f"{meters.LATENCY_BUCKET}{bucket}": count for bucket, count in calls.latency.items()}
            )
            counters[meters.LATENCY_MICROSECONDS] += round(calls.seconds * 1e6)

    def _noting_calls(self, side: int, calls: _Calls) -> list[Command]:
        """The commands that store a bot's attendance, its status and its faults."""
        store, tournament, bot_id = self.store, self._tournament, self._entrants[side].id
        commands = self.leased.keeping_attendance(self._match.sides[side], calls.attendance, calls.waited_for)
        if registered := self._registered.get(bot_id):
            if is_current(self._remotes[side], registered):
                commands += store.presence.noting(
                    bot_id, calls.status, store.leases.clock_offset() + time.monotonic()
                )
            if calls.proven:
                commands += store.faults.proving(bot_id, calls.url)
            shared = policy_of(tournament).shared_fault_list(bot_id)
            commands += store.faults.keeping(
                bot_id, calls.url, tournament.id, self._match_id, calls.faults, tournament.ladder, shared
            )
        if calls.faults:
            kinds = sorted({fault.failure.kind for fault in calls.faults})
            log("bot_faulted", logging.WARNING, match_id=self._match_id, bot_id=bot_id, kinds=kinds)
        return commands
