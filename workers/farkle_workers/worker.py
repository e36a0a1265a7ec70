"""Runs any number of jobs on one thread, in short slices, so that each one's cost falls on its tournament."""

import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import inf

from redis.exceptions import RedisError

from farkle_arena.actions import running
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.database import Stale
from farkle_arena.store.errors import Refusal
from farkle_arena.store.holding import Holding
from farkle_arena.store.tasks import Task, TaskKind
from farkle_arena.system.logs import log

from .accounts import FORGET_EVERY, Account, Beginnings
from .job import Job, Workshop
from .lines import Switchboard
from .match_job import MatchJob
from .practice_jobs import PingJob, WakeJob
from .saving import SAVE_SECONDS, SavingPace
from .solve_job import SolveJob
from .transports.calls import Call, OurTrouble

STOP_SECONDS = 2.0  # How long a worker that is shutting down waits for its calls.
MAX_ATTEMPTS = 5  # In a row, without progress.
_ANSWERING_SECONDS = 0.002  # For one tournament's answers, before the sockets are looked at again.
_SAVED_TOGETHER, _EARLY_SECONDS = 4, 0.1
_JOBS: dict[TaskKind, type[Job]] = {"match": MatchJob, "solve": SolveJob, "wake": WakeJob, "ping": PingJob}


@dataclass(eq=False)
class _Run:
    """A job, and how far it is from giving its lease back."""

    job: Job
    account: Account["_Run"]
    saved_at: float
    computing: bool = False  # It is in its account's queue.
    ending: bool = False
    sound: bool = True  # What it has done may still be saved.
    error: str | None = None  # What went wrong, if the trouble was with the task itself.


