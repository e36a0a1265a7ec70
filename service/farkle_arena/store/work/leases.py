"""Who is doing what. A scheduler grants a short lease and queues a job; the job renews it or loses it."""

import secrets
import time
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

import orjson
from rq import Queue

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import WAKE_SCHEDULER, Command, Database, Guard, Stale
from farkle_arena.wire import dump_json

from .tasks import Task
from .workers import Workers

LEASE_SECONDS = 8.0
JOB = "farkle_workers.runner.tasks.run_task"
_FINISHED_JOB_SECONDS, _FAILED_JOB_SECONDS, _QUEUED_JOB_SECONDS = 60, 86_400, 600  # Until RQ forgets one.


class Grant(NamedTuple):
    """A task for a worker process. `slots` is how many calls that process may have in flight to each bot."""

    task: Task
    worker_id: str
    slots: dict[str, int]


class Lease(NamedTuple):
    """A grant while it lasts. `record` is its stored form, which its holder's writes are guarded by."""

    task: Task
    worker_id: str  # Empty in a lease of format 1 that nobody has claimed.
    slots: dict[str, int]
    token: str
    granted_at: float
    expires_at: float
    claimed: bool = False
    record: bytes = b""

    @property
    def held(self) -> Guard:
        return keys.LEASES, str(self.task), self.record


def _packed(lease: Lease) -> Lease:
    record = {
        "task": [lease.task.subject_id, lease.task.number],
        "worker_id": lease.worker_id,
        "slots": lease.slots,
        "token": lease.token,
        "granted_at": lease.granted_at,
        "expires_at": lease.expires_at,
        "claimed": lease.claimed,
    }
    return lease._replace(record=dump_json(record))


@lru_cache(maxsize=2048)  # A scheduler reads every lease several times between two renewals.
def _unpack(packed: bytes) -> Lease:
    record = orjson.loads(packed)
    subject_id, number = record["task"]
    return Lease(
        task=Task(subject_id, number),
        worker_id=record.get("worker_id", ""),
        slots=record["slots"],
        token=record["token"],
        granted_at=record["granted_at"],
        expires_at=record["expires_at"],
        claimed=record["claimed"],
        record=packed,
    )


class Leases:
    def __init__(self, database: Database, workers: Workers) -> None:
        self._database, self._redis, self._workers = database, database.redis, workers
        self._clock_offset, self._clock_read_at = 0.0, -inf

    def clock_offset(self) -> float:
        """What to add to `time.monotonic` for Redis's clock, which is read once a second at most."""
        if time.monotonic() - self._clock_read_at > 1.0:
            now = self._database.now()
            self._clock_read_at = time.monotonic()
            self._clock_offset = now - self._clock_read_at
        return self._clock_offset

    def all(self) -> tuple[bytes | None, list[Lease]]:
        """The leases, after a count that `grant` needs to be unchanged."""
        count = self._redis.hget(keys.GRANTS, "count")
        return count, list(map(_unpack, self._redis.hvals(keys.LEASES)))

    def grant(
        self, count: bytes | None, grants: Sequence[Grant], now: float, to_stop: Sequence[Lease] = ()
    ) -> list[Lease]:
        """Raises Stale if another scheduler was first. A job that is lost costs one lease's wait."""
        leases = [
            _packed(Lease(task, worker_id, slots, secrets.token_hex(8), now, now + LEASE_SECONDS))
            for task, worker_id, slots in grants
        ]
        commands: list[Command] = [("HINCRBY", keys.GRANTS, "count", 1)]
        commands += [("HSET", keys.STOP_REQUESTS, str(lease.task), lease.token) for lease in to_stop]
        for lease in leases:
            commands.append(("HSET", keys.LEASES, str(lease.task), lease.record))
            commands.append(("ZADD", keys.RUNNING, "XX", now, lease.task.subject_id))
        self._database.commit([(keys.GRANTS, "count", count)], commands)
        for worker_id in {lease.worker_id for lease in leases}:
            self._workers.queue(worker_id).enqueue_many(
                Queue.prepare_data(
                    JOB,
                    (*lease.task, lease.token),
                    description=f"{lease.task.kind} {lease.task}",
                    timeout=-1,
                    result_ttl=_FINISHED_JOB_SECONDS,
                    ttl=_QUEUED_JOB_SECONDS,
                    failure_ttl=_FAILED_JOB_SECONDS,
                )
                for lease in leases
                if lease.worker_id == worker_id
            )
        return leases

    def claim(self, task: Task, token: str, worker_id: str) -> Lease | None:
        """Take up a granted lease. It works once, so a job that runs twice plays once."""
        packed = self._redis.hget(keys.LEASES, str(task))
        granted = _unpack(packed) if packed else None
        if granted is None or granted.token != token or granted.claimed:
            return None
        try:
            return self.renew(granted._replace(worker_id=worker_id), [], [])
        except Stale:
            return None

    def renew(self, lease: Lease, guards: Sequence[Guard], commands: Sequence[Command]) -> Lease:
        """Commit as the lease's holder. Raises Stale if it was lost."""
        expires_at = self.clock_offset() + time.monotonic() + LEASE_SECONDS
        renewed = _packed(lease._replace(claimed=True, expires_at=expires_at))
        extend = ("HSET", keys.LEASES, str(lease.task), renewed.record)
        self._database.commit([lease.held, *guards], [extend, *commands])
        return renewed

    def release(self, lease: Lease, commands: Sequence[Command] = ()) -> bool:
        """End a lease, unless it has been renewed or ended since it was read."""
        end = [("HDEL", key, str(lease.task)) for key in (keys.LEASES, keys.STOP_REQUESTS)]
        try:
            self._database.commit([lease.held], [*end, *commands, *WAKE_SCHEDULER])
        except Stale:
            return False
        return True

    def asked_to_stop(self) -> set[str]:
        """The tokens of the leases whose holders have been asked to stop."""
        return {token.decode() for token in self._redis.hvals(keys.STOP_REQUESTS)}

    def wait_for_news(self, seconds: float) -> None:
        self._redis.blpop([keys.WAKE], timeout=seconds)
