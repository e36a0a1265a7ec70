"""One remote bot in one match: its queue of decisions, its calls in flight, and its record."""

import secrets
import time
from collections import Counter, deque
from dataclasses import dataclass

import orjson

from farkle_arena.engine import Move
from farkle_arena.protocol.attendance import QUIET_SECONDS, Attendance, BotStatus
from farkle_arena.protocol.decisions import decision_request, known_move
from farkle_arena.protocol.faults import FAILURES_TO_FORFEIT, REPLY_SHOWN, Failure, Fault
from farkle_arena.tournament.game import Game
from farkle_arena.tournament.latency import bucket_of

from .lines import Asker, Contact, Switchboard
from .practice import FIRST_PAUSE_SECONDS, practice_request
from .protocol import has_error_status, judge, shows_absence
from .transports.calls import Call

_LEAST_ABSENCE_SECONDS = 0.1  # Of patience, however soon the bot is back.
_STALE_SECONDS = 0.1  # A connection that breaks so soon was closed before the call, and bought no time.


@dataclass(slots=True)
class InPlay:
    """A game in play."""

    number: int
    game_id: str
    game: Game


@dataclass(slots=True)
class Asked:
    """What a call is about."""

    games: list[InPlay]
    setbacks: int  # The attendance's, as the call began.
    retry: bool = False
    confirms: Call | None = None  # Set on the practice call that follows this call's error status.


