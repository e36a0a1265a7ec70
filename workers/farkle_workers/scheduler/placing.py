"""Which worker process gets a task.

All the tasks that call one bot are in one process, its home, so that they can share its `max_concurrency`
call by call. A bot that no task calls has no home, and may go anywhere.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from farkle_arena.store.work.leases import Lease
from farkle_arena.store.work.tasks import Task
from farkle_arena.store.work.workers import WorkerOffer

# Jobs in one process's queue. Starting a job takes about 4 ms of CPU, and a process that starts many at once
# has little time for the matches that it is already playing.
MOST_UNCLAIMED = 4
HOUSE_MATCHES_EACH = 2  # Of one tournament in one process: the second fills the gap as the first ends.
SOLVES_EACH = 2  # In one process. Each may take 160 MB.
NOWHERE = ""  # The home of a bot that may not be given a task for now.


class Placement:
    """The worker processes, and what each holds."""

    def __init__(self, workers: Sequence[WorkerOffer], leases: Iterable[Lease]) -> None:
        self.matches_at_once = sum({worker.pool_id: worker.pool_matches for worker in workers}.values())
        self.callers = {worker.id for worker in workers if not worker.computes}
        self._computers = _one_for_each_core(workers)
        self.homes: dict[str, str] = {}
        self.held_back = False  # Some task waits only for a queue to shorten.
        self._tasks: Counter[str] = Counter()
        self._bots: Counter[str] = Counter()  # Calls, and so work, go by these rather than by tasks.
        self._unclaimed: Counter[str] = Counter()
        self._solves: Counter[str] = Counter()
        self._shares: defaultdict[str, Counter[str]] = defaultdict(Counter)  # By subject, then by process.
        for lease in leases:
            self.add(lease.task, lease.worker_id, lease.slots, lease.claimed)

    def add(self, task: Task, worker_id: str, bot_ids: Iterable[str], claimed: bool = False) -> None:
        self._tasks[worker_id] += 1
        self._shares[task.subject_id][worker_id] += 1
        if not claimed:
            self._unclaimed[worker_id] += 1
        if task.kind == "solve":
            self._solves[worker_id] += 1
        for bot_id in bot_ids:
            self._bots[worker_id] += bot_id not in self.homes
            if self.homes.setdefault(bot_id, worker_id) != worker_id:
                self.homes[bot_id] = NOWHERE

    def caller(self, bot_ids: Iterable[str], urgent: bool) -> str | None:
        """The bots' home, or else the process with the fewest bots."""
        choices = self.callers
        for bot_id in bot_ids:
            if bot_id in self.homes:
                choices = choices & {self.homes[bot_id]}
        least_busy = min(choices, key=lambda one: (self._bots[one], self._tasks[one], one), default=None)
        return self._unless_behind(least_busy, urgent)

    def computer(self, task: Task, urgent: bool) -> str | None:
        load, most = self._shares[task.subject_id], HOUSE_MATCHES_EACH
        if task.kind == "solve":
            load, most = self._solves, SOLVES_EACH
        choices = [worker_id for worker_id in self._computers if load[worker_id] < most]
        return self._unless_behind(
            min(choices, key=lambda one: (load[one], self._tasks[one]), default=None), urgent
        )

    def _unless_behind(self, worker_id: str | None, urgent: bool) -> str | None:
        if worker_id and not urgent and self._unclaimed[worker_id] >= MOST_UNCLAIMED:
            self.held_back = True
            return None
        return worker_id


def _one_for_each_core(workers: Sequence[WorkerOffer]) -> list[str]:
    """The computing processes worth using. Pools on one machine share its cores."""
    used: Counter[str] = Counter()
    chosen = []
    for worker in workers:
        if worker.computes and used[worker.machine] < worker.cores:
            used[worker.machine] += 1
            chosen.append(worker.id)
    return chosen