class Worker:
    """Give it tasks with `take`, from any thread, and call `turn` again and again from one."""

    def __init__(self, store: Store, settings: Settings, worker_id: str) -> None:
        self.id, self._store = worker_id, store
        self.switchboard = Switchboard(settings.bot_networks, settings.ca_bundle)
        self.reactor = self.switchboard.reactor
        self._workshop = Workshop(store, settings, self.switchboard, {})
        self._arrivals: deque[tuple[Task, str]] = deque()
        self._runs: dict[Job, _Run] = {}  # In the order in which they are to be saved.
        self._accounts: dict[str, Account[_Run]] = {}
        self._ready: set[Account[_Run]] = set()
        self._beginnings: Beginnings[_Run] = Beginnings()
        self._saving = SavingPace()
        self._news_at = 0.0
        self._redis_lost_at = -inf

    @property
    def idle(self) -> bool:
        return not (self._runs or self._arrivals or self._beginnings.waiting)

    def take(self, task: Task, token: str) -> None:
        self._arrivals.append((task, token))
        self.reactor.soon(_nothing)

    def turn(self) -> None:
        """Wait briefly for something to do, and do a slice of it."""
        first = next(iter(self._runs.values()), None)
        save_at = first.saved_at + self._saving.every if first else inf
        longest = min(save_at, self._news_at, self._beginnings.due_at) - time.monotonic()
        for call in self.switchboard.wait(0.0 if self._ready or self._arrivals else max(longest, 0.0)):
            if run := self._runs.get(call.about.owner):
                run.account.calls.append((run, call))
                self._ready.add(run.account)
        # Before any call is made, so that a worker that was stalled past its leases calls nobody.
        self._keep_leases()
        while self._arrivals:
            task, token = self._arrivals.popleft()
            self._beginnings.add(self._accounts.setdefault(task.subject_id, Account()), task, token)
        if self._ready:
            self._serve(min(self._ready, key=Account.rank))
        if self._beginnings.waiting and (taken := self._beginnings.take(began := time.monotonic())):
            account, task, token = taken
            self._begin(account, task, token)
            account.spent += time.monotonic() - began

    def stop(self) -> None:
        """Save every job's work and give its lease back."""
        give_up_at = time.monotonic() + STOP_SECONDS
        while not self.idle and time.monotonic() < give_up_at:
            for run in list(self._runs.values()):
                self._wind_down(run)
            self.turn()
        for run in list(self._runs.values()):
            self._end(run)
        self.switchboard.close()

    def _begin(self, account: Account[_Run], task: Task, token: str) -> None:
        store = self._store
        try:
            if (lease := store.leases.claim(task, token, self.id)) is None:
                return
            job = _JOBS[task.kind](self._workshop, Holding(store.database, store.leases, lease))
        except RedisError as error:
            self._lose_redis(error)
            return
        self._runs[job] = run = _Run(job, account, time.monotonic())
        account.jobs += 1
        self._attempt(run, partial(self._count_and_begin, job))

    def _count_and_begin(self, job: Job) -> None:
        task = job.holding.task
        failed, last_error = (0, None) if task.kind == "ping" else job.holding.begin()
        if failed >= MAX_ATTEMPTS:
            name = {"solve": "Solving the rules", "wake": "Waking a bot"}.get(
                task.kind, f"Match {task.number}"
            )
            reason = f"{name} failed {failed} times in a row: {last_error or 'its worker died'}."
            running.fail(self._store, task.subject_id, reason)
            log("tournament_failed", logging.WARNING, tournament_id=task.subject_id, reason=reason)
            raise Stale
        job.begin()

    def _serve(self, account: Account[_Run]) -> None:
        began = time.monotonic()
        while account.calls and time.monotonic() - began < _ANSWERING_SECONDS:
            run, call = account.calls.popleft()
            if call in call.about.calls:
                self._attempt(run, partial(run.job.receive if run.sound else _discard, call))
        self.switchboard.send()
        if account.computing:
            run = account.computing.popleft()
            run.computing = False
            if run.sound and run.job in self._runs and run.job.has_work:
                self._attempt(run, run.job.work)
        account.spent += time.monotonic() - began
        self._beginnings.note_served(account, began)
        if not (account.calls or account.computing):
            self._ready.discard(account)

    def _attempt(self, run: _Run, action: Callable[[], None]) -> None:
        """Have a job do something, and see to whatever follows from that."""
        job = run.job
        try:
            action()
            if run.sound and not run.ending and job.over:
                self._wind_down(run)
                return
        except Exception as error:
            self._note_trouble(run, error)
        self._follow_up(run)

    def _follow_up(self, run: _Run) -> None:
        if run.sound and run.job.has_work:
            if not run.computing:
                run.computing = True
                run.account.computing.append(run)
                self._ready.add(run.account)
        elif run.ending and not run.job.awaits_calls:
            self._end(run)

    def _note_trouble(self, run: _Run, error: Exception) -> None:
        task = run.job.holding.task
        if isinstance(error, RedisError):
            self._lose_redis(error)
        elif isinstance(error, Stale | Refusal):
            log(
                "task_interrupted",
                tournament_id=task.subject_id,
                task=task.number,
                cause=type(error).__name__,
            )
        else:
            log("task_failed", logging.ERROR, tournament_id=task.subject_id, task=task.number)
            # The reason is public, and an exception's message could quote anything.
            run.error = f"{type(error).__name__} in the worker; the arena's log has the traceback"
        _abandon(run)

    def _lose_redis(self, error: RedisError) -> None:
        """Every job is taken up again from what it last saved. Each would otherwise wait to find out."""
        log("redis_unavailable", logging.WARNING, cause=type(error).__name__)
        self._redis_lost_at = time.monotonic()
        self._arrivals.clear()
        self._beginnings.clear()
        for run in self._runs.values():
            _abandon(run)

    @property
    def _redis_lost(self) -> bool:
        return time.monotonic() - self._redis_lost_at < 2 * SAVE_SECONDS

    def _wind_down(self, run: _Run) -> None:
        if not run.ending:
            run.ending = True
            run.job.wind_down()
        self._follow_up(run)

    def _end(self, run: _Run) -> None:
        job = run.job
        if self._runs.pop(job, None) is None:
            return
        run.account.jobs -= 1
        run.account.ended += 1
        try:
            if run.sound:
                job.save()
        except Exception as error:
            self._note_trouble(run, error)
        job.close()
        try:
            if not self._redis_lost:
                job.holding.end(run.error)
        except RedisError as error:
            self._lose_redis(error)

    def _keep_leases(self) -> None:
        """Save a few jobs at a time, between which the calls go on. After a stall, save all of them first."""
        while (first := next(iter(self._runs.values()), None)) and (
            late := time.monotonic() - first.saved_at - self._saving.every
        ) >= 0:
            due = time.monotonic() - self._saving.every + _EARLY_SECONDS
            self._save([run for run in islice(self._runs.values(), _SAVED_TOGETHER) if run.saved_at <= due])
            if late < SAVE_SECONDS:
                break
        if self.reactor.now >= self._news_at:
            self._news_at = self.reactor.now + FORGET_EVERY
            self._read_news()

    def _save(self, runs: list[_Run]) -> None:
        leases, began = {run: run.job.holding.lease for run in runs}, time.monotonic()
        for run in runs:
            run.saved_at = began
            self._runs[run.job] = self._runs.pop(run.job)
        try:
            with self._store.leases.renewing_together() as refused:
                bot_ids = {bot_id for run in runs if run.sound for bot_id in run.job.bot_ids}
                self._workshop.bots_now.update(self._store.bots.many(list(bot_ids)))
                for run in runs:
                    self._renew(run)
        except RedisError as error:
            self._lose_redis(error)
        self._workshop.bots_now.clear()
        cost = (time.monotonic() - began) / len(runs)
        for run in runs:
            run.account.spent += cost
        self._saving.note(cost, len(self._runs))
        for run, lease in leases.items():
            if lease.token in refused:
                run.job.holding.lease = lease
                if run.sound:
                    self._note_trouble(run, Stale())
            self._attempt(run, _nothing)

    def _renew(self, run: _Run) -> None:
        try:
            if not run.sound:
                if not self._redis_lost:
                    run.job.holding.hold()
            elif run.ending or not run.job.over:  # Or else it is about to end, and is saved then.
                run.job.save()
        except Exception as error:
            self._note_trouble(run, error)

    def _read_news(self) -> None:
        for subject_id, account in list(self._accounts.items()):
            account.forget_a_little()
            if account.forgotten:
                del self._accounts[subject_id]
        if not self._runs or self._redis_lost:
            return
        try:
            making_way = self._store.leases.making_way()
        except RedisError as error:
            self._lose_redis(error)
            return
        for run in [run for run in self._runs.values() if run.job.holding.lease.token in making_way]:
            self._wind_down(run)


def _nothing() -> None:
    pass


def _abandon(run: _Run) -> None:
    run.sound, run.ending = False, True
    for asker in run.job.askers:
        asker.stopped = True


def _discard(call: Call) -> None:
    with suppress(OurTrouble):
        call.about.take_in(call)
