"""Solves the two-player game.

A bank raises the sum of the scores, so positions are solved in falling order of it. A farkle only swaps the
players, so W[a, b] and W[b, a] are a fixed point, found by secant steps for LANES / 2 pairs at a time.
With equal turns, one of each pair has the earlier player moving, and the other the later.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from farkle_arena.engine import Rules, must_bank
from farkle_arena.solver.chase import chance_afresh, chase_chances, is_complete
from farkle_arena.solver.endings import MOVER, RIVAL
from farkle_arena.solver.lanes import LANES, Floats
from farkle_arena.solver.outlook import Outlook, making_outlook
from farkle_arena.solver.slices import Sliced, finish, reporting
from farkle_arena.solver.throws import Throws, first_bank, shared_throws, throws_for
from farkle_arena.solver.turn import solve_turns

from .table import Table, as_stored, layers

Indices = NDArray[np.int64]

MAX_SCORES = 1000  # A table of 8 MB.
MAX_WORK = 6e10  # Positions times rows times nodes: about a minute on one core.
_NODES_A_BANK = 20  # Valuing a bank takes about as long as this many nodes.
RAREST_BANK = 1e-3  # Where turns almost never score, the fixed point drowns in rounding.
_TOLERANCE = 1e-9
_MAX_PASSES = 100


class TooLarge(ValueError):
    """Rules that cannot be solved within the limits."""


def obstacle(rules: Rules) -> str | None:
    """Why these rules cannot be solved, judged by their size alone; None if they can."""
    throws = throws_for(rules, True)
    scores = throws.rows(rules.target)
    if not throws.fine or scores > MAX_SCORES:
        return "the target and opening are too many steps of the points' greatest common divisor"
    chase = chase_chances(throws)
    if chase[0, 0] < RAREST_BANK:
        return "a first bank takes more than a thousand turns"
    rows = scores + throws.rows(first_bank(rules, False))
    if rules.ending != "first_to_target":
        if not is_complete(throws, chase):
            return "a turn can score too much for the final round to be bounded"
        rows = max(rows, len(chase) // 2 + scores // 3)
    nodes = len(throws.tree.parent) + _NODES_A_BANK * (1 + rules.dice * rules.piggyback)
    if (work := layers(rules) * scores**2 * rows * nodes) > MAX_WORK:
        return f"they need {work:.1e} steps, and the limit is {MAX_WORK:.0e}"
    return None


def why_estimated(rules: Rules) -> str | None:
    """What these rules have that a table leaves out; None if its chances are exact."""
    if rules.piggyback or rules.has_penalties:
        return "offers or penalties"
    if rules.finish == "exact" and rules.has_instant_wins and rules.ending != "first_to_target":
        return "instant wins in the turns after an exact finish"
    return None


def solve(rules: Rules, progress: Callable[[float], None] | None = None) -> Table:
    """The rules' table. `progress` is given the share done after each slice, and may raise to abort."""
    return finish(solving(rules), progress)


def solving(rules: Rules) -> Generator[float, None, Table]:
    """`solve`, in slices. It yields the share done.

    Offers and crosses are estimated as in play, for players who have no crosses yet.
    """
    throws = yield from reporting(0.0, shared_throws(rules, True).making())
    if reason := obstacle(rules):
        raise TooLarge(f"These rules are too large to solve: {reason}.")
    yield 0.0
    size = throws.rows(rules.target) + 1
    shape = (layers(rules) * size, size)
    chase = yield from reporting(0.0, _chasing(throws))
    table = Table(rules, float(throws.unit), np.full(shape, 0.5), chase, why_estimated(rules) is None)
    outlook = yield from reporting(0.0, making_solved_outlook(table))
    slopes, done = np.full(shape, 0.3), 0
    for movers, others in _batches(size, layers(rules) == 2):
        yield from reporting(done / slopes.size, _solving_pairs(outlook, slopes, movers, others))
        done += len({*zip(movers.tolist(), others.tolist(), strict=True)})
    yield done / slopes.size
    return replace(table, wins=as_stored(table.wins))


def making_solved_outlook(table: Table) -> Sliced[Outlook]:
    """The game that a table solves: its rules without the penalties for farkles."""
    throws = yield from shared_throws(table.rules, True).making()
    throws = replace(throws, rules=replace(table.rules, farkle_streak=None, full_farkle_penalty=0))
    return (yield from making_outlook(throws, table, solving=True))


