"""What every long-running command does first."""

import signal
from collections.abc import Callable

from farkle_arena.settings import Settings
from farkle_arena.system.logs import start_logging
from farkle_cli.environment import read_settings


def start_part() -> Settings:
    settings = read_settings(uses_redis=True)
    start_logging(settings.log_level)
    return settings


def start_with_redis() -> tuple[Settings, Callable[[], bool]]:
    """Start a part that must write nothing until Redis has been checked. Also returns `stop_signals()`."""
    stopping, settings = stop_signals(), start_part()
    from .storage import wait_for_redis  # The supervisor imports this module, and has no use for the store.

    wait_for_redis(settings.redis_url, stopping)
    return settings, stopping


def stop_signals() -> Callable[[], bool]:
    """From now on, the returned function says whether this process was asked to stop."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda signum, frame: received.append(signum))
    return lambda: bool(received)
