"""What an arena is doing now, for the metrics and the admin's page."""

from collections import Counter
from typing import NamedTuple

from farkle_arena.store import Store
from farkle_arena.store.work.workers import WorkerOffer


class Workload(NamedTuple):
    """Both counts of matches are by tournament id, and solving a tournament's rules counts as a match."""

    playing: Counter[str]  # It includes the ladders' matches.
    waiting: Counter[str]  # For a worker or a bot. It has an entry for each running tournament.
    workers: list[WorkerOffer]
    has_scheduler: bool

    @property
    def calling_workers(self) -> int:
        return sum(not worker.computes for worker in self.workers)


def workload(store: Store) -> Workload:
    now = store.database.now()
    playing = Counter(
        lease.task.subject_id
        for lease in store.leases.all()[1]
        if lease.task.kind in ("match", "solve") and lease.expires_at > now
    )
    waiting = Counter(
        {
            work.tournament_id: max(work.open_tasks - playing[work.tournament_id], 0)
            for work in store.backlog.running()
        }
    )
    return Workload(playing, waiting, store.workers.announced(now), store.health.has_scheduler())
