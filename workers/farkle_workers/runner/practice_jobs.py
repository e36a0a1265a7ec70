"""The jobs that make practice calls: waking a tournament's entrant, and pinging a bot."""

import asyncio
import time
from abc import abstractmethod
from dataclasses import replace

from farkle_arena.bots.attendance import Attendance, BotStatus
from farkle_arena.bots.faults import Failure, Fault
from farkle_arena.bots.remote import RemoteBot
from farkle_arena.store.bots.presence import PING_SECONDS, PingResult, noting_return, ping_result
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.database import Command, Stale
from farkle_arena.system.logs import log

from .bot_factory import follow, is_current, url_of
from .job import Job

LONGEST_WAKE_SECONDS = 10.0  # A wake then gives its place to any other that waits, and is granted again.
_SLOT_SECONDS = 1.0  # Allowed on top of a ping's own time, for the bot's earlier calls to end.


class _PracticeJob(Job):
    _bot: RemoteBot
    _bot_id: str
    _fault: Fault | None = None  # Of the latest practice call.

    @abstractmethod
    async def _practise(self) -> None: ...

    async def work(self) -> None:
        """A practice call may take minutes and nothing is lost with it, so `stop` does not wait for it."""
        try:
            await self.unless_stopped(self._practise())
        finally:
            if not self.stopped:
                await self.unless_stopped(self._bot.close())
            self._bot.hang_up()

    def _result(self, seconds: float | None, fault: Fault | None) -> PingResult:
        return ping_result(seconds, fault, self.store.presence.is_proven(self._bot_id, url_of(self._bot)))

    def _noting_the_bot(
        self, registered: RegisteredBot | None, status: BotStatus, fault: Fault | None
    ) -> list[Command]:
        store, commands = self.store, []
        awake = status in ("up", "failing")
        if registered and is_current(self._bot, registered):
            now = store.leases.clock_offset() + time.monotonic()
            commands += store.presence.noting(
                registered.id, status, now, fault and self._result(None, fault).fault
            )
            commands += [noting_return(registered.id)] if awake else []
        if registered and awake and fault is None:
            commands += store.faults.proving(registered.id, url_of(self._bot))
        return commands


class WakeJob(_PracticeJob):
    """Calls an entrant that is away until it is back. Its matches wait, and hold nothing meanwhile."""

    async def load(self) -> None:
        leased, store = self.leased, self.store
        tournament = await asyncio.to_thread(store.results.tournament, leased.task.subject_id)
        entrant = tournament.entrants[leased.task.entrant]
        stored = await asyncio.to_thread(
            leased.attendance, tournament, leased.task.entrant, self.bot_factory.settings
        )
        registered = await asyncio.to_thread(store.bots.find, entrant.id)
        self._bot_id = entrant.id
        self._bot = self.bot_factory.remote_bot(
            self.resources, leased.lease, entrant, registered, stored.attendance, tournament
        )
        attendance = self._bot.attendance
        self._waited_before = attendance.waited
        if attendance.on_ladder and not attendance.patience_left:
            # A bot that answers only practice calls would otherwise be woken again without end.
            await asyncio.to_thread(leased.save_overdue, [])
            raise Stale

    async def _practise(self) -> None:
        bot, until = self._bot, time.monotonic() + LONGEST_WAKE_SECONDS
        while True:
            _, self._fault = await bot.practise()
            newly_overdue = not (bot.attendance.patience_left or self.leased.is_overdue)
            if bot.status != "away" or newly_overdue or time.monotonic() > until:
                return

    async def save(self) -> None:
        registered = await asyncio.to_thread(self.store.bots.find, self._bot_id)
        bot, attendance = self._bot, self._bot.attendance
        follow(bot, registered)
        status, fault = bot.status, self._fault
        overdue = status == "away" and not attendance.patience_left
        if status == "unknown" and attendance.waited - self._waited_before > max(
            bot.terms.timeout_ms / 1000, 1
        ):
            status, fault = "away", _timeout("The bot has not answered its practice call yet.")
        if (
            status == "away"
            and registered
            and registered.url
            and not is_current(bot, registered)
            and not self.stopped
        ):
            self._move_to(registered.url)
            overdue = False
        await asyncio.to_thread(self._write, registered, status, fault, replace(attendance), overdue)

    def _move_to(self, url: str) -> None:
        """An owner's new URL counts only for a bot that is away at the old one. The next wake calls it."""
        attendance = self._bot.attendance
        attendance.mended_url, attendance.proven, attendance.away_until = url, False, 0.0
        log("bot_moved", tournament_id=self.leased.task.subject_id, bot_id=self._bot_id)
        self.stop()

    def _write(
        self,
        registered: RegisteredBot | None,
        status: BotStatus,
        fault: Fault | None,
        attendance: Attendance,
        overdue: bool,
    ) -> None:
        commands = self._noting_the_bot(registered, status, fault)
        commands += self.leased.keeping_attendance(self.leased.task.entrant, attendance)
        if overdue:
            self.leased.save_overdue(commands)
        else:
            self.leased.commit(commands, done=status in ("up", "failing"))


class PingJob(_PracticeJob):
    """Makes one practice call, for whoever wants to know that a bot can be reached."""

    _seconds: float | None = None  # None without an answer.
    _tried = False

    async def load(self) -> None:
        self._bot_id, lease = self.leased.task.subject_id, self.leased.lease
        if (registered := await asyncio.to_thread(self.store.bots.find, self._bot_id)) is None:
            await asyncio.to_thread(self.leased.commit, done=True)
            raise Stale
        self._bot = self.bot_factory.remote_bot(
            self.resources, lease, registered, registered, Attendance(PING_SECONDS)
        )

    async def _practise(self) -> None:
        try:
            async with asyncio.timeout(PING_SECONDS + _SLOT_SECONDS):
                reply, self._fault = await self._bot.practise(every_slot=False)
            self._seconds = reply.seconds if reply.status else None
        except TimeoutError:
            self._fault = _timeout("The bot was still busy with as many earlier calls as it takes at once.")
        self._tried = True

    async def save(self) -> None:
        await asyncio.to_thread(self._write_result if self._tried else self.leased.commit)

    def _write_result(self) -> None:
        store, ping_id = self.store, self.leased.listed_as.decode()
        answer = store.presence.answering_ping(
            self._bot_id, ping_id, self._result(self._seconds, self._fault)
        )
        noting = self._noting_the_bot(store.bots.find(self._bot_id), self._bot.status, self._fault)
        self.leased.commit([answer, *noting], done=True)


def _timeout(detail: str) -> Fault:
    """For a call that has not ended, or has not begun."""
    return Fault(0, time.time(), Failure("timeout", detail), {}, None, 0.0, b"")
