"""Solves the two-player game with offers and crosses.

A penalty lowers a score, so positions have no order. But along a chain of offers the turn points only grow.
So given the chances with no offer, one sweep from the most points down, over all positions at once, values
every throw. Its last row is a better set of such chances, and its other rows are the offers.

All is in single precision and in a fixed order, so that every machine comes to the same bits.
"""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from farkle_arena.solver.hands import FREE
from farkle_arena.solver.lanes import Floats, compiled
from farkle_arena.solver.slices import finish
from farkle_arena.solver.tables.table import Table
from farkle_arena.solver.throws import Throws, Tree

from .solution import CERTAIN, Chances, Indices, Layout, Offers, layout_for, offer_index

_SETTLED = 1e-6  # A sweep rounds by about a third of this.
_REMEMBERED = 12
_MOST_SWEEPS = 500


def solving_wins(throws: Throws, estimate: Table) -> Generator[float, None, Chances]:
    """A solution's `wins`, by sweeps from an estimate until nothing moves. It yields the share done."""
    sweep, done = _Sweep(throws), 0.0
    wins = np.tile(estimate.wins, (sweep.layout.counts,) * 2).astype(np.float32)
    results: deque[Chances] = deque(maxlen=_REMEMBERED)
    moves: deque[Chances] = deque(maxlen=_REMEMBERED)
    for _ in range(_MOST_SWEEPS):
        results.append(finish(sweep.sweeping(wins, np.empty((0, 0), np.uint16))))
        moves.append((results[-1] - wins).ravel())
        if (moved := float(np.abs(moves[-1]).max())) < _SETTLED:
            return results[-1]
        wins = _mixed(results, moves)
        yield (done := max(done, log(moved) / log(_SETTLED)))
    raise ArithmeticError(f"The chances still move by {moved:.0e} after {_MOST_SWEEPS} sweeps.")


def _mixed(results: Sequence[Chances], moves: Sequence[Chances]) -> Chances:
    """Anderson's acceleration: the mix of the last sweeps' results in which their moves best cancel."""
    stacked = np.array(moves, np.float64)
    products = stacked @ stacked.T
    weights = np.linalg.solve(products + np.diag(products.diagonal()) * 1e-8, np.ones(len(moves)))
    mix: Floats = np.tensordot(weights / weights.sum(), np.array(results), 1)
    return mix.clip(0, 1).astype(np.float32)


def deriving_offers(throws: Throws, wins: Chances) -> Generator[float, None, memoryview]:
    """A solution's `offers`, from its `wins`. It yields the share done."""
    sweep = _Sweep(throws)
    offers = np.zeros(sweep.layout.offers_shape, np.uint16)
    yield from sweep.sweeping(wins, offers)
    return offers.data.cast("B")


class _Sweep:
    """The columns of a turn's table, each cell a square of all positions: (mover, other).

    A column keeps only as many rows as the largest keep that leads to it adds, in a ring buffer.
    """

    def __init__(self, throws: Throws) -> None:
        self.layout, self._tree, hands = layout_for(throws), throws.tree, np.arange(1, throws.rules.dice + 1)
        self._free, self._thrown = FREE + hands[:-1], throws.hands.thrown + hands
        self._depths = np.zeros(self._thrown[-1] + 1, np.int64)
        self._depths[self._free] = self._depths[self._thrown] = 1
        np.maximum.at(self._depths, self._tree.column, self._tree.gain + 1)
        self._bases = self._depths.cumsum() - self._depths
        self._cells = np.empty((self._depths.sum(), *(self.layout.size,) * 2), np.float32)
        self._nodes, self._levels = np.array([*_depth_first(self._tree, 0, 0)][1:]).T.copy()

    def sweeping(self, wins: Chances, offers: Offers) -> Generator[float, None, Chances]:
        """The next `wins`. It fills `offers` unless they are empty, and yields the share done."""
        layout, tree, cells = self.layout, self._tree, self._cells
        nodes, others_wins = self._nodes, np.ascontiguousarray(wins.T)
        chances = tree.chance[nodes].astype(np.float32), tree.farkle.astype(np.float32)
        # Until a mover's points are too few to win, their cells stay as they are filled here.
        for column in self._free.tolist():
            self._ring(column)[:] = 1
            yield 0.0
        for column, sure in zip(self._thrown.tolist(), layout.sure, strict=True):
            self._ring(column)[:] = 1 - np.float32(1 - sure) * others_wins
            yield 0.0
        for points in range(layout.goal - 1, -1, -1):
            free, thrown = self._cell(self._free, points), self._cell(self._thrown, points)
            kept = self._cell(tree.column[nodes], points + tree.gain[nodes])
            _throw(layout, points, tree.first - 1, self._levels, *chances, others_wins, kept, thrown, cells)
            _bank(layout, points, others_wins, thrown, free, cells, offers)
            yield (1 - points / layout.goal) ** 2
        next_wins: Chances = cells[thrown[-1]].clip(0, 1)
        return next_wins

    def _ring(self, column: int) -> Chances:
        return self._cells[self._bases[column] : self._bases[column] + self._depths[column]]

    def _cell(self, columns: NDArray[np.integer], rows: NDArray[np.integer] | int) -> Indices:
        cells: Indices = self._bases[columns] + rows % self._depths[columns]
        return cells


