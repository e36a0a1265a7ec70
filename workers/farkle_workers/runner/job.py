"""What every kind of job has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from contextlib import ExitStack
from typing import Any

from farkle_arena.store import Store
from farkle_arena.store.work.leased_task import LeasedTask

from .bot_factory import BotFactory


class Job(ABC):
    """One granted task. It runs on the event loop, so it must reach Redis through `asyncio.to_thread`."""

    def __init__(self, store: Store, bots: BotFactory, leased: LeasedTask) -> None:
        self.store, self.bot_factory, self.leased = store, bots, leased
        self.resources = ExitStack()  # Closed when the job has ended.
        self.stopped = False
        self._interruptible: asyncio.Task[None] | None = None

    @abstractmethod
    async def load(self) -> None:
        """Read what the task needs."""

    @abstractmethod
    async def work(self) -> None:
        """Do the task, or some of it. However this ends, no call to a bot is in flight afterwards."""

    @abstractmethod
    async def save(self) -> None:
        """Store what is done, which renews the lease. It runs every second beside `work`, and once after."""

    def stop(self) -> None:
        """Have `work` return soon."""
        self.stopped = True
        if self._interruptible:
            self._interruptible.cancel()

    def hang_up(self) -> None:
        """Have `work` return at once, giving up any calls in flight."""
        self.stop()

    async def unless_stopped(self, work: Coroutine[Any, Any, None]) -> None:
        """Run work that `stop` may cut short at any point."""
        self._interruptible = task = asyncio.create_task(work)
        if self.stopped:
            task.cancel()
        try:
            await task
        except asyncio.CancelledError:
            if not self.stopped:
                raise
