"""One process of a pool: a worker on its main thread, and an RQ worker on another that hands it jobs."""

import os
import signal
import threading
import time
from contextlib import suppress

from redis.client import Pipeline
from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer

from farkle_arena.settings import Settings
from farkle_arena.store import Store, keys
from farkle_arena.store.database import connect
from farkle_arena.store.workers import WorkerOffer

from . import jobs
from .load import Load, Reading
from .worker import Worker

_ANNOUNCE_SECONDS = 1.0
# The API answers first when the cores are busy, then bots are called, and only then is anything computed.
_CALLING_NICENESS, _COMPUTING_NICENESS = 5, 10


class JobTaker(SimpleWorker):
    """An RQ worker for any thread. Its jobs end at once, and leases do what its job timeout would."""

    max_connection_wait_time = 1.0
    _beat_at = 0.0

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Without RQ's records of running and finished jobs, which cost more than a short match."""
        self.connection.unlink(job.key)
        job.perform()

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ asks for three with each job."""
        if time.monotonic() >= self._beat_at:
            self._beat_at = time.monotonic() + _ANNOUNCE_SECONDS
            super().heartbeat(timeout, pipeline)

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their thread floods the log while Redis is away."""

    def _install_signal_handlers(self) -> None:
        """Signals are for the main thread."""


def take_jobs(settings: Settings, worker_id: str, burst: bool = False) -> None:
    """Run the jobs queued for a worker. The shared queue holds only what format 1 left there."""
    queues = [keys.worker_queue(worker_id), keys.QUEUE]
    with connect(settings.redis_url) as connection:
        taker = JobTaker(queues, connection=connection, serializer=JSONSerializer, worker_ttl=30)
        taker.work(burst=burst, logging_level="CRITICAL")


def run_process(settings: Settings, offer: WorkerOffer, parent: int) -> None:
    """Work until told to stop, or until the pool's parent dies: whoever restarts that gets a new pool."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    os.nice(_COMPUTING_NICENESS if offer.computes else _CALLING_NICENESS)
    store = Store(settings)
    jobs.resident = worker = Worker(store, settings, offer.id)
    threading.Thread(target=_keep_taking_jobs, args=(settings, offer.id), daemon=True).start()
    load = Load(Reading.of(worker.switchboard))
    while not stopping.is_set() and os.getppid() == parent:
        with suppress(RedisError):
            store.workers.announce(offer._replace(busy=load.busy))
        began = time.monotonic()
        while not stopping.is_set() and time.monotonic() - began < _ANNOUNCE_SECONDS:
            worker.turn()
        load.note(Reading.of(worker.switchboard))
    with suppress(RedisError):
        store.workers.withdraw(offer.id)
    worker.stop()


def _keep_taking_jobs(settings: Settings, worker_id: str) -> None:
    while True:  # RQ's worker returns or raises when Redis goes away at the wrong moment.
        with suppress(RedisError):
            take_jobs(settings, worker_id)
        time.sleep(0.5)
