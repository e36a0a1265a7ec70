"""A worker's end of the exchange: it posts calls to connected bots, and hands out the answers."""

import asyncio

from redis.exceptions import RedisError

from farkle_arena.store.bots.exchange import Delivery, Exchange, Posting
from farkle_arena.store.core import keys


class Mailbox:
    """Calls that come together share one trip to Redis, and so do answers."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange, self._id = exchange, keys.new_id("inbox")
        self._awaited: dict[str, asyncio.Future[Delivery]] = {}  # By the call's id.
        self._unposted: list[Posting] = []
        self._posting: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None

    def post(self, call: Posting) -> asyncio.Future[Delivery]:
        """The answer to come, or a RedisError. Call `forget` when it is no longer awaited."""
        answer = self._awaited[call.call_id] = asyncio.get_running_loop().create_future()
        self._unposted.append(call)
        if not self._posting or self._posting.done():
            self._posting = asyncio.create_task(self._post_all())
        if not self._reading or self._reading.done():
            self._reading = asyncio.create_task(self._read_inbox())
        return answer

    def forget(self, call: Posting) -> None:
        self._awaited.pop(call.call_id, None)

    async def _post_all(self) -> None:
        try:
            while self._unposted:
                calls, self._unposted = self._unposted, []
                await asyncio.to_thread(self.exchange.post, self._id, calls)
        except RedisError as error:
            self._fail_all(error)

    async def _read_inbox(self) -> None:
        try:
            while self._awaited:
                for delivery in await asyncio.to_thread(self.exchange.deliveries, self._id):
                    if answer := self._awaited.pop(delivery.call_id, None):
                        answer.set_result(delivery)
        except RedisError as error:
            self._fail_all(error)

    def _fail_all(self, error: RedisError) -> None:
        self._unposted.clear()
        while self._awaited:
            self._awaited.popitem()[1].set_exception(error)
