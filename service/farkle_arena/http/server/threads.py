"""The second operating-system thread of a gevent server, in which its long reads run one after another.

There is only one such thread, for two reasons. Several computing threads pass the interpreter's lock among
themselves and starve the thread that serves requests. And a lock that gevent has patched can fail to wake a
waiter in another thread, so the fewer threads share the code, the better.
"""

import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import Any

import gevent
from gevent.monkey import get_original
from gevent.threadpool import ThreadPool

from farkle_arena.solver.exact.offers import start_helpers_with
from farkle_arena.store import Store
from farkle_arena.store.core.database import connect
from farkle_arena.system.long_reads import run_long_reads_with

# After each system call, the serving thread waits this long for the computing thread to give up the
# interpreter's lock. Python's default is 5 ms.
SWITCH_INTERVAL_SECONDS = 0.0005


class _PoolPerThread(get_original("threading", "local")):  # type: ignore[misc]
    """Gives each thread its own Redis connections, because a gevent socket works only in the thread that
    opened it. Python runs `__init__` again in each thread that uses a `threading.local`.
    """

    def __init__(self, url: str) -> None:
        self._client = connect(url)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client.connection_pool, name)


def use_thread_for_long_reads(store: Store, redis_url: str) -> None:
    """The thread starts on first use, so this may be called before the server forks."""
    thread = ThreadPool(1)

    def run(compute: Callable[[], Any]) -> Any:
        # Flask keeps the app and the request in context variables.
        result, error = thread.apply(copy_context().run, (_outcome, compute))
        if error is not None:
            raise error
        return result

    store.database.redis.connection_pool = _PoolPerThread(redis_url)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    run_long_reads_with(run)
    # gevent can start a child process only in the main thread.
    start_helpers_with(lambda start: thread.hub.loop.run_callback_threadsafe(gevent.spawn, start))


def _outcome(compute: Callable[[], Any]) -> tuple[Any, Exception | None]:
    """gevent prints the traceback of whatever a thread raises, even of an ordinary refusal such as a 404."""
    try:
        return compute(), None
    except Exception as error:
        return None, error
