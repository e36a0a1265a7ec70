"""The best chance of banking at least so many points in one turn, as the end of a game asks."""

import numpy as np

from farkle_arena.engine import first_bank, must_bank

from .lanes import Floats
from .slices import Sliced
from .throws import Throws
from .turn import NO_BANK, solve_turn

NEGLIGIBLE = 1e-8  # Below the precision with which tables are stored.
_MOST_ITERATIONS = 500


def reach_chances(throws: Throws) -> Floats:
    """The chances by (rows needed, dice in hand), up to where they stop falling or the rows run out.

    An instant win counts as success.
    Column 0 is a fresh turn off the board, for a player who is free to throw on past the opening.
    """
    rows, least = min(256, throws.max_rows), by_instant_win(throws)[1:]
    while True:
        banks = np.full(rows, NO_BANK)
        banks[-1] = 1.0
        chances = solve_turn(throws, banks, instant_win=1.0)[::-1]
        if (chances[-1] - least).max() < NEGLIGIBLE or rows == throws.max_rows:
            break
        rows = min(2 * rows, throws.max_rows)
    chances = chances[: np.count_nonzero((chances - least).max(axis=1) >= NEGLIGIBLE) + 1]
    return _with_off_board(throws, chances)


def _with_off_board(throws: Throws, chances: Floats) -> Floats:
    needed = np.arange(len(chances)).clip(throws.rows(first_bank(throws.rules)), None)
    return np.column_stack([chances[needed.clip(None, len(chances) - 1), -1], chances])


def chance_of_reaching(throws: Throws, reach: Floats, points: int) -> float:
    """The best chance that a fresh turn banks at least `points`."""
    return reach.item(min(throws.rows(points), len(reach) - 1), -1)


def by_instant_win(throws: Throws) -> Floats:
    """The row of `reach_chances` for points that are out of reach."""
    if not throws.rules.has_instant_wins:
        return np.zeros(throws.rules.dice + 1)
    row: Floats = _with_off_board(throws, solve_turn(throws, np.full(1, NO_BANK), instant_win=1.0))[0]
    return row


def is_complete(throws: Throws, reach: Floats) -> bool:
    """Whether the rows reached as far as a turn can be expected to go."""
    return bool((reach[-1] - by_instant_win(throws)).max() < NEGLIGIBLE)


def chance_afresh(throws: Throws, on_board: bool, needed: int, rewards: Floats) -> float:
    """The value of a fresh turn that must bank `needed` rows. `rewards` are by the rows beyond those."""
    least = throws.rows(throws.rules.min_bank if on_board else first_bank(throws.rules))
    beyond = np.arange(max(needed + len(rewards), least + 1)) - needed
    banks = np.where(beyond < 0, 0.0, rewards[beyond.clip(0, len(rewards) - 1)])
    banks[:least] = NO_BANK
    forced = must_bank(throws.rules, on_board)
    return float(solve_turn(throws, banks, must_bank=forced, instant_win=1.0)[0, -1])


def last_licks_chances(throws: Throws, reach: Floats, exact: bool) -> Sliced[Floats]:
    """`reach` for last licks between two: the chance to top the closer, and then to win as the closer.

    Only the lead matters, so this is a fixed point over leads. One pass serves every lead that is too
    large for the limits on a bank to matter. Each other one is a turn of its own, if it is to be `exact`.
    """
    rules, rows = throws.rules, len(reach)
    # A bank of k rows more than were needed leads by k + 1, and the rival then needs k + 2.
    reply = np.arange(2, rows // 2 + 4).clip(None, rows - 1)
    small = range(min(throws.rows(rules.min_bank), rows) if exact else 0)
    chances = reach[:, 1:] / 2
    for _ in range(_MOST_ITERATIONS):
        before, rewards = chances[:, -1], 1 - chances[reply, -1]
        banks = np.concatenate([np.full(rows - 1, NO_BANK), rewards])
        chances = solve_turn(throws, banks, instant_win=1.0)[rows - 1 :: -1].copy()
        yield
        for needed in small:
            chances[needed, -1] = chance_afresh(throws, True, needed, rewards)
            yield
        if np.abs(chances[:, -1] - before).max() < (NEGLIGIBLE if exact else 1e-4):
            break
    chances = _with_off_board(throws, chances)
    limited = rows if must_bank(rules, False) else min(throws.rows(first_bank(rules)), rows)
    for needed in range(limited if exact else 0):
        chances[needed, 0] = chance_afresh(throws, False, needed, rewards)
        yield
    return chances
