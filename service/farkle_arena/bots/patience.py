"""Charges the time for which a bot is waited for to its patience."""

import asyncio
import time

from .attendance import Attendance

_STEP_SECONDS = 0.05


class PatienceMeter:
    """It runs while any `with` block is open, so calls that are made together are charged once.

    It charges time in steps of 50 ms, and at most 100 ms for a late step. So if this process stalls, the bot
    loses little patience.
    """

    def __init__(self, attendance: Attendance) -> None:
        self._attendance, self._open_blocks = attendance, 0

    def __enter__(self) -> None:
        if not self._open_blocks:
            self._start_step()
        self._open_blocks += 1

    def __exit__(self, *_: object) -> None:
        self._open_blocks -= 1
        if not self._open_blocks:
            self._timer.cancel()
            self._charge()

    def _start_step(self) -> None:
        self._step_began = time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(_STEP_SECONDS, self._end_step)

    def _end_step(self) -> None:
        self._charge()
        self._start_step()

    def _charge(self) -> None:
        self._attendance.waited += min(time.monotonic() - self._step_began, 2 * _STEP_SECONDS)
