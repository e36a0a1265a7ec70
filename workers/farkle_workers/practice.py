"""Practice calls: decisions from no real game, which wake a bot and show whether it is there."""

import secrets
import time
from functools import lru_cache

import orjson

from farkle_arena.engine import DEFAULT_RULES, Rules
from farkle_arena.protocol.attendance import Attendance, BotStatus
from farkle_arena.protocol.decisions import DecisionRequest, decision_request
from farkle_arena.protocol.faults import REPLY_SHOWN, Failure, Fault
from farkle_arena.tournament.dice import GameDice
from farkle_arena.tournament.game import Game

from .lines import Asker, Contact, Switchboard
from .protocol import has_error_status, judge, shows_absence
from .transports.calls import Call

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 2.0  # Between two tries.


@lru_cache(maxsize=64)
def _practice_game(rules: Rules) -> Game:
    """A game at its first decision. Some rules have none, and then the default game stands in."""
    game = Game(rules, GameDice("practice", 0, 0))
    return _practice_game(DEFAULT_RULES) if game.outcome else game


def practice_request(game_id: str, rules: Rules, contact: Contact) -> DecisionRequest:
    return decision_request(game_id, _practice_game(rules), contact.timeout_ms, practice=True)


class Practice(Asker[None]):
    """Calls a bot until it answers. All the time that this takes is charged to its patience.

    Each try makes `at_once` calls, since a host may start an instance for each. If the URL is `mendable`,
    an error status is waited out even though the bot has not played yet.
    """

    practises = True

    def __init__(
        self,
        switchboard: Switchboard,
        contact: Contact,
        attendance: Attendance,
        rules: Rules,
        mendable: bool = True,
        at_once: int | None = None,
    ) -> None:
        super().__init__(switchboard, contact, attendance)
        self._mendable = mendable
        self._rules, self._game = rules, _practice_game(rules)
        self._at_once, self._to_make = at_once or contact.slots, 0
        self._best: Call | None = None  # Of this try.
        self.status: BotStatus = "unknown"  # By the latest call.
        self.fault: Fault | None = None  # Likewise.
        self.seconds = 0.0  # Likewise.
        self.overdue = False  # It is away, and has no patience left.
        self._pause = FIRST_PAUSE_SECONDS
        self._charged_until: float | None = None  # None while the delay is ours.

    @property
    def awake(self) -> bool:
        return self.status in ("up", "failing")

    @property
    def resting(self) -> bool:
        """Whether it is between two calls, and the bot has not asked for a longer pause."""
        return not (self.calls or self.in_turn) and (self.attendance.away_until or 0.0) <= self.reactor.now

    def begin(self) -> None:
        self._call_after((self.attendance.away_until or 0.0) - self.reactor.now)

    def charge(self) -> None:
        """Bring the attendance up to date."""
        if self._charged_until is not None:
            self.attendance.waited += self.reactor.clock - self._charged_until
            self._charged_until = self.reactor.clock

    def ask(self) -> bool:
        if not self._to_make:
            return False
        request = self._request()
        timeout = max(self.attendance.patience_left, self.contact.timeout_ms / 1000)
        self.charge()
        self._charged_until = self.reactor.clock
        self.start(orjson.dumps([request] if self.contact.batch_size > 1 else request), timeout, None)
        self._to_make -= 1
        return self._to_make > 0

    def receive(self, call: Call) -> None:
        self.take_in(call)
        if self._best is None or self._finds_it_away(self._best):
            self._best = call
        if self.calls:
            return
        self._stop_charging()
        call, self._best, self._to_make = self._best, None, 0
        attendance, (verdict,) = self.attendance, judge(call, [self._game], self.contact.batch_size > 1)
        self.fault, self.seconds = None, call.seconds
        if isinstance(verdict, Failure):
            reply = verdict.item or call.reply[:REPLY_SHOWN]
            self.fault = Fault(0, time.time(), verdict, self._request(), call.status, call.seconds, reply)
        if self._finds_it_away(call):
            self.status, self.overdue = "away", not attendance.patience_left
            attendance.go_away(self.reactor.now + min(call.retry_after, attendance.patience_left))
            self._call_after(max(self._pause, call.retry_after))
            self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        else:
            self.status, self.overdue = "failing" if self.fault or attendance.failures else "up", False
            attendance.proven |= self.fault is None
            attendance.called_at, attendance.away_until = self.reactor.now, None
            for asker in self.line.askers:  # A match that has not yet paused has left the line.
                if asker.attendance is attendance and not asker.practises:
                    asker.want_turn()

    def give_up(self, detail: str) -> None:
        """Note a timeout for a call that has not ended, or not begun. It says nothing of the bot's status."""
        self.fault = Fault(0, time.time(), Failure("timeout", detail), self._request(), None, 0.0, b"")

    def _finds_it_away(self, call: Call) -> bool:
        if has_error_status(call) and (self._mendable or self.attendance.proven):
            return True
        return shows_absence(call) or bool(call.failure and call.failure.kind == "timeout")

    def _request(self) -> DecisionRequest:
        return practice_request(secrets.token_hex(12), self._rules, self.contact)

    def _call_after(self, seconds: float) -> None:
        """The last try of a bot's patience is made as that runs out."""
        self._charged_until = self.reactor.read_clock()
        longest = self.attendance.patience_left or LONGEST_PAUSE_SECONDS
        self.reactor.at(self.reactor.clock + min(max(seconds, 0.0), longest), self._get_in_line)

    def _get_in_line(self) -> None:
        if not self.stopped:
            self._stop_charging()
            self._to_make = self._at_once
            self.want_turn()

    def _stop_charging(self) -> None:
        self.charge()
        self._charged_until = None
