"""The jobs that make practice calls: waking a tournament's entrant, and pinging a bot."""

import time

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.protocol.attendance import Attendance
from farkle_arena.store.bots import Bot
from farkle_arena.store.database import Command, Stale
from farkle_arena.store.presence import PING_SECONDS, noting_return, ping_result
from farkle_arena.system.logs import log

from .job import Job
from .practice import Practice
from .transports.calls import Call

SPELL_SECONDS = 10.0  # A wake then gives its place to any other that waits, and is granted again.
_IN_LINE_SECONDS = 1.0  # Allowed on top of a ping's own time, for the bot's earlier calls to end.


class _PracticeJob(Job):
    _practice: Practice

    @property
    def awaits_calls(self) -> bool:
        """A practice call may take minutes, and nothing is lost with it."""
        return False

    def receive(self, call: Call) -> None:
        self._practice.receive(call)

    def _call(self, practice: Practice) -> None:
        self._practice = practice
        self.askers.clear()
        self.adopt(practice)
        self.refresh_bots()
        practice.begin()

    def _noting_the_bot(self, bot: Bot | None) -> list[Command]:
        """`bot` is as it is registered now. What was seen at a URL that it has left says nothing of it."""
        practice, contact = self._practice, self._practice.contact
        if bot is None:
            return []
        now = self.store.leases.clock_offset() + time.monotonic()
        proven = self.store.presence.is_proven(bot.id, contact.url)
        fault = ping_result(None, practice.fault, proven).fault
        commands = (
            self.store.presence.noting(bot.id, practice.status, now, fault) if contact.reaches(bot) else []
        )
        if practice.awake and contact.reaches(bot):
            commands.append(noting_return(bot.id))
        if practice.awake and practice.fault is None:
            commands += self.store.faults.proving(contact.bot_id, contact.url)
        return commands


class WakeJob(_PracticeJob):
    """Calls an entrant that is away until it is back. Its matches wait, and hold nothing meanwhile."""

    def begin(self) -> None:
        self._tournament = tournament = self.store.results.tournament(self.holding.task.subject_id)
        self._entrant = self.holding.task.entrant
        self._was_overdue, self._began = self.holding.is_overdue, time.monotonic()
        attendance = self.holding.attendance(self._entrant, self.patience_in(tournament)).attendance
        if tournament.ladder and not attendance.patience_left:  # It may answer practice calls, and no others.
            self.holding.save_overdue([])
            raise Stale
        contact = self.contact(tournament.entrants[self._entrant], tournament, attendance.mended_url)
        self._call(Practice(self.workshop.switchboard, contact, attendance, tournament.rules))

    @property
    def over(self) -> bool:
        practice = self._practice
        spell_over = time.monotonic() - self._began > SPELL_SECONDS and practice.resting
        return practice.awake or spell_over or (practice.overdue and not self._was_overdue)

    def save(self) -> None:
        practice = self._practice
        practice.charge()
        if practice.status == "unknown" and practice.calls and self._has_stalled():
            practice.status = "away"
            practice.give_up("The bot has not answered its practice call yet.")
        bot = self.refresh_bots().get(practice.contact.bot_id)
        commands = self._noting_the_bot(bot)
        moved = bot and bot.url and bot.url != practice.contact.url and practice.status == "away"
        if bot and bot.url and moved and not practice.stopped:
            self._move_to(bot.url)
        commands += self.holding.keeping_attendance(self._entrant, practice.attendance)
        if self._practice.overdue and not self.holding.is_overdue:
            self.holding.save_overdue(commands)
        else:
            self.holding.commit(commands, done=practice.awake)

    def _has_stalled(self) -> bool:
        return time.monotonic() - self._began > max(self._tournament.timeout_ms / 1000, 1.0)

    def _move_to(self, url: str) -> None:
        """An owner's new URL counts only for a bot that is away at the old one."""
        old, attendance = self._practice, self._practice.attendance
        attendance.mended_url, attendance.proven, attendance.away_until = url, False, 0.0
        log("bot_moved", tournament_id=self._tournament.id, bot_id=old.contact.bot_id)
        old.close()
        self._call(
            Practice(
                old.switchboard,
                self.contact(self._tournament.entrants[self._entrant], self._tournament, url),
                attendance,
                self._tournament.rules,
            )
        )


class PingJob(_PracticeJob):
    """Makes one practice call, for whoever wants to know that a bot can be reached."""

    def begin(self) -> None:
        if (bot := self.store.bots.find(self.holding.task.subject_id)) is None:
            self.holding.commit(done=True)
            raise Stale
        contact = self.contact(bot)
        self._ends_at = time.monotonic() + PING_SECONDS + _IN_LINE_SECONDS
        self._call(
            Practice(self.workshop.switchboard, contact, Attendance(PING_SECONDS), DEFAULT_RULES, at_once=1)
        )

    @property
    def over(self) -> bool:
        return self._practice.status != "unknown" or time.monotonic() > self._ends_at

    def save(self) -> None:
        if not self.over:
            self.holding.commit()
            return
        practice, contact = self._practice, self._practice.contact
        if practice.status == "unknown":
            practice.give_up("The bot was still busy with earlier calls, up to its max_concurrency.")
        answered = practice.fault is None or practice.fault.status is not None
        proven = self.store.presence.is_proven(contact.bot_id, contact.url)
        result = ping_result(practice.seconds if answered else None, practice.fault, proven)
        answer = self.store.presence.answering_ping(contact.bot_id, self.holding.listed_as.decode(), result)
        self.holding.commit(
            [answer, *self._noting_the_bot(self.refresh_bots().get(contact.bot_id))], done=True
        )
