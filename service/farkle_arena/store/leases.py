"""Who is playing what. A scheduler grants a short lease and queues a job; the job renews it or loses it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import orjson
from rq import Queue
from rq.serializers import JSONSerializer

from . import keys
from .database import WAKE_SCHEDULER, Command, Database, Guard, Stale
from .keys import TournamentKeys

LEASE_SECONDS = 8.0
POOL_SECONDS = 5.0
SOLVE = -1  # The task that solves a tournament's rules. Every other task is a match's number.
JOB = "farkle_workers.jobs.run_task"


class Task(NamedTuple):
    tournament_id: str
    number: int

    def __str__(self) -> str:
        return f"{self.tournament_id}:{self.number}"


@dataclass(frozen=True)
class Lease:
    """`slots` is how many calls to each remote bot the holder may have in flight."""

    task: Task
    slots: dict[str, int]
    token: str
    granted_at: float
    expires_at: float
    claimed: bool = False

    def packed(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def unpack(cls, packed: bytes) -> "Lease":
        record = orjson.loads(packed)
        return cls(**record | {"task": Task(*record["task"])})

    @property
    def held(self) -> Guard:
        return keys.LEASES, str(self.task), self.packed()


class Capacity(NamedTuple):
    workers: int
    cores: int


class Leases:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis
        self.queue = Queue(keys.QUEUE, connection=database.redis, serializer=JSONSerializer)

    def all(self) -> tuple[bytes | None, list[Lease]]:
        """The leases, after a count that `grant` needs to be unchanged."""
        count = self._redis.hget(keys.GRANTS, "count")
        return count, [Lease.unpack(packed) for packed in self._redis.hvals(keys.LEASES)]

    def due(self, now: float) -> list[str]:
        return [one.decode() for one in self._redis.zrangebyscore(keys.SCHEDULED, "-inf", now)]

    def running(self) -> list[bytes]:
        """Running tournaments, from the one that has waited longest for a worker."""
        return list(self._redis.zrange(keys.RUNNING, 0, -1))

    def open_tasks(self, tournament_id: str) -> dict[int, tuple[int, ...]]:
        """Each task's sides, in schedule order. Matches wait until their rules are solved."""
        stored = self._redis.hgetall(TournamentKeys(tournament_id).open)
        if b"%d" % SOLVE in stored:
            return {SOLVE: ()}
        return dict(sorted((int(number), tuple(map(int, sides.split()))) for number, sides in stored.items()))

    def grant(self, count: bytes | None, grants: Sequence[tuple[Task, dict[str, int]]], now: float) -> None:
        """Raises Stale if another scheduler was first. A job that is lost costs one lease's wait."""
        leases = [
            Lease(task, slots, secrets.token_hex(8), now, now + LEASE_SECONDS) for task, slots in grants
        ]
        commands: list[Command] = [("HINCRBY", keys.GRANTS, "count", 1)]
        for lease in leases:
            commands.append(("HSET", keys.LEASES, str(lease.task), lease.packed()))
            commands.append(("ZADD", keys.RUNNING, "XX", now, lease.task.tournament_id))
        self._database.commit([(keys.GRANTS, "count", count)], commands)
        self.queue.enqueue_many(
            Queue.prepare_data(
                JOB, (*lease.task, lease.token), timeout=-1, result_ttl=0, ttl=600, failure_ttl=600
            )
            for lease in leases
        )

    def claim(self, task: Task, token: str) -> Lease | None:
        """Take up a granted lease. It works once, so a job that runs twice plays once."""
        packed = self._redis.hget(keys.LEASES, str(task))
        granted = Lease.unpack(packed) if packed else None
        if granted is None or granted.token != token or granted.claimed:
            return None
        try:
            return self.renew(granted, [], [])
        except Stale:
            return None

    def renew(self, lease: Lease, guards: Sequence[Guard], commands: Sequence[Command]) -> Lease:
        """Commit as the lease's holder. Raises Stale if it was lost."""
        renewed = replace(lease, claimed=True, expires_at=self._database.now() + LEASE_SECONDS)
        extend = ("HSET", keys.LEASES, str(lease.task), renewed.packed())
        self._database.commit([lease.held, *guards], [extend, *commands])
        return renewed

    def release(self, lease: Lease, commands: Sequence[Command] = ()) -> bool:
        """End a lease, unless it has been renewed or ended since it was read."""
        end = [("HDEL", key, str(lease.task)) for key in (keys.LEASES, keys.YIELDS)]
        try:
            self._database.commit([lease.held], [*end, *commands, *WAKE_SCHEDULER])
        except Stale:
            return False
        return True

    def ask_to_yield(self, leases: Sequence[Lease]) -> None:
        self._redis.hset(keys.YIELDS, mapping={str(lease.task): lease.token for lease in leases})

    def must_yield(self, lease: Lease) -> bool:
        return bool(self._redis.hget(keys.YIELDS, str(lease.task)) == lease.token.encode())

    def wait_for_news(self, seconds: float) -> None:
        self._redis.blpop([keys.WAKE], timeout=seconds)

    def announce_pool(self, pool_id: str, host: str, capacity: Capacity) -> None:
        record = orjson.dumps([self._database.now() + POOL_SECONDS, host, *capacity])
        if self._redis.hset(keys.POOLS, pool_id, record):
            self._database.commit([], WAKE_SCHEDULER)

    def withdraw_pool(self, pool_id: str) -> None:
        self._redis.hdel(keys.POOLS, pool_id)

    def capacity(self, now: float) -> Capacity:
        """What the living pools offer. Pools on one host share its cores."""
        workers, cores_of = 0, {}
        for pool_id, record in self._redis.hgetall(keys.POOLS).items():
            expires_at, host, processes, cores = orjson.loads(record)
            if expires_at < now:
                self.withdraw_pool(pool_id)
            else:
                workers += processes
                cores_of[host] = cores
        return Capacity(workers, sum(cores_of.values()))
