"""One worker: an event loop that runs many RQ jobs at once."""

import asyncio
import logging
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvloop
from redis.exceptions import RedisError
from rq.job import Job as RqJob

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.core import keys
from farkle_arena.store.work.workers import WorkerOffer
from farkle_arena.system.logs import log

from .bot_factory import BotFactory
from .rq_records import RqRecords
from .tasks import WorkerContext, current_worker

STOP_SECONDS = 2.0  # How long a worker that is shutting down waits for its calls.
_HEARTBEAT_SECONDS = 1.0
_STOP_REQUEST_SECONDS = 0.25  # Between two looks at whom the scheduler has asked to stop.
_RETRY_SECONDS = 0.5
# A distant Redis needs many commands in flight. This is below the size of the client's connection pool.
_REDIS_THREADS = 40


class Worker:
    def __init__(self, settings: Settings, offer: WorkerOffer) -> None:
        self._offer, self._store = offer, Store(settings)
        self._context = WorkerContext(offer.id, self._store, BotFactory(self._store, settings))
        # A notification's standings take CPU, which a worker that holds bots' deadlines cannot spare.
        shared_queues = [keys.NOTIFICATIONS_QUEUE] if offer.computes else []
        self._rq = RqRecords(settings.redis_url, offer.id, shared_queues)
        self._running: set[asyncio.Task[None]] = set()
        self._notifying: set[asyncio.Task[None]] = set()
        # The heartbeat, the queue and the wait for the stop must not queue up behind the jobs' saves.
        self._own_threads = ThreadPoolExecutor(3)

    def run(self, stopping: threading.Event) -> None:
        """Work until the event is set. Then save every job's work, and give its lease back."""
        with self._own_threads:
            uvloop.run(self._run(stopping))

    async def _run(self, stopping: threading.Event) -> None:
        loop, context = asyncio.get_running_loop(), self._context
        loop.set_default_executor(ThreadPoolExecutor(_REDIS_THREADS))
        current_worker.set(context)
        try:
            # If one of these tasks fails, the process ends and is replaced.
            async with asyncio.TaskGroup() as group:
                chores = [
                    group.create_task(self._keep_announcing()),
                    group.create_task(self._heed_stop_requests()),
                ]
                group.create_task(self._take_jobs())
                await loop.run_in_executor(self._own_threads, stopping.wait)
                context.stopping = True
                for chore in chores:
                    chore.cancel()
                with suppress(RedisError):
                    await asyncio.to_thread(self._rq.end_wait)
        finally:
            stopping.set()
        await self._end_jobs()
        with suppress(RedisError):
            await asyncio.to_thread(self._rq.close)
            await asyncio.to_thread(self._store.workers.withdraw, self._offer.id)

    async def _keep_announcing(self) -> None:
        while True:
            with suppress(RedisError):
                await asyncio.get_running_loop().run_in_executor(self._own_threads, self._announce)
            await asyncio.sleep(_HEARTBEAT_SECONDS)

    def _announce(self) -> None:
        self._rq.heartbeat(is_new=self._store.workers.announce(self._offer))

    async def _heed_stop_requests(self) -> None:
        jobs = self._context.jobs
        while True:
            await asyncio.sleep(_STOP_REQUEST_SECONDS)
            with suppress(RedisError):
                asked = await asyncio.to_thread(self._store.leases.asked_to_stop) if jobs else set()
                for token in asked & jobs.keys():
                    jobs[token].stop()

    async def _take_jobs(self) -> None:
        while not self._context.stopping:
            try:
                rq_jobs = await asyncio.get_running_loop().run_in_executor(
                    self._own_threads, self._rq.dequeue
                )
            except RedisError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            for rq_job in rq_jobs:
                self._running.add(task := asyncio.create_task(self._perform(rq_job)))
                task.add_done_callback(self._running.discard)

    async def _perform(self, rq_job: RqJob) -> None:
        try:
            execution = await asyncio.to_thread(self._rq.start, rq_job)
            failure, work = None, asyncio.create_task(rq_job.func(*rq_job.args))
            if rq_job.origin == keys.NOTIFICATIONS_QUEUE:
                self._notifying.add(work)
                work.add_done_callback(self._notifying.discard)
            try:
                await work
            except (Exception, asyncio.CancelledError):
                failure = traceback.format_exc()
            await asyncio.to_thread(self._rq.finish, rq_job, execution, failure)
        except RedisError as error:
            log("redis_unavailable", logging.WARNING, cause=type(error).__name__)

    async def _end_jobs(self) -> None:
        for job in self._context.jobs.values():
            job.stop()
        if self._running:
            await asyncio.wait(self._running, timeout=STOP_SECONDS)
        for job in self._context.jobs.values():
            job.hang_up()
        for notifying in self._notifying:  # A slow receiver must not delay the stop. RQ retries the job.
            notifying.cancel()
        await asyncio.gather(*self._running)
