"""One run of a program: its process, and the lines that go to it and come from it."""

import os
import select
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import orjson

from farkle_arena.bots.faults import Failure
from farkle_arena.bots.replies import Reply, too_large
from farkle_arena.wire import parse_json

from .clock import CallClock
from .files import Program
from .log import ProgramLog

_REAPER = str(Path(__file__).with_name("reaper.py"))
_CHUNK_BYTES = 65_536
_STOP_SECONDS = 10.0  # The reaper needs half a second, unless the program has suspended it.
_SIGNAL_STATUSES = range(129, 160)


class ProgramProcess:
    """Every wait has a limit, so a program that stops reading or floods its output only times out."""

    def __init__(self, program: Program, seed: str, log: ProgramLog, longest_reply: int) -> None:
        self._log, self._longest_reply = log, longest_reply
        reapers_end, control = os.pipe()
        self._control = open(control, "wb")  # noqa: SIM115
        with open(reapers_end, "rb"):
            self._reaper = subprocess.Popen(
                [sys.executable, "-I", "-S", _REAPER, str(reapers_end), *program.command_line(seed)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=program.folder,
                env=program.environment(),
                pass_fds=[reapers_end],
                start_new_session=True,  # Ctrl-C is for the command, and a program cannot read the terminal.
            )
        reaper = self._reaper
        self._pipes = [pipe for pipe in (reaper.stdin, reaper.stdout, reaper.stderr) if pipe]
        self._input, self._output, errors = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._input, False)
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._poll.register(errors, select.POLLIN)
        self._unsent = self._unfinished_line = b""
        self._replies: deque[Reply] = deque()
        self._ended = False  # Its standard output is closed.
        self._log_size = log.size  # When the latest request was sent.

    def send(self, request: bytes) -> None:
        """Whatever the program has written since its last answer is no answer to this request."""
        self._read(0)
        while self._replies:
            self._log.write(self._replies.popleft().body + b"\n")
        self._log_unfinished_line()
        self._unsent += request + b"\n"
        self._log_size = self._log.size
        self._write()

    def new_clock(self, limit: float) -> CallClock:
        return CallClock(self._reaper.pid, limit)

    def receive(self, clock: CallClock, limit: float) -> Reply | None:
        """The answer, or the failure of a program that has ended. None once the clock shows `limit`."""
        while not (self._replies or self._ended):
            clock.advance()
            is_late = clock.seconds >= limit
            self._write()
            self._read(0 if is_late else 0.001 if self._unsent else clock.step)
            if is_late and not self._replies:
                return None
        reply = self._replies.popleft() if self._replies else Reply(failure=self._exit_failure())
        reply.seconds = clock.real_seconds
        return reply

    def close_input(self) -> None:
        self._unsent = b""
        self._pipes[0].close()

    def finish(self, seconds: float) -> None:
        """Tell the program that no request will follow, and give it a while to end by itself."""
        self.close_input()
        self._read_to_the_end(seconds)

    def close(self) -> None:
        """Stop the program and all its descendants, and return once they are gone."""
        if self._control.closed:
            return
        self._control.close()
        self._read_to_the_end(_STOP_SECONDS)
        if not self._ended:
            self._reaper.kill()
        self._reaper.wait()
        self._read(0)
        self._log_unfinished_line()
        for pipe in self._pipes:
            pipe.close()

    def _exit_failure(self) -> Failure:
        self.close()
        status = self._reaper.returncode
        how = f"exited with status {status}"
        if status in _SIGNAL_STATUSES:
            how = f"was killed by signal {status - 128}"
        return Failure("unreachable", f"It {how}.", self._log.error_line(self._log_size))

    def _write(self) -> None:
        if self._unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]

    def _read_to_the_end(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._ended and (left := deadline - time.monotonic()) > 0:
            self._read(left)
            self._replies.clear()

    def _read(self, seconds: float) -> None:
        for pipe, _ in self._poll.poll(seconds * 1000):
            if not (data := os.read(pipe, _CHUNK_BYTES)):
                self._poll.unregister(pipe)
                self._ended |= pipe == self._output
            elif pipe == self._output:
                self._sort_lines(data)
            else:
                self._log.write(data)

    def _sort_lines(self, data: bytes) -> None:
        """A line of standard output is an answer if it is a JSON object or array, and otherwise log."""
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        printed = []
        for line in lines:
            if _is_answer(line):
                failure = too_large(self._longest_reply) if len(line) > self._longest_reply else None
                self._replies.append(Reply(body=line, failure=failure))
            else:
                printed.append(line + b"\n")
        if printed:
            self._log.write(b"".join(printed))
        if len(self._unfinished_line) > self._longest_reply:
            if self._unfinished_line.startswith(b'{"'):
                self._replies.append(
                    Reply(body=self._unfinished_line, failure=too_large(self._longest_reply))
                )
            self._log_unfinished_line()

    def _log_unfinished_line(self) -> None:
        if self._unfinished_line:
            self._log.write(self._unfinished_line + b"\n")
            self._unfinished_line = b""


def _is_answer(line: bytes) -> bool:
    try:
        return line.rstrip().endswith((b"}", b"]")) and isinstance(parse_json(line), dict | list)
    except orjson.JSONDecodeError:
        return False
