"""A pool of worker processes, forked from one parent that has already imported and compiled everything."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from multiprocessing.process import BaseProcess

from redis.exceptions import RedisError

from farkle_arena.settings import Settings
from farkle_arena.solver.coach import warm_up
from farkle_arena.store import Store
from farkle_arena.store.core import keys
from farkle_arena.store.work.workers import WorkerOffer
from farkle_arena.system.collector import spare_the_collector
from farkle_arena.system.logs import log
from farkle_arena.system.machine import allow_many_open_files, cores, machine_id, visible_cores

from .worker import Worker

_STOP_SECONDS = 5.0
# The API answers first when the cores are busy, then bots are called, and only then is anything computed.
_CALLING_NICENESS, _COMPUTING_NICENESS = 5, 10


def run_pool(settings: Settings, processes: int, matches: int, stopping: Callable[[], bool]) -> None:
    """`processes` call bots. As many again, up to the cores, do the computing that would delay them."""
    allow_many_open_files()
    warm_up()
    spare_the_collector()
    store, pool_id = Store(settings), keys.new_id("pool")

    def start(computes: bool) -> tuple[WorkerOffer, BaseProcess]:
        offer = WorkerOffer(keys.new_id("worker"), computes, pool_id, matches, machine_id(), visible_cores())
        child = multiprocessing.get_context("fork").Process(
            target=_run_worker, args=(settings, offer, os.getpid())
        )
        child.start()
        return offer, child

    children = dict(map(start, [False] * processes + [True] * min(processes, cores())))
    log("pool_started", processes=processes, matches=matches)
    while not stopping():
        for offer, child in list(children.items()):
            if not child.is_alive():
                log("worker_died", logging.WARNING, exit_code=child.exitcode)
                with suppress(RedisError):
                    store.workers.withdraw(offer.id)
                del children[offer]
                children.update([start(offer.computes)])
        time.sleep(0.3)
    _stop(children.values())


def _run_worker(settings: Settings, offer: WorkerOffer, parent: int) -> None:
    """Work until told to stop, or until the pool's parent dies: whoever restarts that gets a new pool."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())

    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        stopping.set()

    os.nice(_COMPUTING_NICENESS if offer.computes else _CALLING_NICENESS)
    threading.Thread(target=watch_parent, daemon=True).start()
    Worker(settings, offer).run(stopping)


def _stop(children: Collection[BaseProcess]) -> None:
    deadline = time.monotonic() + _STOP_SECONDS
    for child in children:
        child.terminate()
    for child in children:
        child.join(max(deadline - time.monotonic(), 0))
        child.kill()
        child.join()
