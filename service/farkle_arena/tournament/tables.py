"""Which entrants share a table, in a round robin of three or more to a game.

Entrants stand in a ring. A round is one table and all its turns about the ring, so everyone plays equally
often in it. Two entrants then meet once for each time that their distance occurs in a round's first table,
and an even schedule is a few tables that between them show every distance equally often.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from math import ceil, comb, remainder

import numpy as np

Table = tuple[int, ...]  # Entrants, in seed order.

MOST_PLAYED_IN_FULL = 200
# How far from a whole number a pair's mean meetings should be. Nearer, an even schedule may not exist.
_SLACK = 0.25
_SEARCH_STEPS = 3000
_RESTLESSNESS = 0.12  # How much worse a step of the search may readily be than the best one.


def table_count(size: int, seats: int) -> int:
    possible = comb(size, seats)
    return possible if possible <= MOST_PLAYED_IN_FULL else size * _round_count(size, seats)


def _round_count(size: int, seats: int) -> int:
    """Near the most tables that are played in full, but enough for every pair to meet."""
    affordable = min(MOST_PLAYED_IN_FULL, comb(size, seats) // 2) // size  # Half leaves the search a choice.
    meetings = seats * (seats - 1) / (size - 1)  # Of a pair in one round, on average.
    fewest = ceil((1 + _SLACK) / meetings)
    choices = [*range(affordable, max(fewest, affordable - 4), -1), max(fewest, affordable - 4)]
    choices.append(choices[0] + 1)
    return max(choices, key=lambda rounds: min(round(abs(remainder(rounds * meetings, 1)), 9), _SLACK))


@lru_cache(maxsize=8)
def table_rounds(size: int, seats: int) -> tuple[tuple[Table, ...], ...]:
    """The tables of each round. No table comes twice."""
    if comb(size, seats) <= MOST_PLAYED_IN_FULL:
        firsts = sorted({min(_from_each_seat(table, size)) for table in combinations(range(size), seats)})
    else:
        firsts = _Search(size, seats).run()
    return tuple(tuple(dict.fromkeys(_turned(first, by, size) for by in range(size))) for first in firsts)


def _turned(table: Iterable[int], by: int, size: int) -> Table:
    return tuple(sorted([(entrant + by) % size for entrant in table]))


def _from_each_seat(table: Table, size: int) -> set[Table]:
    """The table's turns that hold entrant 0. The least names its round; a symmetric table has fewer."""
    return {_turned(table, -entrant, size) for entrant in table}


class _Search:
    """Seeks each round's first table by changing one entrant at a time, mostly for the most even choice."""

    def __init__(self, size: int, seats: int) -> None:
        self._size, self._seats = size, seats
        self._chance = np.random.default_rng(0)
        self._ring = np.arange(size)
        self._meetings = np.zeros(size, dtype=int)  # By distance, both ways round.
        self._tables: list[Table] = []

    def run(self) -> list[Table]:
        while len(self._tables) < _round_count(self._size, self._seats):
            drawn = tuple(self._chance.permutation(self._size)[: self._seats].tolist())
            if table := self._if_new(drawn):
                self._tables.append(table)
                for count in range(1, self._seats):
                    self._count(table[count], table[:count], 1)
        best, least = list(self._tables), self._unevenness()
        for _ in range(_SEARCH_STEPS):
            if least[0] <= 1:
                break
            self._change_one()
            if (unevenness := self._unevenness()) < least:
                best, least = list(self._tables), unevenness
        return sorted(best)

    def _unevenness(self) -> tuple[int, int]:
        meetings = self._meetings[1:]
        return int(meetings.max() - meetings.min()), int(meetings @ meetings)

    def _if_new(self, table: Table) -> Table | None:
        """The first table of its round, unless that round is short or is already played."""
        turns = _from_each_seat(table, self._size)
        return min(turns) if len(turns) == self._seats and min(turns) not in self._tables else None

    def _count(self, entrant: int, others: Table, change: int) -> None:
        for other in others:
            self._meetings[entrant - other] += change
            self._meetings[other - entrant] += change

    def _change_one(self) -> None:
        size, table = self._size, self._tables.pop(0)
        leaving = table[self._chance.integers(self._seats)]
        staying = tuple(entrant for entrant in table if entrant != leaving)
        self._count(leaving, staying, -1)
        # What each newcomer adds to the sum of squared meetings. Midway between two, it repeats a distance.
        others = np.array(staying)
        midway = np.bincount((others[:, None] + others).ravel() % size, minlength=size)[2 * self._ring % size]
        added = self._meetings[others[:, None] - self._ring].sum(axis=0) + midway / 2
        for entrant in np.argsort(added - _RESTLESSNESS * self._chance.gumbel(size=size)).tolist():
            if entrant not in staying and (changed := self._if_new((*staying, entrant))):
                self._tables.append(changed)
                self._count(entrant, staying, 1)
                return
