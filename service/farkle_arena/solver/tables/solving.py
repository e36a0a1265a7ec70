"""Solves the two-player game.

A bank raises the sum of the scores, so positions are solved in falling order of it. A farkle only swaps the
players, so W[a, b] and W[b, a] are a fixed point, found by secant steps for LANES / 2 pairs at a time.
With equal turns, one of each pair has the earlier player moving, and the other the later.

The dump truck and overtaking can lower the sum, so some banks lead to positions that are not solved yet.
Under those rules the sweep over all positions is repeated until no value changes.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from farkle_arena.engine import Rules, first_bank, least_bank, must_bank
from farkle_arena.solver.evaluator import Evaluator, making_evaluator
from farkle_arena.solver.lanes import LANES, Floats
from farkle_arena.solver.payoffs import MOVER, RIVAL
from farkle_arena.solver.players import overtake_loss, pending_for_crosses
from farkle_arena.solver.reach import chance_afresh, chance_of_reaching, is_complete, reach_chances
from farkle_arena.solver.slices import Sliced, finish, reporting
from farkle_arena.solver.throws import Throws, hardest_bank, shared_throws, throws_for
from farkle_arena.solver.turn import solve_turns

from .table import Table, as_stored, layers

Indices = NDArray[np.int64]

MAX_SCORES = 1000  # A table of 8 MB.
MAX_WORK = 6e10  # Positions times rows times nodes: about a minute on one core.
_NODES_A_BANK = 20  # Valuing a bank takes about as long as this many nodes.
RAREST_BANK = 1e-3  # Where turns almost never score, rounding errors hide the fixed point.
_TOLERANCE = 1e-9
_MAX_PASSES = 100
_MAX_SWEEPS = 40
_REPEATED_WORK = 6  # Later sweeps start near the answer, so all of them cost about this many first sweeps.
_SWEEP_TOLERANCE = 1e-8


class TooLarge(ValueError):
    """Rules that cannot be solved within the limits."""


def why_too_large(rules: Rules) -> str | None:
    """Why these rules cannot be solved, judged by their size alone; None if they can."""
    throws = throws_for(rules, True)
    scores = throws.rows(rules.target)
    if not throws.unrounded or scores > MAX_SCORES:
        return "the target and opening are too many steps of the points' greatest common divisor"
    reach = reach_chances(throws)
    needed, option = hardest_bank(rules)
    if chance_of_reaching(throws, reach, needed) < RAREST_BANK:
        return f"a bank of {needed:,} points, which {option} can require, takes more than a thousand turns"
    rows = scores + throws.rows(first_bank(rules))
    if rules.ending != "first_to_target":
        if not is_complete(throws, reach):
            return "a turn can score too much for the final round to be bounded"
        rows = max(rows, len(reach) // 2 + scores // 3)
    nodes = len(throws.tree.parent) + _NODES_A_BANK * (1 + rules.dice * rules.piggyback)
    sweeps = _REPEATED_WORK if _needs_repeated_sweeps(throws) else 1
    if (work := sweeps * layers(rules) * scores**2 * rows * nodes) > MAX_WORK:
        return f"they need {work:.1e} steps, and the limit is {MAX_WORK:.0e}"
    return None


def why_estimated(rules: Rules) -> str | None:
    """What these rules have that a table leaves out; None if its chances are exact."""
    if rules.piggyback or rules.crosses or rules.farkle_streak or rules.full_farkle_penalty:
        return "offers or penalties"
    if rules.knock_back:
        return "knock-backs, which depend on earlier banks"
    if rules.overtake_penalty and (rules.floor is None or rules.ending == "last_licks"):
        return "overtaking with no floor or in last licks"
    unit = throws_for(rules, True).unit
    if rules.overtake_penalty % unit or (rules.barrel or 0) % unit:
        return f"a barrel or an overtake penalty that is not a multiple of {unit}"
    if rules.finish == "exact" and rules.has_instant_wins and rules.ending != "first_to_target":
        return "instant wins in the turns after an exact finish"
    return None


def _needs_repeated_sweeps(throws: Throws) -> bool:
    """A barrel between two of the table's scores is interpolated from both, and the lower is solved later."""
    rules = throws.rules
    return bool(rules.dump_truck or rules.overtake_penalty or (rules.barrel or 0) % throws.unit)


def solve(rules: Rules, progress: Callable[[float], None] | None = None) -> Table:
    """The rules' table. `progress` is given the share done after each slice, and may raise to abort."""
    return finish(solving(rules), progress)


def solving(rules: Rules) -> Generator[float, None, Table]:
    """`solve`, in slices. It yields the share done.

    Offers and crosses are estimated as in play, for players who have no crosses yet. Nobody is knocked back.
    """
    throws = yield from reporting(0.0, shared_throws(rules, True).making())
    if reason := why_too_large(rules):
        raise TooLarge(f"These rules are too large to solve: {reason}.")
    yield 0.0
    size = throws.rows(rules.target) + 1
    shape = (layers(rules) * size, size)
    reach = yield from reporting(0.0, _making_reach(throws))
    table = Table(rules, float(throws.unit), np.full(shape, 0.5), reach, why_estimated(rules) is None)
    evaluator = yield from reporting(0.0, making_solved_evaluator(table))
    slopes, repeated, settled = np.full(shape, 0.3), _needs_repeated_sweeps(throws), False
    for sweep in range(_MAX_SWEEPS):
        before = table.wins.copy()
        for share in _sweeping(evaluator, slopes, again=sweep > 0):
            yield 1 - 0.75 ** (sweep + share) if repeated else share  # The number of sweeps is not known.
        if settled := not repeated or bool(np.abs(table.wins - before).max() < _SWEEP_TOLERANCE):
            break
    yield 1.0
    return replace(table, wins=as_stored(table.wins), exact=table.exact and settled)