def _chasing(throws: Throws) -> Sliced[Floats]:
    """The table's `chase`, exact also for a player who must bank on opening."""
    chase = chase_chances(throws)
    yield
    if must_bank(throws.rules, False) and throws.rules.ending in ("final_round", "equal_turns"):
        for needed in range(len(chase)):
            chase[needed, 0] = chance_afresh(throws, False, needed, np.ones(1))
            yield
    return as_stored(np.ascontiguousarray(chase))


def _batches(size: int, equal_turns: bool) -> Iterator[tuple[Indices, Indices]]:
    """Rows and columns of LANES positions with one sum of scores. Reversing the lanes swaps the players."""
    for total in range(2 * size - 2, -1, -1):
        last = min(total, size - 1) if equal_turns else total // 2
        for start in range(max(0, total - size + 1), last + 1, LANES // 2):
            lower = np.arange(start, start + LANES // 2).clip(None, last)
            movers = np.concatenate([lower, total - lower[::-1]])
            yield movers + size * equal_turns * (np.arange(LANES) >= LANES // 2), total - movers


def start_of_turn(outlook: Outlook, movers: Indices, others: Indices) -> Callable[[Floats], Floats]:
    """For LANES positions, by table index: the mover's chance, as a function of what a farkle is worth."""
    rules, throws = outlook.rules, outlook.throws
    later, movers = np.divmod(movers, outlook.table.wins.shape[1])
    mover, rival = np.zeros(LANES, MOVER), np.zeros((LANES, 1), RIVAL)
    scores, rival_scores = (np.maximum(indices - 1, 0) * throws.unit for indices in (movers, others))
    mover["score"], mover["on_board"], mover["goal"], mover["rivals"] = scores, movers > 0, rules.target, 1
    mover["replies"] = 0 if rules.ending == "first_to_target" else 1 - later
    mover["first_bank"] = np.where(movers > 0, first_bank(rules, True), first_bank(rules, False))
    rival["score"][:, 0], rival["on_board"][:, 0] = rival_scores, others > 0
    if rules.crosses:
        # A cross must cost less than the bank that gave it, or it would lead to an unsolved position.
        most = max(0, rules.crosses.turn_points - throws.unit)
        leading = np.maximum(scores, rival_scores).tolist()
        rival["crossed_score"] = rival["score"]
        rival["crossed_debt"][:, 0] = [min(outlook.cross_debt(1, score), most) for score in leading]
    forced = (movers == 0) * float(must_bank(rules, False))
    to_goal = max(rules.target - int(scores.min()), int(mover["first_bank"].max()))
    behind = int((rival_scores - scores).max()) if rules.ending != "first_to_target" else None
    banks, _ = outlook.endings(mover, rival, outlook.rows_needed(to_goal, behind, 1))
    landings, fresh = outlook.landings(mover), throws.hands.thrown + rules.dice

    def chance_given(farkles: Floats) -> Floats:
        table = solve_turns(throws, banks, np.array([farkles, farkles]), forced, 1, landings)
        return np.array(table[0, fresh])

    return chance_given


def _solving_pairs(outlook: Outlook, slopes: Floats, movers: Indices, others: Indices) -> Sliced[None]:
    """Fills in LANES positions of the table, a pass to a slice.

    `slopes` remembers how a position's chance rises with its farkle's, as a first guess for the next.
    """
    wins, chance_given = outlook.table.wins, start_of_turn(outlook, movers, others)
    size = wins.shape[1]
    ahead, across = movers + (movers % size < size - 1), others + (others < size - 1)
    guess = (wins[ahead, others] + wins[movers, across] - wins[ahead, across]).clip(0, 1)
    slope, farkles = slopes[ahead, across], 1 - guess[::-1]
    chances = chance_given(farkles)
    for _ in range(_MAX_PASSES):
        yield
        # Solve chance = chances + slope * step, with farkles + step = 1 - the other player's chance.
        gap = 1 - chances[::-1] - farkles
        step = (gap - slope[::-1] * gap[::-1]) / (1 - slope * slope[::-1])
        if np.abs(step).max() < _TOLERANCE:
            wins[movers, others], slopes[movers, others] = (chances + slope * step).clip(0, 1), slope
            return
        moved = (farkles + step).clip(0, 1)
        step, farkles, before, chances = moved - farkles, moved, chances, chance_given(moved)
        slope = np.divide(chances - before, step, out=slope, where=np.abs(step) > 1e-11).clip(0, 1 - 1e-6)
    raise ArithmeticError(f"The positions {movers.tolist()} against {others.tolist()} did not converge.")
