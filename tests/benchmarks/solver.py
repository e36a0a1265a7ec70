"""The solver against a plain compiled loop, and its peak memory.

    python -m tests.benchmarks.solver [TARGET]

The plain loop takes minutes over the whole of `farkle`, so the target is 3000 unless one is given.
"""

import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
from numba import njit

from farkle_arena.engine import DEFAULT_RULES, score
from farkle_arena.solver.coach import warm_up
from farkle_arena.solver.reach import reach_chances
from farkle_arena.solver.tables.shipped import solve
from farkle_arena.solver.throws import throws_for

_SOLVE_AND_WEIGH = """
import resource, sys
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.solver.tables.shipped import solve
solve(DEFAULT_RULES)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def _groups(rules, unit):
    """Flat arrays: each number of dice has a run of groups, and each group a run of (rows, dice left)."""
    first_group, first_keep, chances, keeps = [0, 0], [0], [], []
    for count in range(1, rules.dice + 1):
        groups = Counter()
        for dice, _, orders in rules.cubes.throws(count):
            choices = {(keep.points // unit, keep.dice_left) for keep in score(rules, dice).keeps}
            groups[frozenset(choices)] += orders
        for group, orders in groups.items():
            keeps += group
            first_keep.append(len(keeps))
            chances.append(orders / 6**count)
        first_group.append(len(chances))
    return np.array(first_group), np.array(first_keep), np.array(chances), np.array(keeps)


@njit
def _plain_turn(groups, banks, farkle):
    first_group, first_keep, chances, keeps = groups
    top, all_dice = len(banks) - 1, len(first_group) - 2
    values = np.full((top + 1, all_dice + 1), banks[top])
    roll = 0.0
    for row in range(top - 1, -1, -1):
        for dice in range(1, all_dice + 1):
            roll = 0.0
            for group in range(first_group[dice], first_group[dice + 1]):
                best = farkle if first_keep[group] == first_keep[group + 1] else 0.0
                for keep in range(first_keep[group], first_keep[group + 1]):
                    best = max(best, values[min(row + keeps[keep, 0], top), keeps[keep, 1]])
                roll += chances[group] * best
            values[row, dice] = max(roll, banks[row])
    return roll


@njit
def _plain_banks(wins, reach, opening, mover, other):
    """The turn is capped where the solver caps it."""
    target, score, rival = len(wins) - 1, max(mover - 1, 0), max(other - 1, 0)
    banks = np.zeros(max(target - score, opening, (len(reach) + 1 + rival - score) // 2) + 1)
    for row in range(1 if mover else opening, len(banks)):
        if score + row < target:
            banks[row] = 1 - wins[other, 1 + score + row]
        else:
            banks[row] = 1 - reach[min(score + row - rival + 1, len(reach) - 1), -1 if other else 0]
    return banks


@njit
def _plain_solve(groups, reach, target, opening):
    """One pair of scores at a time, by secant steps, with every throw of every row valued."""
    wins = np.full((target + 1, target + 1), 0.5)
    for total in range(2 * target, -1, -1):
        for mover in range(max(0, total - target), total // 2 + 1):
            other = total - mover
            mine = _plain_banks(wins, reach, opening, mover, other)
            theirs = _plain_banks(wins, reach, opening, other, mover)
            guess, last_guess, last_gap = wins[min(mover + 1, target), min(other + 1, target)], -1.0, 0.0
            while True:
                wins[other, mover] = _plain_turn(groups, theirs, 1 - guess)
                wins[mover, other] = _plain_turn(groups, mine, 1 - wins[other, mover])
                gap = wins[mover, other] - guess
                if abs(gap) < 1e-9:
                    break
                step = gap if last_guess < 0 else gap * (guess - last_guess) / (last_gap - gap)
                last_guess, last_gap, guess = guess, gap, guess + step
    return wins


def plain_solve(rules):
    """For rules that end with a final round and force nothing, as `farkle` does."""
    throws = throws_for(rules, True)
    reach = np.ascontiguousarray(reach_chances(throws))
    return _plain_solve(_groups(rules, throws.unit), reach, *map(throws.rows, (rules.target, rules.opening)))


def _timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def measure(target=3000):
    # A child's peak starts from its parent's size, so this comes before the parent grows.
    child = subprocess.run([sys.executable, "-c", _SOLVE_AND_WEIGH], capture_output=True, check=True)
    megabytes, rules = float(child.stdout), replace(DEFAULT_RULES, target=target)
    warm_up()
    plain_solve(replace(rules, target=100))
    table, seconds = _timed(solve, rules)
    wins, plain_seconds = _timed(plain_solve, rules)
    difference = np.abs(table.wins - wins).max()
    return [
        {
            "work": f"Solve farkle to {target}",
            "measured": f"{seconds:.2f} s, values within {difference:.0e}",
            "baseline": f"{plain_seconds:.2f} s, plain compiled loop",
            "ratio": plain_seconds / seconds,
            "target": "at least 8×, values within 1e-7",
            "met": bool(plain_seconds >= 8 * seconds and difference < 1e-7),
        },
        {
            "work": "Peak memory of a process that solves farkle to 10000",
            "measured": f"{megabytes:.0f} MB",
            "baseline": "500 MB",
            "ratio": megabytes / 500,
            "target": "under 500 MB",
            "met": megabytes < 500,
        },
    ]


if __name__ == "__main__":
    for row in measure(*map(int, sys.argv[1:])):
        print(*row.values(), sep=" | ")