def _sweeping(evaluator: Evaluator, slopes: Floats, again: bool) -> Iterator[float]:
    """Solves every position once, and yields the share done."""
    done = 0
    for movers, others in _batches(slopes.shape[1], layers(evaluator.rules) == 2):
        yield from reporting(done / slopes.size, _solving_pairs(evaluator, slopes, movers, others, again))
        done += len({*zip(movers.tolist(), others.tolist(), strict=True)})


def making_solved_evaluator(table: Table) -> Sliced[Evaluator]:
    """The game that a table solves: its rules without the penalties for farkles."""
    throws = yield from shared_throws(table.rules, True).making()
    throws = replace(throws, rules=replace(table.rules, farkle_streak=None, full_farkle_penalty=0))
    return (yield from making_evaluator(throws, table, solving=True))


def _making_reach(throws: Throws) -> Sliced[Floats]:
    """The table's `reach`, exact also for a player who must bank on opening."""
    reach = reach_chances(throws)
    yield
    if must_bank(throws.rules, False) and throws.rules.ending in ("final_round", "equal_turns"):
        for needed in range(len(reach)):
            reach[needed, 0] = chance_afresh(throws, False, needed, np.ones(1))
            yield
    return as_stored(np.ascontiguousarray(reach))


def _batches(size: int, equal_turns: bool) -> Iterator[tuple[Indices, Indices]]:
    """Rows and columns of LANES positions with one sum of scores. Reversing the lanes swaps the players."""
    for total in range(2 * size - 2, -1, -1):
        last = min(total, size - 1) if equal_turns else total // 2
        for start in range(max(0, total - size + 1), last + 1, LANES // 2):
            lower = np.arange(start, start + LANES // 2).clip(None, last)
            movers = np.concatenate([lower, total - lower[::-1]])
            yield movers + size * equal_turns * (np.arange(LANES) >= LANES // 2), total - movers


def start_of_turn(evaluator: Evaluator, movers: Indices, others: Indices) -> Callable[[Floats], Floats]:
    """For LANES positions, by table index: the mover's chance, as a function of what a farkle is worth."""
    rules, throws = evaluator.rules, evaluator.throws
    later, movers = np.divmod(movers, evaluator.table.wins.shape[1])
    mover, rival = np.zeros(LANES, MOVER), np.zeros((LANES, 1), RIVAL)
    scores, rival_scores = (np.maximum(indices - 1, 0) * throws.unit for indices in (movers, others))
    mover["score"], mover["on_board"], mover["goal"], mover["rivals"] = scores, movers > 0, rules.target, 1
    mover["replies"] = 0 if rules.ending == "first_to_target" else 1 - later
    mover["least_bank"] = list(map(partial(least_bank, rules), (movers > 0).tolist(), scores.tolist()))
    rival["score"][:, 0], rival["on_board"][:, 0] = rival_scores, others > 0
    if rules.overtake_penalty:
        losses = map(partial(overtake_loss, rules), scores.tolist(), rival_scores.tolist())
        rival["overtake_loss"][:, 0] = list(losses)
    if rules.crosses:
        # A cross must cost less than the bank that gave it, or it would lead to an unsolved position.
        most = max(0, rules.crosses.turn_points - throws.unit)
        leading = np.maximum(scores, rival_scores).tolist()
        rival["crossed_score"] = rival["score"]
        rival["crossed_pending"][:, 0] = [
            min(pending_for_crosses(rules, evaluator.stats, 1, score), most) for score in leading
        ]
    forced = (movers == 0) * float(must_bank(rules, False))
    to_goal = max(rules.target - int(scores.min()), int(mover["least_bank"].max()))
    behind = int((rival_scores - scores).max()) if rules.ending != "first_to_target" else None
    banks, _ = evaluator.payoffs(mover, rival, evaluator.rows_needed(to_goal, behind, 1))
    landings, fresh = evaluator.landings(mover), throws.hands.thrown + rules.dice

    def chance_given(farkles: Floats) -> Floats:
        table = solve_turns(throws, banks, np.array([farkles, farkles]), forced, 1, landings)
        return np.array(table[0, fresh])

    return chance_given


def _solving_pairs(
    evaluator: Evaluator, slopes: Floats, movers: Indices, others: Indices, again: bool
) -> Sliced[None]:
    """Fills in LANES positions of the table, a pass to a slice.

    `slopes` remembers how a position's chance rises with its farkle's, as a first guess for the next.
    If the positions are solved `again`, the first guess is their last result instead.
    """
    wins, chance_given = evaluator.table.wins, start_of_turn(evaluator, movers, others)
    if again:
        guess, slope = wins[movers, others], slopes[movers, others]
    else:
        size = wins.shape[1]
        ahead, across = movers + (movers % size < size - 1), others + (others < size - 1)
        guess = (wins[ahead, others] + wins[movers, across] - wins[ahead, across]).clip(0, 1)
        slope = slopes[ahead, across]
    farkles = 1 - guess[::-1]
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
