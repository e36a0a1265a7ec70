"""Decides which tasks start now and which must make way. A pure function of what the scheduler saw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from farkle_arena.store.leases import SOLVE, Capacity, Lease, Task

TURN_SECONDS = 2.0  # A task runs at least this long before it is asked to make way.

Slots = dict[str, int]


class Wish(NamedTuple):
    """A task that is open, and the remote bots that it calls. One that calls none needs a core instead."""

    task: Task
    bots: tuple[str, ...]


class Plan(NamedTuple):
    grants: list[tuple[Task, Slots]]
    yields: list[Lease]


def plan(
    wishes: Mapping[str, Sequence[Wish]],
    leases: Sequence[Lease],
    max_concurrency: Mapping[str, int],
    capacity: Capacity,
    now: float,
) -> Plan:
    """`wishes` is by tournament, from the one that has waited longest, each in schedule order."""
    return _Planner(wishes, leases, max_concurrency, capacity, now).plan()


class _Planner:
    def __init__(
        self,
        wishes: Mapping[str, Sequence[Wish]],
        leases: Sequence[Lease],
        max_concurrency: Mapping[str, int],
        capacity: Capacity,
        now: float,
    ) -> None:
        taken = {lease.task for lease in leases}
        self.waiting = {
            tournament: [wish for wish in listed if wish.task not in taken]
            for tournament, listed in wishes.items()
        }
        self.running = Counter(lease.task.tournament_id for lease in leases)
        self.workers = capacity.workers - len(leases)
        # More house matches than cores would finish no sooner, and would slow the calls to remote bots.
        self.cores = capacity.cores - sum(not lease.slots for lease in leases if lease.task.number != SOLVE)
        self.solvers = capacity.cores - sum(lease.task.number == SOLVE for lease in leases)
        self.free = Counter(max_concurrency)
        for lease in leases:
            self.free.subtract(lease.slots)
        # With workers to spare, a bot plays two matches at half its concurrency each. One then keeps
        # it busy while the other is down to its last games, or is waiting for a slow opponent.
        matches = Counter(bot for listed in wishes.values() for wish in listed for bot in wish.bots)
        halve = capacity.workers >= len(matches)
        self.share = {
            bot: -(-most // 2) if halve and matches[bot] > 1 else most
            for bot, most in max_concurrency.items()
        }
        # Solving cannot be taken up again half way, so it is never interrupted.
        self.movable = sorted(
            (
                lease
                for lease in leases
                if now - lease.granted_at >= TURN_SECONDS and lease.task.number != SOLVE
            ),
            key=lambda lease: lease.granted_at,
        )
        self.result = Plan([], [])

    def plan(self) -> Plan:
        # Each tournament first gets one task going, even at the cost of another's.
        for tournament, waiting in self.waiting.items():
            if waiting and not self.running[tournament] and not self._start_next(iter(waiting)):
                self._clear_the_way(waiting[0])
                waiting.clear()
        # The rest go to whichever has fewest.
        started = {task for task, _ in self.result.grants}
        queues = {
            tournament: iter([wish for wish in waiting if wish.task not in started])
            for tournament, waiting in self.waiting.items()
        }
        while queues:
            tournament = min(queues, key=self.running.__getitem__)
            if not self._start_next(queues[tournament]):
                del queues[tournament]
                self._even_out(tournament)
        return self.result

    def _can_start(self, wish: Wish) -> bool:
        if wish.bots:
            return all(self.free[bot] > 0 for bot in wish.bots)
        return (self.solvers if wish.task.number == SOLVE else self.cores) > 0

    def _start_next(self, wishes: Iterator[Wish]) -> bool:
        wish = next(filter(self._can_start, wishes), None) if self.workers > 0 else None
        if wish is None:
            return False
        slots = {bot: min(self.free[bot], self.share[bot]) for bot in wish.bots}
        self.result.grants.append((wish.task, slots))
        self.running[wish.task.tournament_id] += 1
        self.free.subtract(slots)
        self._take_worker(wish)
        return True

    def _take_worker(self, wish: Wish) -> None:
        self.workers -= 1
        if wish.task.number == SOLVE:
            self.solvers -= 1
        elif not wish.bots:
            self.cores -= 1

    def _ask(self, candidates: Sequence[Lease]) -> bool:
        """Ask the longest-running task of the best-served tournament to make way."""
        if not candidates:
            return False
        lease = max(candidates, key=lambda lease: self.running[lease.task.tournament_id])
        self.movable.remove(lease)
        self.result.yields.append(lease)
        return True

    def _clear_the_way(self, wish: Wish) -> None:
        """Ask for what the task lacks, and keep what it has from going to others meanwhile."""
        if wish.task.number == SOLVE and self.solvers <= 0:
            return
        asked = False
        for bot in wish.bots:
            if self.free[bot] <= 0:
                asked |= self._ask([lease for lease in self.movable if bot in lease.slots])
            self.free[bot] = 0
        if not wish.bots and not self._can_start(wish):
            asked = self._ask([lease for lease in self.movable if not lease.slots])
        if self.workers <= 0 and not asked:
            self._ask(self.movable)
        self._take_worker(wish)

    def _even_out(self, tournament: str) -> None:
        """Where workers alone are short, take one from a tournament that has at least two more."""
        started = {task for task, _ in self.result.grants}
        ready = any(self._can_start(wish) for wish in self.waiting[tournament] if wish.task not in started)
        if ready and self.workers <= 0:
            enough = self.running[tournament] + 2
            self._ask([lease for lease in self.movable if self.running[lease.task.tournament_id] >= enough])
