"""Decides which tasks start now and which must stop. A pure function of what the scheduler saw.

Work is shared by one rule. The next task to start belongs to the tournament that has the fewest running.
If the workers are full, a tournament with two more matches than another stops its newest, and tournaments
with one match each take turns of a second.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from farkle_arena.store.work.leases import Lease
from farkle_arena.store.work.tasks import PING, SOLVE, Task
from farkle_arena.store.work.workers import WorkerOffer

from .placing import NOWHERE, Placement
from .task_index import TaskIndex

TURN_SECONDS = 1.0  # A tournament's only match runs at least this long before it is asked to stop.
MOST_WAKES = 512  # At once, shared by the tournaments.
FEWEST_WAKES = 8  # At once, for each one.
MOST_PINGS = 128  # At once.
_PINGS = "pings"  # They take their turn as one more tournament would.


class Start(NamedTuple):
    task: Task
    worker_id: str
    bot_ids: tuple[str, ...]  # The remote bots that it calls.


class Plan(NamedTuple):
    starts: list[Start]
    to_stop: list[Lease]
    held_back: bool  # More can start as soon as the workers have taken these up.


def plan(
    task_indexes: Mapping[str, TaskIndex],
    pings: Sequence[str],
    leases: Sequence[Lease],
    stopping: Collection[str],
    workers: Sequence[WorkerOffer],
    now: float,
) -> Plan:
    """`task_indexes` is by tournament, the longest waiting first. `stopping` has leases' tokens."""
    return _Planner(leases, stopping, workers, now).plan(task_indexes, pings)