class RemoteBot(Asker[Asked]):
    """It makes no calls while the bot is away, unless this is its `last_chance`: then each one counts."""

    def __init__(
        self,
        switchboard: Switchboard,
        contact: Contact,
        attendance: Attendance,
        *,
        last_chance: bool = False,
        failures: int = 0,
    ) -> None:
        super().__init__(switchboard, contact, attendance)
        self.last_chance = last_chance
        self.queue: deque[InPlay] = deque()
        self.failures = failures  # In a row in this match. It reaches FAILURES_TO_FORFEIT only when out.
        self.out = failures >= FAILURES_TO_FORFEIT  # Once out, it stays out.
        self.proven = False  # It has played a legal action.
        self.status: BotStatus = "unknown"  # By its latest call.
        self.latency: Counter[int] = Counter()
        self.seconds = 0.0
        self.faults: deque[Fault] = deque(maxlen=50)
        self._timeout, self._batched = contact.timeout_ms / 1000, contact.batch_size > 1
        self._notice_silence()

    @property
    def away(self) -> bool:
        """Whether the match has to wait for it."""
        return self.attendance.away_until is not None and not (self.last_chance or self.out)

    @property
    def has_news(self) -> bool:
        """Whether a call has shown anything since `status` was last reset."""
        return self.status != "unknown"

    def put(self, waiting: InPlay) -> None:
        self.queue.append(waiting)
        self.want_turn()

    def ask(self) -> bool:
        queue, contact, attendance = self.queue, self.contact, self.attendance
        if self.reactor.now - attendance.called_at > QUIET_SECONDS:
            self._notice_silence()
        if not queue or (attendance.away_until is not None and self.away):
            return False
        if not self._batched:
            games = [waiting := queue.popleft()]
            request = orjson.dumps(decision_request(waiting.game_id, waiting.game, contact.timeout_ms))
        else:
            games = [queue.popleft() for _ in range(min(contact.batch_size, len(queue)))]
            request = orjson.dumps(
                [decision_request(one.game_id, one.game, contact.timeout_ms) for one in games]
            )
        self.start(request, self._timeout, Asked(games, attendance.setbacks))
        return bool(queue)

    def receive(self, call: Call) -> list[tuple[InPlay, Move | Failure]]:
        """What a call decides; nothing when it is to be made again."""
        asked, attendance = self.take_in(call), self.attendance
        attendance.called_at = self.reactor.now
        if asked.confirms:
            absent, call = call.status != 200, asked.confirms
        else:
            absent = (call.status != 200 or bool(call.failure)) and self._shows_absence(call, asked)
            if not absent and has_error_status(call) and attendance.proven and not self.last_chance:
                self._confirm(call, asked)
                return []
        sound = call.status == 200 and not call.failure
        if not absent:
            self.latency[bucket_of(call.seconds * 1000)] += 1
            self.seconds += call.seconds
        elif self._excuse(call, asked):
            return []
        first = asked.games[0]
        if sound and not self._batched and (move := known_move(call.reply, first.game)):
            decided: list[tuple[InPlay, Move | Failure]] = [(first, move)]
        else:
            verdicts = judge(call, [waiting.game for waiting in asked.games], self._batched)
            decided = list(zip(asked.games, verdicts, strict=True))
            failed = [(waiting, verdict) for waiting, verdict in decided if isinstance(verdict, Failure)]
            for waiting, failure in failed:
                self._note_fault(call, waiting, failure)
            if len(failed) == len(decided):
                self._note_failure(call, asked, absent)
                return decided
        self.proven = attendance.proven = True
        self.status, attendance.failures = "up", 0
        if not self.out:
            self.failures = 0
        return decided

    def _confirm(self, call: Call, asked: Asked) -> None:
        """An error status may come from a tunnel or a host. If so, a practice call fails too."""
        request = practice_request(secrets.token_hex(12), asked.games[0].game.state.rules, self.contact)
        body = orjson.dumps([request] if self._batched else request)
        self.start(body, self._timeout, Asked(asked.games, asked.setbacks, confirms=call))

    def _notice_silence(self) -> None:
        now = self.reactor.now
        if now - self.attendance.called_at > QUIET_SECONDS and not self.last_chance:
            self.attendance.go_away(now)

    def _shows_absence(self, call: Call, asked: Asked) -> bool:
        return shows_absence(call)

    def _is_waited_for(self, call: Call, asked: Asked) -> bool:
        return self.attendance.patience_left > 0

    def _excuse(self, call: Call, asked: Asked) -> bool:
        """Make a call again that found the bot absent, if that is still free."""
        attendance = self.attendance
        broken = call.failure is not None and call.failure.broken
        first_break = broken and not asked.retry and call.seconds < _STALE_SECONDS
        if first_break and not self.stopped:
            self.start(call.request, self._timeout, Asked(asked.games, asked.setbacks, retry=True))
            return True
        if not first_break and (self.last_chance or self.out or not self._is_waited_for(call, asked)):
            return False
        if self._is_news(asked):  # Or a bot could think, and then say that it is away.
            attendance.waited += max(call.seconds, _LEAST_ABSENCE_SECONDS)
        self._go_away(call, FIRST_PAUSE_SECONDS)
        self.queue.extendleft(reversed(asked.games))
        return True

    def _is_news(self, asked: Asked) -> bool:
        if news := asked.setbacks == self.attendance.setbacks:
            self.attendance.setbacks += 1
        return news

    def _go_away(self, call: Call, pause: float) -> None:
        self.status = "away"
        if not self.last_chance:
            self.attendance.go_away(self.reactor.now + max(pause, call.retry_after))

    def _note_fault(self, call: Call, waiting: InPlay, failure: Failure) -> None:
        request = decision_request(waiting.game_id, waiting.game, self.contact.timeout_ms)
        reply = failure.item or call.reply[:REPLY_SHOWN]
        self.faults.append(
            Fault(waiting.number, time.time(), failure, request, call.status, call.seconds, reply)
        )

    def _note_failure(self, call: Call, asked: Asked, absent: bool) -> None:
        self.attendance.failures += self._is_news(asked)
        self.status = "failing"
        if absent or (call.failure and call.failure.kind == "timeout"):
            self._go_away(call, FIRST_PAUSE_SECONDS if absent else 0.0)
        self.out |= self.attendance.failures >= FAILURES_TO_FORFEIT
        self.failures = FAILURES_TO_FORFEIT if self.out else min(self.failures + 1, FAILURES_TO_FORFEIT - 1)