def _depth_first(tree: Tree, node: int, level: int) -> Iterator[tuple[int, int]]:
    """Nodes and their levels. In this order one row a level is enough, which stays in the nearest cache."""
    yield node, level
    for child in np.flatnonzero(tree.parent[1:] == node).tolist():
        yield from _depth_first(tree, child + 1, level + 1)


@compiled
def _throw(
    layout: Layout,
    points: int,
    first: Indices,
    levels: Indices,
    chance: Chances,
    farkle_chance: Chances,
    others_wins: Chances,
    kept: Indices,
    thrown: Indices,
    cells: Chances,
) -> None:
    """Value the throws of one row. `kept` is the cell of each node's choice, and `thrown` each hand's."""
    size, one = len(others_wins), np.float32(1)
    best = np.zeros((levels.max() + 1, size), np.float32)
    for mover in range(size):
        if mover % (layout.goal + 1) - 1 + points >= layout.goal:
            continue
        for hand in range(1, len(thrown) + 1):
            roll, lost, weight = cells[thrown[hand - 1], mover], others_wins[mover], farkle_chance[hand]
            for other in range(size):
                roll[other] = weight * (one - lost[other])
            for node in range(first[hand], first[hand + 1]):
                choice, earlier, both = cells[kept[node], mover], best[levels[node] - 1], best[levels[node]]
                for other in range(size):
                    both[other] = choice[other] if choice[other] > earlier[other] else earlier[other]
                weight = chance[node]
                if weight > 0:
                    for other in range(size):
                        roll[other] += weight * both[other]


@compiled
def _bank(
    layout: Layout,
    points: int,
    others_wins: Chances,
    thrown: Indices,
    free: Indices,
    cells: Chances,
    offers: Offers,
) -> None:
    """Value the choice between a bank and a throw in one row, and file its offers."""
    goal, size, one = layout.goal, len(others_wins), np.float32(1)
    takes, rival_wins = np.empty((len(free), size), np.float32), np.empty(size, np.float32)
    for mover in range(size):
        crosses, rank = divmod(mover, goal + 1)
        score = max(rank - 1, 0)
        if score + points >= goal:
            continue
        banker = crosses * (goal + 1) + 1 + score + points
        afresh = others_wins[banker]
        for column in range(len(free)):
            rolls, taken, choose = cells[thrown[column]], takes[column], cells[free[column], mover]
            roll = rolls[mover]
            for other in range(size):
                taken[other] = rolls[other, banker]
            for other in range(0, size, goal + 1):  # Off the board, there is no offer.
                taken[other] = 0
            for other in range(size):
                rival_wins[other] = taken[other] if taken[other] > afresh[other] else afresh[other]
            if points >= layout.cross_rows:
                for other in range(size):
                    choose[other] = rival_wins[np.uint64(layout.crossed[other])]
                for other in range(size):
                    rival_wins[other] = (
                        choose[other] if choose[other] < rival_wins[other] else rival_wins[other]
                    )
            may_bank = points >= (layout.least_rows if rank else layout.opening_rows)
            must_bank = may_bank and rank == 0
            for other in range(size):
                bank = one - rival_wins[other]
                choose[other] = bank if must_bank or (may_bank and bank > roll[other]) else roll[other]
        if rank and len(offers):
            for taker_crosses in range(layout.counts):
                for taker_score in range(goal - points):
                    filed = offer_index(layout, score, crosses, taker_score, taker_crosses) + points
                    taker = taker_crosses * (goal + 1) + 1 + taker_score
                    for column in range(len(free)):
                        offers[filed, column] = min(takes[column, taker] * CERTAIN + 0.5, CERTAIN)
