"""Starts the parts of an arena, restarts those that die, and leaves none behind."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_STOP_SECONDS = 8.0
_RESTART_SECONDS = 1.0  # Between two starts of one part.
_LOG_BYTES = 20_000_000


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class Part:
    """A process in a group of its own, so that Ctrl-C reaches only the supervisor.

    Not in a session of its own: Linux may share the cores evenly between sessions, whatever their priority.
    A part with no `log` file writes to the supervisor's own output. It inherits the descriptors in `holds`.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        log: Path | None,
        environment: Mapping[str, str],
        holds: Sequence[int],
    ) -> None:
        self.name, self.log = name, log
        self._command, self._environment, self._holds = command, environment, holds
        self.start()

    def start(self) -> None:
        self._started_at = time.monotonic()
        with self.log.open("ab") if self.log else nullcontext() as log:
            self.process = subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self._environment,
                pass_fds=self._holds,
                process_group=0,
                preexec_fn=_end_with_parent,
            )

    @property
    def dead(self) -> bool:
        return self.process.poll() is not None

    def revive(self) -> bool:
        """Start it again if it has died. Its orphans go first: they may hold its port."""
        if not self.dead or time.monotonic() - self._started_at < _RESTART_SECONDS:
            return False
        self._kill_group()
        self.start()
        return True

    def trim_log(self) -> None:
        """Keep one older file. Parts append, so they write on at the new end."""
        with suppress(OSError):
            if self.log and self.log.stat().st_size > _LOG_BYTES:
                self.log.with_suffix(".log.1").write_bytes(self.log.read_bytes())
                os.truncate(self.log, 0)

    def why_it_ended(self) -> str:
        if self.log is None:
            return "its error is above."
        lines = self.log.read_text(errors="replace").strip().splitlines()
        return f"{lines[-1].removeprefix('Error: ') if lines else 'it printed nothing'} ({self.log})"

    def wait_to_end(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        self._kill_group()
        self.process.wait()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


def stop(parts: Sequence[Part]) -> None:
    for part in parts:
        part.process.terminate()
    for part in parts:
        part.wait_to_end()
