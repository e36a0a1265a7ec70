"""`farkle worker` and `farkle scheduler`. `farkle up` shares the options, so each imports its own work."""

import click

from farkle_arena.system.collector import loading
from farkle_arena.system.machine import cores
from farkle_cli.options import WholeNumber

from .starting import start_with_redis

MATCHES_PER_PROCESS = 256

processes_option = click.option(
    "--processes",
    type=WholeNumber(1, 1024),
    help="Worker processes that call bots.  [default: one for each core]",
)
workers_option = click.option(
    "--workers",
    type=WholeNumber(1, 100_000),
    help=f"How many matches can be played at once.  [default: {MATCHES_PER_PROCESS} for each process]",
)


@click.command()
@processes_option
@workers_option
@loading()  # And for as long as it runs: see `spare_the_collector`.
def worker(processes: int | None, workers: int | None) -> None:
    """Run a pool of RQ workers against FARKLE_REDIS_URL. Any number of pools may run."""
    from farkle_workers.runner.pool import run_pool

    settings, stopping = start_with_redis()
    processes = processes or min(cores(), workers or cores())
    run_pool(settings, processes, workers or processes * MATCHES_PER_PROCESS, stopping)


@click.command()
def scheduler() -> None:
    """Start tournaments and queue their matches. Any number of schedulers may run."""
    from farkle_arena.store import Store
    from farkle_workers.scheduler.loop import run_scheduler

    settings, stopping = start_with_redis()
    run_scheduler(Store(settings), stopping, settings.keep_days)
