"""Deadlines that do not count this process's own stalls against a bot."""

import asyncio
from typing import Any

_STEPS = 20
_SHORTEST_STEP, _LONGEST_STEP = 0.005, 0.05
_LAST_LOOK = 0.001


async def in_time(future: asyncio.Future[Any], seconds: float) -> bool:
    """Wait for a future, and return whether it was done within `seconds`. It is never cancelled.

    The time is counted down in short steps. A stall only delays the next step, so however long the stall
    is, it costs the bot at most one step. After the last step the event loop reads its sockets once more.
    """
    loop = asyncio.get_running_loop()
    over: asyncio.Future[None] = loop.create_future()
    step = min(max(seconds / _STEPS, _SHORTEST_STEP), _LONGEST_STEP)
    timer: asyncio.TimerHandle

    def end(_: object = None) -> None:
        if not over.done():
            over.set_result(None)

    def count_down(left: float) -> None:
        nonlocal timer
        if left > 0:
            timer = loop.call_later(min(step, left), count_down, left - step)
        else:
            timer = loop.call_later(_LAST_LOOK, end)

    count_down(seconds)
    future.add_done_callback(end)
    try:
        await over
    finally:
        timer.cancel()
        future.remove_done_callback(end)
    return future.done()
