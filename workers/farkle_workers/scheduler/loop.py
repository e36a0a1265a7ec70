"""A short loop that compares what should be running with what is. Any number may run."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from redis.exceptions import OutOfMemoryError, RedisError

from farkle_arena.actions import running
from farkle_arena.store import Store
from farkle_arena.store.core.database import Stale
from farkle_arena.store.core.errors import Refusal
from farkle_arena.store.work.backlog import OpenWork
from farkle_arena.store.work.leases import Grant, Lease
from farkle_arena.store.work.schedulers import SchedulerHeartbeat
from farkle_arena.store.work.tasks import Task
from farkle_arena.system.logs import log

from .housekeeping import Housekeeping
from .ladders import LadderSchedulers
from .planning import Start, plan
from .task_index import TaskIndex

IDLE_SECONDS = 0.5
_HELD_BACK_SECONDS = 0.05
_REST = 4  # After a tick it rests for so many times the CPU that it took, and the next one does more.


def run_scheduler(store: Store, stopping: Callable[[], bool], keep_days: int | None = None) -> None:
    log("scheduler_started")
    scheduler, complained = Scheduler(store), False
    housekeeping = Housekeeping(store, keep_days)
    while not stopping():
        try:
            began = time.process_time()
            housekeeping.tick(time.time())  # It frees memory, so it goes before what a full Redis refuses.
            held_back = scheduler.tick()
            time.sleep(min(_REST * (time.process_time() - began), IDLE_SECONDS))
            store.leases.wait_for_news(_HELD_BACK_SECONDS if held_back else IDLE_SECONDS)
            complained = False
        except RedisError as error:
            if not complained:
                log("redis_unavailable", logging.WARNING, cause=type(error).__name__)
            scheduler, complained = Scheduler(store), True  # Redis may come back with older data.
            time.sleep(IDLE_SECONDS)


def _lasts(lease: Lease, now: float, live_workers: set[str]) -> bool:
    """A job in the queue of a worker that has gone will never be claimed, so it need not be waited for."""
    return lease.expires_at > now and (lease.claimed or lease.worker_id in live_workers)


class Scheduler:
    """All that it remembers is a copy of what Redis has, so a new one takes over at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heartbeat = SchedulerHeartbeat(store.database)
        self._task_indexes: dict[str, TaskIndex] = {}
        self._ladders = LadderSchedulers(store)
        self._leased: set[Task] = set()  # At the last tick.
        self._without_loans: set[str] = set()  # Running tournaments that have no borrowed bot.

    def tick(self) -> bool:
        """Start what can start. Returns whether more can as soon as the workers have taken that up."""
        store = self._store
        now = store.database.now()
        self._heartbeat.write(now)
        for tournament_id in store.backlog.due(now):
            with suppress(Refusal):  # Someone else started, cancelled or deleted it.
                started = running.start_or_cancel(store, tournament_id)
                log("tournament_due", tournament_id=tournament_id, status=started.status)
        grant_count, leases = store.leases.all()
        workers = store.workers.alive(now)
        alive = {worker.id for worker in workers}
        leases = [lease for lease in leases if _lasts(lease, now, alive) or not self._expire(lease)]
        self._close_finished(leases)
        tournaments = self._task_indexes_of(store.backlog.running())
        self._task_indexes = tournaments | self._task_indexes_of(self._ladders.tick(now, leases))
        self._without_loans &= self._task_indexes.keys()
        starts, to_stop, held_back = plan(
            self._task_indexes,
            store.backlog.pings(),
            leases,
            store.leases.asked_to_stop(),
            workers,
            now,
        )
        if starts or to_stop:
            with suppress(Stale):
                store.leases.grant(grant_count, self._with_slots(starts), now, to_stop)
                self._leased.update(start.task for start in starts)
        with suppress(OutOfMemoryError):  # The deliveries wait in the outbox until there is room.
            store.outbox.queue_jobs(now)
        return held_back

    def _expire(self, lease: Lease) -> bool:
        if expired := self._store.leases.release(lease):
            log("lease_expired", logging.WARNING, tournament_id=lease.task.subject_id, task=lease.task.number)
        return expired

    def _close_finished(self, leases: Sequence[Lease]) -> None:
        """Only a task that has had a lease can have been finished."""
        leased = {lease.task for lease in leases}
        released = [task for task in self._leased - leased if task.kind in ("match", "solve")]
        for task in self._store.backlog.done(released):
            if task_index := self._task_indexes.get(task.subject_id):
                task_index.close(task.number)
        self._leased = leased

    def _task_indexes_of(self, open_work: Sequence[OpenWork]) -> dict[str, TaskIndex]:
        return {
            work.tournament_id: task_index for work in open_work if (task_index := self._task_index(work))
        }

    def _task_index(self, work: OpenWork) -> TaskIndex | None:
        store, tournament_id = self._store, work.tournament_id
        if tournament_id not in self._without_loans:
            with suppress(Refusal):
                if not running.end_lapsed_loans(store, tournament_id):
                    self._without_loans.add(tournament_id)
        if not work.open_tasks:
            with suppress(Refusal):
                self._next_round(tournament_id)
            return None
        task_index = self._task_indexes.get(tournament_id)
        if (
            task_index is None
            or task_index.revision != work.revision
            or len(task_index.tasks) < work.open_tasks
        ):
            if (tournament := store.results.find(tournament_id)) is None:
                return None
            tasks = store.backlog.open_tasks(tournament_id)
            task_index = TaskIndex(
                tournament.revision,
                tournament.entrants,
                tournament.games_per_match,
                tasks,
            )
        task_index.away = work.away
        if hopeless := task_index.hopeless():
            with suppress(Stale):
                store.backlog.give_up_on(tournament_id, hopeless, max(task_index.tasks))
                log(
                    "bots_given_up",
                    tournament_id=tournament_id,
                    bots=[task_index.remote[one].id for one in hopeless],
                )
        return task_index

    def _next_round(self, tournament_id: str) -> None:
        try:
            if running.pair_or_finish(self._store, tournament_id).ended:
                log("tournament_finished", tournament_id=tournament_id)
        except (Refusal, RedisError):
            raise
        except Exception as error:  # It would recur on every tick, and stop all the other tournaments.
            log("tournament_failed", logging.ERROR, tournament_id=tournament_id)
            running.stop(
                self._store,
                tournament_id,
                "failed",
                f"Pairing the next round failed: {type(error).__name__}.",
            )

    def _with_slots(self, starts: Sequence[Start]) -> list[Grant]:
        """A bot's present limit holds across tournaments. One that was deleted is not called."""
        bots = self._store.bots.many(list({bot_id for start in starts for bot_id in start.bot_ids}))
        return [
            Grant(
                task,
                worker_id,
                {bot_id: bots[bot_id].max_concurrency if bot_id in bots else 1 for bot_id in bot_ids},
            )
            for task, worker_id, bot_ids in starts
        ]
