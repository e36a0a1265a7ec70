"""A bot's `max_concurrency`, shared by everything in this process that calls the bot."""

import asyncio
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple


class Caller(NamedTuple):
    """Whom a call is for."""

    scope: str  # A tournament's id, or whatever else the calls belong to.
    borrowed: bool = False  # A stranger took the bot from a ladder for it.


class Slots:
    """A semaphore whose callers take turns. Those that borrowed the bot get only what the others leave."""

    def __init__(self, size: int) -> None:
        self.size, self._taken = size, 0
        # Callers in the order of their turns, each with a heap of its waiting calls.
        self._waiting: dict[Caller, list[tuple[int, int, asyncio.Future[None]]]] = {}
        self._arrivals = count()

    async def take(self, caller: Caller, rank: int) -> None:
        """Wait for a slot. Of one caller's calls, the lowest `rank` goes first."""
        if self._taken < self.size and not self._waiting:
            self._taken += 1
            return
        granted = asyncio.get_running_loop().create_future()
        heappush(self._waiting.setdefault(caller, []), (rank, next(self._arrivals), granted))
        try:
            await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release()
            raise

    @property
    def free(self) -> int:
        return self.size - self._taken

    def release(self) -> None:
        self._taken -= 1
        while self._waiting and self._taken < self.size:
            caller = min(self._waiting, key=lambda caller: caller.borrowed)
            calls = self._waiting.pop(caller)
            *_, granted = heappop(calls)
            if calls:
                self._waiting[caller] = calls
            if not granted.cancelled():
                self._taken += 1
                granted.set_result(None)
