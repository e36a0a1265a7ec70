"""A worker's RQ queues, and the records that `rq info` and rq-dashboard read.

RQ has no asynchronous worker, so this makes the calls that its own worker makes around a job.
"""

import logging
import os
import socket
import time
from collections.abc import Sequence
from typing import Any

from rq import Queue, SimpleWorker, worker_registration
from rq.exceptions import DequeueTimeout
from rq.executions import Execution
from rq.job import Job
from rq.utils import now
from rq.worker import WorkerStatus

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import connect
from farkle_arena.store.core.job_serializer import JobSerializer

_WAIT_SECONDS = 5
_MOST_AT_ONCE = 256
_MAINTENANCE_SECONDS = 20.0
_NO_JOB = "none"

# RQ would repeat what the jobs log, and its lines about failures could quote a URL.
logging.getLogger("rq.worker").setLevel(logging.CRITICAL)


class RqRecords:
    """Every method waits for Redis. Threads may share it."""

    def __init__(self, redis_url: str, worker_id: str, shared_queues: Sequence[str] = ()) -> None:
        """The worker reads a queue of its own, and after it the `shared_queues`."""
        self._redis = connect(redis_url)
        names = [keys.worker_queue(worker_id), *shared_queues]
        self._queues = {name: Queue(name, connection=self._redis, serializer=JobSerializer) for name in names}
        self._queue = self._queues[names[0]]
        self._worker: Any = SimpleWorker(  # RQ annotates only some of its methods.
            list(self._queues.values()),
            name=worker_id,
            connection=self._redis,
            serializer=JobSerializer,
            worker_ttl=_WAIT_SECONDS + 15,  # RQ raises the connection's timeout to suit.
            prepare_for_work=False,  # That would need Redis, which may not be up yet.
        )
        self._worker.hostname, self._worker.pid = socket.gethostname(), os.getpid()
        self._executing: dict[str, tuple[Job, Execution]] = {}  # By the job's id.
        self._maintained_at = time.monotonic()

    def dequeue(self) -> list[Job]:
        """Wait for a job, and take all that are queued. One at a time is too slow with a distant Redis."""
        waited_on = [queue.key for queue in self._queues.values()]
        try:
            key, first = Queue.lpop(waited_on, _WAIT_SECONDS, connection=self._redis)
        except DequeueTimeout:
            return []
        ids = [first, *(self._redis.lpop(key, _MOST_AT_ONCE) or ())]
        jobs = Job.fetch_many([job_id.decode() for job_id in ids], self._redis, JobSerializer)
        return [job for job in jobs if job]

    def end_wait(self) -> None:
        """Have `dequeue` return now."""
        self._queue.push_job_id(_NO_JOB)

    def start(self, job: Job) -> Execution:
        execution: Execution = self._worker.prepare_execution(job)
        self._worker.prepare_job_execution(job)
        self._executing[job.id] = job, execution
        return execution

    def finish(self, job: Job, execution: Execution, traceback: str | None) -> None:
        del self._executing[job.id]
        job.ended_at, queue = now(), self._queues[job.origin]
        if traceback:
            self._worker.handle_job_failure(job, queue, exc_string=traceback, execution=execution)
        else:
            self._worker.handle_job_success(job, queue, queue.started_job_registry, execution)

    def heartbeat(self, is_new: bool) -> None:
        """`is_new` says that Redis did not know this worker, as at its start or after Redis lost data."""
        if is_new or self._worker.birth_date is None:
            self._register()
        state = WorkerStatus.BUSY if self._executing else WorkerStatus.IDLE
        if is_new or state != self._worker.get_state():
            self._worker.set_state(state)
        if time.monotonic() - self._maintained_at > _MAINTENANCE_SECONDS:
            self._maintained_at = time.monotonic()
            self._maintain()

    def close(self) -> None:
        self._worker.register_death()
        self._redis.close()

    def _register(self) -> None:
        """RQ's `register_birth` would refuse, since a job that has just started also writes this record."""
        worker = self._worker
        worker.birth_date = worker.last_heartbeat = now()
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.hset(worker.key, mapping=worker.serialize())
            pipeline.hdel(worker.key, "death")
            worker.heartbeat(pipeline=pipeline)
            worker_registration.register(worker, pipeline)
            pipeline.sadd(Queue.redis_queues_keys, self._queue.key)
            pipeline.execute()

    def _maintain(self) -> None:
        """Keep the records of running jobs from expiring, and drop those of ended jobs that have."""
        with self._redis.pipeline(transaction=False) as pipeline:
            self._worker.heartbeat(pipeline=pipeline)
            for job, execution in list(self._executing.values()):
                execution.heartbeat(job.started_job_registry, self._worker.get_heartbeat_ttl(job), pipeline)
            pipeline.execute()
        self._worker.clean_registries()
