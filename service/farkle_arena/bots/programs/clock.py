"""Times a program's call, leaving out the time for which the machine was too busy to run the program."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_STEPS = 20
_SHORTEST_STEP, _LONGEST_STEP = 0.002, 0.05
_LEAST_SHARE = 0.01  # Of real time. It ends a call even if the program is never given a core.
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


class _Usage(NamedTuple):
    """Of a process and all its descendants."""

    cpu_seconds: float
    busy: bool  # A thread is running, or is waiting for a core or a disk.


class CallClock:
    """While a program is busy it is charged the CPU time that it gets, and otherwise real time.

    Only Linux shows another process's threads. Elsewhere a program never seems busy, so real time counts.
    """

    def __init__(self, pid: int, limit: float) -> None:
        self.step = min(max(limit / _STEPS, _SHORTEST_STEP), _LONGEST_STEP)
        self.seconds = 0.0  # Charged so far.
        self._pid = pid
        self._usage: _Usage | None = None
        self._began = self._looked = time.perf_counter()

    @property
    def real_seconds(self) -> float:
        return time.perf_counter() - self._began

    @property
    def busy(self) -> bool:
        return self._usage is not None and self._usage.busy

    def advance(self) -> None:
        """Call it at least once a step. A call that ends within the first step costs no look at /proc."""
        now = time.perf_counter()
        if (passed := now - self._looked) < self.step:
            return
        before, usage = self._usage, _usage_of(self._pid)
        if before is None:
            passed = self.step
        elif before.busy or usage.busy:
            passed = max(usage.cpu_seconds - before.cpu_seconds, _LEAST_SHARE * passed)
        self.seconds = min(self.seconds + passed, now - self._began)
        self._usage, self._looked = usage, now


def _usage_of(root: int) -> _Usage:
    ticks, busy, unseen = 0, False, [str(root)]
    while unseen:
        process = Path("/proc", unseen.pop())
        with suppress(OSError):  # It has just ended, or this is not Linux.
            ticks += sum(map(int, _stat(process)[11:15]))  # Its own time, and that of its ended children.
            for thread in (process / "task").iterdir():
                busy |= _stat(thread)[0] in (b"R", b"D")
                unseen += (thread / "children").read_text().split()
    return _Usage(ticks / _TICKS_A_SECOND, busy)


def _stat(folder: Path) -> list[bytes]:
    """The fields after the command's name, which may itself hold spaces and brackets. See proc(5)."""
    return (folder / "stat").read_bytes().rpartition(b")")[2].split()
