"""The worker processes that are alive, each with an RQ queue of its own."""

from math import inf
from typing import NamedTuple

import orjson
from rq import Queue, Worker
from rq.worker_registration import WORKERS_BY_QUEUE_KEY

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Database
from farkle_arena.store.core.job_serializer import JobSerializer
from farkle_arena.wire import dump_json

HEARTBEAT_SECONDS = 5.0  # A process that is silent for so long is given nothing more.


class WorkerOffer(NamedTuple):
    """What one worker process offers."""

    id: str
    computes: bool  # It solves rules and plays house bots against each other, and calls no bot.
    pool_id: str
    pool_matches: int  # How many matches its whole pool may play at once.
    machine: str
    cores: int  # The machine's.


def _pack(offer: WorkerOffer, expires_at: float) -> bytes:
    return dump_json(
        {
            "computes": offer.computes,
            "pool_id": offer.pool_id,
            "pool_matches": offer.pool_matches,
            "machine": offer.machine,
            "cores": offer.cores,
            "expires_at": expires_at,
        }
    )


def _unpack(worker_id: str, packed: bytes) -> tuple[WorkerOffer, float]:
    record = orjson.loads(packed)
    offer = WorkerOffer(
        id=worker_id,
        computes=record["computes"],
        pool_id=record["pool_id"],
        pool_matches=record["pool_matches"],
        machine=record["machine"],
        cores=record["cores"],
    )
    return offer, record["expires_at"]


class Workers:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis

    def queue(self, worker_id: str) -> Queue:
        return Queue(keys.worker_queue(worker_id), connection=self._redis, serializer=JobSerializer)

    def announce(self, offer: WorkerOffer) -> bool:
        """A worker's heartbeat. Returns whether the worker was unknown."""
        expires_at = self._database.now() + HEARTBEAT_SECONDS
        if is_new := bool(self._redis.hset(keys.WORKERS, offer.id, _pack(offer, expires_at))):
            self._database.commit([], WAKE_SCHEDULER)
        return is_new

    def withdraw(self, worker_id: str) -> None:
        """Delete a worker's queue, which RQ would keep for ever. Its failed jobs stay to be read."""
        self._redis.hdel(keys.WORKERS, worker_id)
        queue = self.queue(worker_id)
        stopped = Queue(keys.STOPPED_WORKERS_QUEUE, connection=self._redis, serializer=JobSerializer)
        started, failed, kept = (
            queue.started_job_registry,
            queue.failed_job_registry,
            stopped.failed_job_registry,
        )
        started.cleanup(timestamp=inf)  # A job that the worker died with counts as failed.
        if self._redis.zunionstore(kept.key, [kept.key, failed.key], aggregate="MAX"):
            self._redis.sadd(Queue.redis_queues_keys, stopped.key)
            kept.cleanup()
        queue.delete()
        self._redis.unlink(failed.key, queue.finished_job_registry.key, WORKERS_BY_QUEUE_KEY % queue.name)
        self._redis.srem(Worker.redis_workers_keys, Worker.redis_worker_namespace_prefix + worker_id)

    def _all(self) -> list[tuple[WorkerOffer, float]]:
        stored = sorted(self._redis.hgetall(keys.WORKERS).items())
        return [_unpack(worker_id.decode(), packed) for worker_id, packed in stored]

    def announced(self, now: float) -> list[WorkerOffer]:
        """The workers with a recent heartbeat. This only reads."""
        return [offer for offer, expires_at in self._all() if expires_at >= now]

    def alive(self, now: float) -> list[WorkerOffer]:
        """The same workers as `announced`, after withdrawing the others."""
        offers = []
        for offer, expires_at in self._all():
            if expires_at < now:
                self.withdraw(offer.id)
            else:
                offers.append(offer)
        return offers
