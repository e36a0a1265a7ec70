"""The function that every RQ job names: it does one granted task, for as long as it holds the lease."""

import asyncio
import logging
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from redis.exceptions import RedisError

from farkle_arena.actions import running
from farkle_arena.store import Store
from farkle_arena.store.core.database import Stale
from farkle_arena.store.core.errors import Refusal
from farkle_arena.store.work.leased_task import LeasedTask
from farkle_arena.store.work.leases import LEASE_SECONDS
from farkle_arena.store.work.tasks import Task, TaskKind
from farkle_arena.system.logs import log

from .bot_factory import BotFactory
from .job import Job
from .match_job import MatchJob
from .practice_jobs import PingJob, WakeJob
from .solve_job import SolveJob

SAVE_SECONDS = 1.0
MAX_ATTEMPTS = 5  # In a row, without progress.
_JOBS: dict[TaskKind, type[Job]] = {"match": MatchJob, "solve": SolveJob, "wake": WakeJob, "ping": PingJob}


@dataclass
class WorkerContext:
    """What the jobs of one worker share."""

    worker_id: str
    store: Store
    bots: BotFactory
    jobs: dict[str, Job] = field(default_factory=dict)  # Those that are running, by their lease's token.
    stopping: bool = False


current_worker: ContextVar[WorkerContext] = ContextVar("current_worker")


async def run_task(subject_id: str, number: int, token: str) -> None:
    """It is safe to run twice, late, or never: only the one that claims the lease does anything."""
    worker, task = current_worker.get(), Task(subject_id, number)
    if (leased := await asyncio.to_thread(_claim, worker, task, token)) is None:
        return
    worker.jobs[token] = job = _JOBS[task.kind](worker.store, worker.bots, leased)
    failure = None
    try:
        with job.resources:
            if not worker.stopping:
                await asyncio.to_thread(_count_attempt, worker.store, leased)
                await job.load()
                await _work_and_save(job)
    except (Stale, Refusal) as error:  # The lease was lost, or the task was withdrawn.
        log("task_interrupted", tournament_id=subject_id, task=number, cause=type(error).__name__)
    except RedisError:  # Not the task's fault. It is taken up again from its last save.
        raise
    except Exception as error:
        log("task_failed", logging.ERROR, tournament_id=subject_id, task=number)
        # This may become the tournament's public reason, and an exception's message could quote anything.
        failure = f"{type(error).__name__} in the worker; the arena's log has the traceback"
        raise
    finally:
        del worker.jobs[token]
        with suppress(RedisError):  # The lease then runs out.
            await asyncio.to_thread(leased.end, failure)


def _claim(worker: WorkerContext, task: Task, token: str) -> LeasedTask | None:
    store = worker.store
    lease = store.leases.claim(task, token, worker.worker_id)
    return lease and LeasedTask(store.database, store.leases, lease)


def _count_attempt(store: Store, leased: LeasedTask) -> None:
    """Fail the tournament of a task that keeps failing, or it would be granted again for ever."""
    task = leased.task
    failed, last_error = (0, None) if task.kind == "ping" else leased.begin()
    if failed >= MAX_ATTEMPTS:
        name = {"solve": "Solving the rules", "wake": "Waking a bot"}.get(task.kind, f"Match {task.number}")
        reason = f"{name} failed {failed} times in a row: {last_error or 'its worker died'}."
        running.stop(store, task.subject_id, "failed", reason)
        log("tournament_failed", logging.WARNING, tournament_id=task.subject_id, reason=reason)
        raise Stale


async def _work_and_save(job: Job) -> None:
    working = asyncio.create_task(job.work())
    try:
        while True:
            # Another worker may get the bots once the lease runs out, so this one must not call them then.
            expiry = asyncio.get_running_loop().call_later(LEASE_SECONDS, job.stop)
            try:
                if ended := await _ends_soon(working):
                    working.result()
                await job.save()
            finally:
                expiry.cancel()
            if ended:
                return
    finally:
        await _abandon(job, working)


async def _abandon(job: Job, working: asyncio.Task[None]) -> None:
    """Keep the lease until the calls in flight have ended, or the bots' `max_concurrency` would not hold."""
    job.stop()
    working.cancel()
    while not await _ends_soon(working):
        with suppress(Stale, RedisError):
            await asyncio.to_thread(job.leased.hold)


async def _ends_soon(working: asyncio.Task[None]) -> bool:
    done, _ = await asyncio.wait([working], timeout=SAVE_SECONDS)
    return bool(done)
