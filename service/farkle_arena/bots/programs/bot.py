"""A program as a side of a match."""

import asyncio
import hashlib
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeGuard

from farkle_arena.bots.base import Answer, Bot
from farkle_arena.bots.decisions import DecisionRequest, decision_request, practice_game
from farkle_arena.bots.faults import FAILED_CALLS_TO_FORFEIT_MATCH, REPLY_SHOWN, Failure, Fault
from farkle_arena.bots.replies import Reply, bots_error, judge, max_reply
from farkle_arena.engine import Move, Rules
from farkle_arena.game.game import RefereedGame
from farkle_arena.system.latency import bucket_of
from farkle_arena.wire import dump_json, parse_json

from .files import Program
from .log import ProgramLog
from .process import ProgramProcess

# A practice call may take this many times the limit of other calls, and never has less than so many seconds.
START_FACTOR, LEAST_START_SECONDS = 30, 10.0
_SILENT_SECONDS = 3.0  # Into a practice call, before a forgotten flush is looked for.
_FINISH_SECONDS = 2.0  # For a program to save its work and end, once the match is over.
_NOT_FLUSHED = Failure(
    "timeout",
    "It answered only once its input was closed. Read one line at a time, and flush standard output after "
    "each answer.",
)


class ProgramTerms(NamedTuple):
    """How a program is called in one match."""

    rules: Rules
    timeout_ms: int
    seed: str  # A Python file's `random` module is seeded from it.
    batch_size: int = 1  # A Python file gets no batches.


