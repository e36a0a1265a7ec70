"""`farkle worker` and `farkle scheduler`."""

import time
from collections.abc import Callable
from contextlib import suppress

import click
from redis.exceptions import RedisError

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_workers.scheduler import run_scheduler

from .starting import DEFAULT_WORKERS, check_format, start_part, stop_signals


def _start() -> tuple[Settings, Callable[[], bool]]:
    """Nothing is written until the stored format has been checked."""
    stopping, settings = stop_signals(), start_part()
    while not stopping():
        with suppress(RedisError):
            check_format(settings.redis_url)
            break
        time.sleep(0.5)
    return settings, stopping


@click.command()
@click.option(
    "--processes",
    type=click.IntRange(1, 1024),
    default=DEFAULT_WORKERS,
    show_default=True,
    help="Each plays one match at a time.",
)
def worker(processes: int) -> None:
    """Run a pool of RQ workers against FARKLE_REDIS_URL. Any number of pools may run."""
    from farkle_workers.pool import run_pool  # A scheduler need not load the match loop.

    settings, stopping = _start()
    run_pool(settings, processes, stopping)


@click.command()
def scheduler() -> None:
    """Start tournaments and queue their matches. Any number of schedulers may run."""
    settings, stopping = _start()
    run_scheduler(Store(settings), stopping)
