"""What all bots outside this process have in common: slots, batches, faults and absence."""

import asyncio
import secrets
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from farkle_arena.engine import Rules
from farkle_arena.game.game import RefereedGame
from farkle_arena.system.latency import bucket_of
from farkle_arena.wire import dump_json

from .attendance import FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, Attendance, BotStatus
from .base import Answer, Bot
from .decisions import DecisionRequest, decision_request, practice_game
from .faults import FAILED_CALLS_TO_FORFEIT_MATCH, REPLY_SHOWN, Failure, Fault
from .patience import PatienceMeter
from .replies import Reply, judge
from .slots import Caller, Slots

OVERDUE_SECONDS = 5.0  # For so long after its deadline, a call that is not answered keeps its slot.
_PRACTICE_RANK = -1
# Older matches get a free slot first. If all advanced together they would end together, and idle their bots.
_match_ranks = count()


@dataclass(frozen=True)
class CallTerms:
    """How a bot is called in one match."""

    caller: Caller
    rules: Rules
    timeout_ms: int
    batch_size: int
    slots: Slots
    attendance: Attendance


class RemoteBot(Bot):
    """A subclass supplies `send`, which makes one call.

    While the bot is away, `decide` runs `when_away` in place of a call. Without `when_away` the bot is not
    waited for, and every failed call is a fault.
    """

    def __init__(self, terms: CallTerms) -> None:
        self.batch_size, self.decisions_at_once = terms.batch_size, terms.slots.size * terms.batch_size
        super().__init__()
        self.terms, self.attendance = terms, terms.attendance
        self.when_away: Callable[[], Awaitable[None]] | None = None
        self.deleted = False  # Its calls then fail without being sent.
        self.status: BotStatus = "unknown"  # By its latest call.
        self.seconds = 0.0  # Of all the calls in `latency`.
        self._rank, self._pause = next(_match_ranks), FIRST_PAUSE_SECONDS
        self._unsent: deque[tuple[RefereedGame, asyncio.Future[Answer]]] = deque()
        self._waiting_calls: set[asyncio.Task[None]] = set()  # Those that have no slot yet.
        self._patience_meter = PatienceMeter(terms.attendance)
        self._tasks: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def send(self, body: bytes, timeout: float, practice: bool) -> Reply:
        """Make one call. Raises LocalError if it fails on our side."""

    async def until_reachable(self) -> None:
        """Wait while a problem on our side keeps calls from the bot. No patience is spent on that."""

    async def decide(self, game: RefereedGame) -> Answer:
        if self.when_away and self._should_wait_for_bot():
            await self.when_away()
            return None
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._unsent.append((game, answer))
        if len(self._unsent) > len(self._waiting_calls) * self.batch_size:
            self._waiting_calls.add(self._start(self._call_with_next_batch()))
        return await answer

    def stop(self) -> None:
        while self._waiting_calls:
            self._waiting_calls.pop().cancel()
        while self._unsent:
            _settle(self._unsent.popleft()[1], None)

    async def close(self) -> None:
        self.stop()
        try:
            while self._tasks:
                await asyncio.wait(self._tasks)
        finally:
            self.hang_up()

    def hang_up(self) -> None:
        """Give up the calls in flight."""
        for task in self._tasks:
            task.cancel()

    async def practise(self, every_slot: bool = True) -> tuple[Reply, Fault | None]:
        """Try once to reach a bot that is away, and update its attendance.

        A host may start an instance for each call, so every free slot gets a practice call.
        """
        attendance = self.attendance
        with self._patience_meter:
            pause = (attendance.away_until or 0.0) - time.monotonic()
            await asyncio.sleep(min(pause, attendance.patience_left or LONGEST_PAUSE_SECONDS))
        await self.until_reachable()
        calls = max(self.terms.slots.free, 1) if every_slot else 1
        timeout = max(attendance.patience_left, self.terms.timeout_ms / 1000)
        tries = await asyncio.gather(*(self._practice_call(timeout) for _ in range(calls)))
        reply, fault = min(tries, key=lambda one: (self._is_unanswered(one[0]), one[1] is not None))
        if self._is_unanswered(reply):
            self.status, attendance.away_until = "away", None
            attendance.go_away(max(self._pause, reply.retry_after))
            self._pause = min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        else:
            self.status = "failing" if fault or attendance.failures else "up"
            self._pause, attendance.away_until, attendance.called_at = (
                FIRST_PAUSE_SECONDS,
                None,
                time.monotonic(),
            )
            attendance.proven |= fault is None
        return reply, fault

    def _should_wait_for_bot(self) -> bool:
        return self.when_away is not None and not self.out and self.attendance.is_away()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _call_with_next_batch(self) -> None:
        await self.terms.slots.take(self.terms.caller, self._rank)
        self._waiting_calls.discard(asyncio.current_task())
        if self._should_wait_for_bot() or not self._unsent:
            self.terms.slots.release()
            self.stop()
            return
        batch = [self._unsent.popleft() for _ in range(min(self.batch_size, len(self._unsent)))]
        outcomes: Sequence[Answer | Exception] = [None] * len(batch)
        try:
            outcomes = await self._ask([game for game, _ in batch])
        except Exception as error:
            outcomes = [error] * len(batch)
        finally:
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                _settle(future, outcome)
        if self.out:  # The match loop may now forfeit the other games without asking.
            self.stop()

    async def _ask(self, games: Sequence[RefereedGame]) -> Sequence[Answer]:
        """Call the bot about these games, in a slot that is already taken."""
        attendance, setbacks_when_sent = self.attendance, self.attendance.setbacks
        requests = [decision_request(game.id, game, self.terms.timeout_ms) for game in games]
        reply = await self._send_and_release(requests, self.terms.timeout_ms / 1000)
        attendance.called_at = time.monotonic()
        absent = attendance.finds_absent(reply, setbacks_when_sent) or (
            reply.has_error_status and await self._is_down()
        )
        if absent and self.when_away and not self.out and attendance.excuses(reply, setbacks_when_sent):
            self.status = "away"
            return [None] * len(games)
        if not absent:
            self.latency[bucket_of(reply.seconds * 1000)] += 1
            self.seconds += reply.seconds
        answers = self._answers(reply, games, requests)
        faults = [answer for answer in answers if isinstance(answer, Fault)]
        self.faults.extend(faults)
        if len(faults) == len(answers):
            self._count_failure(reply, setbacks_when_sent, absent)
        else:
            self.status, self.proven, attendance.proven, attendance.failures = "up", True, True, 0
            self.failures = self.failures if self.out else 0
        return answers

    async def _is_down(self) -> bool:
        """An error status may come from a tunnel or a host. If it does, a practice call fails too."""
        if not (self.when_away and self.attendance.proven):
            return False
        reply, _ = await self._practice_call(self.terms.timeout_ms / 1000)
        return reply.status != 200

    def _count_failure(self, reply: Reply, setbacks_when_sent: int, absent: bool) -> None:
        self.attendance.failures += self.attendance.count_setback(setbacks_when_sent)
        self.status = "away" if absent or reply.timed_out else "failing"
        if self.status == "away" and self.when_away:
            self.attendance.go_away(max(FIRST_PAUSE_SECONDS, reply.retry_after) if absent else 0.0)
        self.out |= self.attendance.failures >= FAILED_CALLS_TO_FORFEIT_MATCH
        # A checkpoint stores only this number, so it must reach the limit only when the bot is out.
        self.failures = (
            FAILED_CALLS_TO_FORFEIT_MATCH
            if self.out
            else min(self.failures + 1, FAILED_CALLS_TO_FORFEIT_MATCH - 1)
        )

    def _answers(
        self, reply: Reply, games: Sequence[RefereedGame], requests: Sequence[DecisionRequest]
    ) -> list[Answer]:
        answers: list[Answer] = []
        verdicts = judge(reply, games, self.batch_size > 1)
        for game, request, verdict in zip(games, requests, verdicts, strict=True):
            if isinstance(verdict, Failure):
                shown = verdict.item or reply.body[:REPLY_SHOWN]
                answers.append(
                    Fault(game.number, time.time(), verdict, request, reply.status, reply.seconds, shown)
                )
            else:
                answers.append(verdict)
        return answers

    async def _practice_call(self, timeout: float) -> tuple[Reply, Fault | None]:
        game = practice_game(self.terms.rules)
        request = decision_request(secrets.token_hex(12), game, self.terms.timeout_ms, practice=True)
        await self.terms.slots.take(self.terms.caller, _PRACTICE_RANK)
        with self._patience_meter:
            reply = await self._send_and_release([request], timeout)
        (answer,) = self._answers(reply, [game], [request])
        return reply, answer if isinstance(answer, Fault) else None

    def _is_unanswered(self, practice: Reply) -> bool:
        return practice.shows_absence or practice.timed_out or practice.has_error_status

    async def _send_and_release(self, requests: Sequence[DecisionRequest], timeout: float) -> Reply:
        """Make a call in a slot that is already taken, and free the slot once the bot is done with it."""
        reply = Reply(failure=Failure("unreachable", "The bot was deleted."))
        try:
            if not self.deleted:
                body = dump_json(requests if self.batch_size > 1 else requests[0])
                reply = await self.send(body, timeout, requests[0]["practice"])
                self.attendance.hung &= reply.timed_out
            return reply
        finally:
            if reply.unfinished:
                self._keep_slot_for(reply.unfinished)
            else:
                self.terms.slots.release()

    def _keep_slot_for(self, unfinished: asyncio.Future[Any]) -> None:
        """Hanging up would not stop the bot's work, so more calls would pile up on a slow bot."""

        async def wait() -> None:
            if not self.attendance.hung:
                await asyncio.wait([unfinished], timeout=OVERDUE_SECONDS)
                self.attendance.hung = not unfinished.done()

        def release(_: object) -> None:
            unfinished.cancel()
            self.terms.slots.release()

        self._start(wait()).add_done_callback(release)


def _settle(future: asyncio.Future[Answer], outcome: Answer | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
