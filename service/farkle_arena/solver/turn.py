"""Solves one turn, given what a farkle and each bank are worth.

    roll(t, n)  = P(farkle | n) * farkle + sum over throws of P(throw) * max over keeps of value(t + p, left)
    value(t, n) = max(roll(t, n), bank(t, n) where a bank is legal)

n is the hand. Turn points t only grow, so one pass from the top row down is enough. The top row stands for
all higher ones, and is repeated until it settles.
"""

import numpy as np
from numpy.typing import NDArray

from .hands import FREE
from .lanes import Floats, all_at_least, compiled, if_above, load, plus, store, times
from .throws import Throws

NO_BANK = -np.inf  # What an illegal bank is worth.
_SETTLED = 1e-13
_MAX_REPEATS = 1000


def solve_turns(
    throws: Throws,
    banks: Floats,
    farkles: Floats,
    must_bank: Floats,
    wanted: int | None = None,
    landings: Floats | None = None,
    instant_win: float = 1.0,
) -> Floats:
    """The tables, as (row, column, lane), of one turn or of LANES turns.

    `banks` is (row, dice left - 1, lane), with a single column if the dice left make no difference.
    `farkles` is (0 or, for a farkle with all the dice, 1; lane). The flags `must_bank` have one entry a lane,
    and so have the `landings` of an exact finish (see `landing_row`). A supernova is worth 0.

    Where values are chances, `wanted` says how many rows will be asked for the value of a throw; above
    them, throws that cannot beat a bank are skipped.
    """
    rows, columns, lanes = banks.shape
    forced_throws = "must_roll" in (throws.rules.hot_dice, throws.rules.after_set)
    if wanted is None or landings is not None or forced_throws:
        wanted = rows
    shape, width = (-1,) if lanes == 1 else (-1, lanes), throws.hands.thrown - FREE
    table, best = _aligned(rows * 2 * width * lanes), _aligned(len(throws.tree.parent) * lanes)
    _sweep(
        *throws.tree,
        throws.rules.dice,
        width,
        banks.reshape(shape),
        columns,
        farkles.reshape(shape),
        instant_win,
        must_bank.reshape(shape),
        (must_bank[:0] if landings is None else landings).reshape(shape),
        wanted,
        table.reshape(shape),
        best.reshape(shape),
    )
    return table.reshape(rows, 2 * width, lanes)


def solve_hands(
    throws: Throws,
    banks: Floats,
    farkle: float = 0.0,
    must_bank: bool = False,
    landing: float | None = None,
    instant_win: float = 0.0,
) -> Floats:
    """The value of throwing, as (row, hand - 1), in one turn."""
    one_lane, forced = banks.reshape(len(banks), -1, 1), np.array([float(must_bank)])
    landings = None if landing is None else np.array([float(landing)])
    table = solve_turns(throws, one_lane, np.full((2, 1), farkle), forced, None, landings, instant_win)
    start = throws.hands.thrown + 1
    return table[:, start : start + len(throws.hands.all), 0]


def solve_turn(
    throws: Throws, banks: Floats, farkle: float = 0.0, must_bank: bool = False, instant_win: float = 0.0
) -> Floats:
    """The same for the plain hands, as (row, dice - 1). So the last column is a fresh throw."""
    return solve_hands(throws, banks, farkle, must_bank, None, instant_win)[:, : throws.rules.dice]


def _aligned(size: int) -> Floats:
    """An empty array that starts on a cache line: vectors that straddle two are slow to load and store."""
    spare = np.empty(size + 8)
    start = _misalignment(spare)
    return spare[start : start + size]


@compiled
def _misalignment(array: Floats) -> int:
    return -np.int64(array.ctypes.data) % 64 // 8  # type: ignore[return-value]


@compiled
def _sweep(
    first: NDArray[np.int64],
    parent: NDArray[np.int32],
    gain: NDArray[np.int32],
    column: NDArray[np.int32],
    chance: Floats,
    farkle_chance: Floats,
    win_chance: Floats,
    all_dice: int,
    width: int,
    banks: Floats,
    columns: int,
    farkles: Floats,
    instant_win: float,
    must_bank: Floats,
    landings: Floats,
    wanted: int,
    table: Floats,
    best: Floats,
) -> None:
    top, hands, stride, thrown = len(banks) // columns - 1, len(farkle_chance) - 1, 2 * width, FREE + width
    forced, exact_finish = load(must_bank, 0), len(landings) > 0
    zero = times(forced, 0.0)
    no_bank = plus(zero, NO_BANK)
    forced_above = if_above(forced, zero, no_bank, plus(zero, np.inf))
    store(best, 0, no_bank)
    for hand in range(1, hands + 1):
        bank, farkle = load(banks, top * columns + min(hand, columns) - 1), load(farkles, 0)
        store(table, top * stride + FREE + hand, if_above(bank, farkle, bank, farkle))
        store(table, top * stride + thrown + hand, farkle)
    row, repeats = top, 0
    while row >= 0:
        settled = True
        for hand in range(1, hands + 1):
            bank = load(banks, row * columns + min(hand, columns) - 1)
            farkle = load(farkles, 1 if hand == all_dice else 0)
            roll = times(farkle, farkle_chance[hand])
            if row >= wanted and all_at_least(bank, plus(roll, 1.0 - farkle_chance[hand])):
                store(table, row * stride + FREE + hand, bank)
                continue
            roll = plus(roll, instant_win * win_chance[hand])
            # Unsigned indices spare numba's test for negative ones.
            for node in range(np.uint64(first[hand]), np.uint64(first[hand + 1])):
                kept = load(table, min(row + gain[node], top) * stride + column[node])
                others = load(best, parent[node])
                kept = if_above(kept, others, kept, others)
                store(best, node, kept)
                if exact_finish:  # A throw whose keeps all pass the target is a farkle.
                    kept = if_above(kept, no_bank, kept, farkle)
                roll = plus(roll, times(kept, chance[node]))
            free = if_above(bank, forced_above, bank, if_above(bank, roll, bank, roll))
            if exact_finish:  # A keep that lands on the target is banked, and none may pass it.
                here, landing = plus(zero, float(row)), load(landings, 0)
                final = if_above(here, landing, no_bank, bank)
                free, roll = if_above(landing, here, free, final), if_above(landing, here, roll, final)
            if row == top:
                before = load(table, row * stride + thrown + hand)
                settled &= all_at_least(plus(roll, _SETTLED), before)
                settled &= all_at_least(plus(before, _SETTLED), roll)
            store(table, row * stride + thrown + hand, roll)
            store(table, row * stride + FREE + hand, free)
        repeats += 1
        if settled or repeats >= _MAX_REPEATS:
            row -= 1