class ProgramBot(Bot):
    """Call `start` before its first decision, and `end` after its last.

    A call blocks the event loop until the program answers. So programs are asked in the same order in every
    run, and one that draws random numbers or remembers earlier games plays the same games again.
    """

    def __init__(self, program: Program, terms: ProgramTerms, log: ProgramLog) -> None:
        self.batch_size = 1 if program.function else terms.batch_size
        self.decisions_at_once = self.batch_size if self.batch_size > 1 else 0
        super().__init__()
        self.log, self._program, self._terms = log, program, terms
        self._process: ProgramProcess | None = None
        self._starts, self._stopped = 0, False
        self._unasked: list[RefereedGame] = []
        self._answers: dict[RefereedGame, Move | Fault] = {}

    def start(self, when_slow: Callable[[float], None] | None = None) -> Fault | None:
        """Start the program and make its practice call. If the program gives no answer, the bot is out.

        `when_slow` is told the time limit, if the answer keeps the caller waiting.
        """
        game = practice_game(self._terms.rules)
        requests = [decision_request("practice", game, self._terms.timeout_ms, practice=True)]
        reply = self._practice_reply(self._body(requests), when_slow)
        (answer,) = self._judged(reply, [game], requests)
        self.proven = not reply.failure
        if not isinstance(answer, Fault):
            return None
        if reply.failure:
            self.out, self.failures = True, FAILED_CALLS_TO_FORFEIT_MATCH
            self.faults.append(answer)
        self._end_if_out_of_step(reply, answer)
        return answer

    def end(self, at_once: bool = False) -> None:
        """Stop the program and all its descendants."""
        process, self._process = self._process, None
        if process:
            with closing(process):
                if not at_once:
                    process.finish(_FINISH_SECONDS)

    async def decide(self, game: RefereedGame) -> Answer:
        self._unasked.append(game)
        if self.batch_size > 1:
            await asyncio.sleep(0)  # The other games add their decisions meanwhile.
        while not (game in self._answers or self._stopped):
            batch, self._unasked = self._unasked[: self.batch_size], self._unasked[self.batch_size :]
            answers = self._ask(batch)
            self._answers.update(zip(batch, answers, strict=True))
            self._count_faults(answers)
        return self._answers.pop(game, None)

    def stop(self) -> None:
        self._stopped = True

    def _ask(self, games: Sequence[RefereedGame]) -> Sequence[Move | Fault]:
        """Make one call. A program that was ended after a fault is started again first."""
        if self.out:
            return [self.faults[-1]] * len(games)
        fault_at_start = None if self._process else self.start()
        if (process := self._process) is None:
            assert fault_at_start is not None
            return [fault_at_start] * len(games)
        timeout_ms = self._terms.timeout_ms
        requests = [decision_request(game.id, game, timeout_ms) for game in games]
        process.send(self._body(requests))
        clock = process.new_clock(timeout_ms / 1000)
        reply = process.receive(clock, timeout_ms / 1000) or Reply(
            failure=Failure("timeout", f"It did not answer within {timeout_ms:,} ms."),
            seconds=clock.real_seconds,
        )
        self.latency[bucket_of(reply.seconds * 1000)] += 1
        answers = self._judged(reply, games, requests)
        if isinstance(answers[0], Fault):
            self._end_if_out_of_step(reply, answers[0])
        return answers

    def _count_faults(self, answers: Sequence[Move | Fault]) -> None:
        faults = [answer for answer in answers if isinstance(answer, Fault)]
        self.faults.extend(faults)
        self.failures = self.failures + 1 if len(faults) == len(answers) else 0
        self.out |= self.failures >= FAILED_CALLS_TO_FORFEIT_MATCH

    def _end_if_out_of_step(self, reply: Reply, fault: Fault) -> None:
        """The real answer may be still to come, and would be taken for that of the next call.

        That is so after a timeout, and after JSON that is no action, which may be a line of debugging.
        """
        may_be_printed = fault.failure.kind == "bad_reply" and not self._program.function
        if reply.failure or (may_be_printed and not any(map(_is_error, self._items(reply)))):
            self.end(at_once=True)

    def _body(self, requests: Sequence[DecisionRequest]) -> bytes:
        return dump_json(requests if self.batch_size > 1 else requests[0])

    def _items(self, reply: Reply) -> list[Any]:
        parsed = None if reply.failure else parse_json(reply.body)
        return parsed if self.batch_size > 1 and isinstance(parsed, list) else [parsed]

    def _judged(
        self, reply: Reply, games: Sequence[RefereedGame], requests: Sequence[DecisionRequest]
    ) -> list[Move | Fault]:
        answers: list[Move | Fault] = []
        for index, verdict in enumerate(judge(reply, games, self.batch_size > 1)):
            if not isinstance(verdict, Failure):
                answers.append(verdict)
                continue
            items, trace = self._items(reply), ""
            shown = verdict.item or reply.body[:REPLY_SHOWN]
            if _is_error(item := items[index] if len(items) == len(games) else None):
                verdict, shown = bots_error(item["error"][:REPLY_SHOWN]), b""
                trace = str(item.get("traceback") or "")
            number, request = games[index].number, requests[index]
            answers.append(Fault(number, time.time(), verdict, request, None, reply.seconds, shown, trace))
        return answers

    def _new_process(self, log: ProgramLog) -> ProgramProcess:
        # The dice follow from the match's seed, so the program is given only a digest of it.
        seed = hashlib.sha256(f"random:{self._starts}:{self._terms.seed}".encode()).hexdigest()
        return ProgramProcess(self._program, seed, log, max_reply(self.batch_size))

    def _practice_reply(self, body: bytes, when_slow: Callable[[float], None] | None) -> Reply:
        program = self._program
        if not program.function and not program.wrapper and (missing := _missing(program.command[0])):
            return Reply(failure=Failure("unreachable", missing))
        if self._starts:
            self.log.write(b"(The bot was started again.)\n")
        self._starts += 1
        try:
            self._process = process = self._new_process(self.log)
        except OSError as error:
            return Reply(failure=Failure("unreachable", f"It cannot be started: {error.strerror}."))
        limit = max(START_FACTOR * self._terms.timeout_ms / 1000, LEAST_START_SECONDS)
        process.send(body)
        clock, may_be_unflushed = process.new_clock(limit), not program.function
        reply = process.receive(clock, _SILENT_SECONDS)
        if not reply and when_slow:
            when_slow(limit)
        while not reply and clock.seconds < limit:
            unflushed = False
            if may_be_unflushed and not clock.busy:
                unflushed, may_be_unflushed = self._answers_once_input_closes(body, clock.seconds), False
                clock.advance()
            reply = process.receive(clock, min(clock.seconds + 1, limit))
            if unflushed and not reply:
                reply = Reply(failure=_NOT_FLUSHED)
        detail = f"It did not answer its practice call within the timeout of {limit:g} s."
        if not program.function:
            detail += " Write each answer as one line of JSON, and flush standard output."
        return reply or Reply(failure=Failure("timeout", detail), seconds=clock.real_seconds)

    def _answers_once_input_closes(self, body: bytes, seconds: float) -> bool:
        """A second copy is tried, because the first may only be slow, and closing its input would end it."""
        with closing(self._new_process(ProgramLog())) as copy:
            copy.send(body)
            copy.close_input()
            reply = copy.receive(copy.new_clock(seconds), seconds)
        return reply is not None and not reply.failure


def _is_error(item: Any) -> TypeGuard[dict[str, Any]]:
    return isinstance(item, dict) and isinstance(item.get("error"), str) and "type" not in item


def _missing(command: str) -> str | None:
    """A command with a path is left to fail as it starts, since the path is from the program's folder."""
    if "/" not in command and not shutil.which(command):
        return f"{command} is not installed, or is not on the PATH."
    return None