class _Planner:
    """Each generator here yields after every task that it starts, so that the tournaments can take turns."""

    def __init__(
        self, leases: Sequence[Lease], stopping: Collection[str], workers: Sequence[WorkerOffer], now: float
    ) -> None:
        self._now, self._placement = now, Placement(workers, leases)
        self._starts: list[Start] = []
        self._make_way: list[Lease] = []
        self._taken = {lease.task for lease in leases}
        # A match that is stopping only waits for its last calls, so it no longer counts.
        self._staying = [lease for lease in leases if lease.token not in stopping]
        self._matches: Counter[str] = Counter()  # By tournament.
        self._others: Counter[str] = Counter()  # Tasks that are no matches, likewise.
        self._playing: defaultdict[str, Counter[str]] = defaultdict(Counter)  # By tournament, then by bot.
        for lease in self._staying:
            self._count(lease.task, lease.slots, 1)

    def plan(self, task_indexes: Mapping[str, TaskIndex], pings: Sequence[str]) -> Plan:
        most_wakes = max(MOST_WAKES // max(len(task_indexes), 1), FEWEST_WAKES)
        turns = {
            name: self._start_tasks(name, task_index, most_wakes) for name, task_index in task_indexes.items()
        }
        turns[_PINGS] = self._start_pings(pings)
        while turns:
            name = min(turns, key=lambda name: self._matches[name] + self._others[name])
            if next(turns[name], None) is None:
                del turns[name]
        return Plan(self._starts, self._make_way, self._placement.held_back)

    def _count(self, task: Task, bot_ids: Collection[str], change: int) -> None:
        if task.number >= 0:
            self._matches[task.subject_id] += change
            playing = self._playing[task.subject_id]
            for bot_id in bot_ids:
                playing[bot_id] += change
        else:
            self._others[_PINGS if task.kind == "ping" else task.subject_id] += change

    def _start(self, task: Task, worker_id: str, bot_ids: tuple[str, ...] = ()) -> Task:
        if task.kind == "match" and not self._has_room() and (lease := self._match_to_stop(task.subject_id)):
            self._ask(lease)
        self._starts.append(Start(task, worker_id, bot_ids))
        self._taken.add(task)
        self._count(task, bot_ids, 1)
        self._placement.add(task, worker_id, bot_ids)
        return task

    def _start_pings(self, bot_ids: Sequence[str]) -> Iterator[Task]:
        for bot_id in bot_ids:
            if self._others[_PINGS] >= MOST_PINGS:
                return
            yield from self._start_practice(Task(bot_id, PING), bot_id, urgent=not self._others[_PINGS])

    def _start_practice(self, task: Task, bot_id: str, urgent: bool) -> Iterator[Task]:
        if task not in self._taken and (worker_id := self._placement.caller([bot_id], urgent)):
            yield self._start(task, worker_id, (bot_id,))

    def _start_tasks(self, tournament_id: str, task_index: TaskIndex, most_wakes: int) -> Iterator[Task]:
        if SOLVE in task_index.tasks:  # Matches wait for it.
            task = Task(tournament_id, SOLVE)
            if task not in self._taken and (worker_id := self._placement.computer(task, urgent=True)):
                yield self._start(task, worker_id)
            return
        # Bots with patience left are woken first.
        for entrant in sorted(task_index.away, key=task_index.away.__getitem__):
            if entrant in task_index.rivals and (waking := self._others[tournament_id]) < most_wakes:
                task = Task.waking(tournament_id, entrant)
                yield from self._start_practice(task, task_index.remote[entrant].id, urgent=not waking)
        yield from self._start_remote_matches(tournament_id, task_index)
        yield from self._start_house_matches(tournament_id, task_index)

    def _start_house_matches(self, tournament_id: str, task_index: TaskIndex) -> Iterator[Task]:
        for number in task_index.house_matches:
            if (task := Task(tournament_id, number)) in self._taken:
                continue
            worker_id = self._placement.computer(task, urgent=not self._matches[tournament_id])
            if worker_id is None or not self._may_play_more(tournament_id):
                return
            yield self._start(task, worker_id)

    def _start_remote_matches(self, tournament_id: str, task_index: TaskIndex) -> Iterator[Task]:
        """Idle bots go first, and of those the ones with most left to play, so that all end together."""
        if not self._may_play_more(tournament_id) or self._awaits_wakes(tournament_id):
            return
        playing, remote = self._playing[tournament_id], task_index.remote
        ready = {
            entrant
            for entrant in task_index.rivals
            if playing.get(remote[entrant].id, 0) < task_index.at_once[entrant]
            and entrant not in task_index.away
        }
        in_order, willing = (
            sorted(ready, key=lambda entrant: -task_index.left[entrant]),
            ready | task_index.house,
        )
        for level in range(max((task_index.at_once[entrant] for entrant in ready), default=0)):
            for entrant in in_order:
                if entrant not in willing or playing[remote[entrant].id] != level:
                    continue
                if not (found := self._next_match(tournament_id, task_index, entrant, willing)):
                    willing.remove(entrant)
                    continue
                task, bot_ids = found
                worker_id = self._placement.caller(bot_ids, not self._matches[tournament_id])
                if worker_id is None or not self._may_play_more(tournament_id):
                    return
                yield self._start(task, worker_id, bot_ids)
                for side in task_index.tasks[task.number]:
                    if side in remote and playing[remote[side].id] >= task_index.at_once[side]:
                        willing.remove(side)
        if not self._matches[tournament_id]:
            self._bring_together(tournament_id, task_index, ready)

    def _awaits_wakes(self, tournament_id: str) -> bool:
        """Bots that started one by one would all join the first one's process, and leave the others idle."""
        return not self._matches[tournament_id] and any(
            lease.task.subject_id == tournament_id and self._now - lease.granted_at < TURN_SECONDS
            for lease in self._staying
        )

    def _next_match(
        self, tournament_id: str, task_index: TaskIndex, entrant: int, willing: set[int]
    ) -> tuple[Task, tuple[str, ...]] | None:
        """The entrant's match with the willing rival that needs one most, if its bots can share a process."""
        homes = self._placement.homes
        callers = self._placement.callers
        own_id = task_index.remote[entrant].id
        if own_id in homes and not (callers := callers & {homes[own_id]}):
            return None
        for number, rivals in self._playable(tournament_id, task_index, entrant, willing):
            theirs = {homes[bot_id] for bot_id in rivals if bot_id in homes}
            if len(theirs) < 2 and theirs <= callers:
                return Task(tournament_id, number), (own_id, *rivals)
        return None

    def _playable(
        self, tournament_id: str, task_index: TaskIndex, entrant: int, willing: set[int]
    ) -> Iterator[tuple[int, list[str]]]:
        """The entrant's matches with only the willing, the neediest first, each with its remote rivals."""
        filed, remote, playing = task_index.rivals[entrant], task_index.remote, self._playing[tournament_id]
        needs = [
            (
                playing.get(remote[rival].id, 0) if rival in remote else 0,
                -task_index.left.get(rival, 0),
                filed[rival],
            )
            for rival in filed.keys() & willing
        ]
        for *_, numbers in sorted(needs):
            for number in numbers:
                sides = task_index.tasks[number]
                if willing.issuperset(sides) and (tournament_id, number) not in self._taken:
                    yield (
                        number,
                        [remote[rival].id for rival in sides if rival != entrant and rival in remote],
                    )

    def _bring_together(self, tournament_id: str, task_index: TaskIndex, ready: set[int]) -> None:
        """A tournament is stuck, as others keep its bots in different processes. Free one bot's rivals."""
        willing = ready | task_index.house
        for entrant in sorted(ready):
            for _, rivals in self._playable(tournament_id, task_index, entrant, willing):
                if rivals:
                    for lease in [
                        lease for lease in self._staying if not lease.slots.keys().isdisjoint(rivals)
                    ]:
                        if self._now - lease.granted_at >= TURN_SECONDS:
                            self._ask(lease)
                    self._placement.homes |= dict.fromkeys(rivals, NOWHERE)
                    return

    def _has_room(self) -> bool:
        return self._matches.total() < self._placement.matches_at_once

    def _may_play_more(self, tournament_id: str) -> bool:
        return self._has_room() or self._match_to_stop(tournament_id) is not None

    def _match_to_stop(self, tournament_id: str) -> Lease | None:
        """The newest match of a tournament with two more; for one with none, any that has had its turn."""
        own = self._matches[tournament_id]
        fullest, most = max(self._matches.items(), key=lambda one: one[1], default=("", 0))
        if own and most < own + 2:
            return None
        matches = [lease for lease in self._staying if lease.task.number >= 0]
        if most >= own + 2:
            theirs = (lease for lease in matches if lease.task.subject_id == fullest)
            return max(theirs, key=lambda lease: lease.granted_at, default=None)
        had_a_turn = (lease for lease in matches if self._now - lease.granted_at >= TURN_SECONDS)
        return min(had_a_turn, key=lambda lease: lease.granted_at, default=None)

    def _ask(self, lease: Lease) -> None:
        self._staying.remove(lease)
        self._make_way.append(lease)
        self._count(lease.task, lease.slots, -1)
