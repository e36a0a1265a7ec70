"""Splits a game into luck and mistakes.

The luck of a throw is the position's value after it, less the exact mean of that value over all throws.
So luck averages zero whatever the values are, and better values only make it explain more. What the
mover gains the others lose, in shares that are fixed before the turn's first throw.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from farkle_arena.engine import Move, State, Step, legal_moves, new_game

from .coach import Coach
from .evaluator import Evaluator, Turn
from .lanes import LANES
from .slices import Sliced, finish

BySeat = tuple[float, ...]

FORFEIT = "forfeit"  # The `lost` of a step in which a player leaves, and the others play on.
_MOVES_A_SLICE = 128  # Valuing so many takes about half a millisecond.


class GradedStep(NamedTuple):
    win_probability: float  # Seat 0's, after the step.
    luck: float  # For the player who threw.
    cost: float  # For the mover.
    best: Move | None  # None where the move was forced.


class Grade(NamedTuple):
    """A seat's adjusted result is its result minus its entry in `lucks`."""

    starts: BySeat  # Each seat's chance before the first step.
    lucks: BySeat
    errors: BySeat  # The win probability that each seat gave away, faults included.
    decisions: tuple[int, ...]  # Unforced ones.
    steps: list[GradedStep]
    chances: list[BySeat]  # Each seat's chance after each step.


def _chances(chance: float, weights: BySeat) -> BySeat:
    """Each seat's chance, from the mover's chance and each seat's weight in it (see `Turn.weights`)."""
    return tuple([chance if weight > 0 else abs(weight) * (1 - chance) for weight in weights])


def grade(coach: Coach, steps: Sequence[Step], seats: int = 2) -> Grade:
    """The luck and the cost of every step of a game, and their totals. `seats` is for a game without any."""
    return finish(grading(coach, steps, seats))


def grading(coach: Coach, steps: Sequence[Step], seats: int = 2) -> Sliced[Grade]:
    """`grade`, in slices: each solves LANES turns, or values _MOVES_A_SLICE moves."""
    evaluator = yield from coach.making_evaluator()
    last = steps[-1].after if steps else new_game(coach.rules, ("",) * seats)
    seats = len(last.players)
    # The position that a game was cut short in needs a value too.
    unplayed = [] if last.phase == "over" else [Step(last, None, (), last)]
    graded: list[GradedStep] = []
    positions: list[BySeat] = []  # The chances before the first step, and then after each step.
    luck, cost, best = 0.0, 0.0, None
    lucks, errors, decisions = [0.0] * seats, [0.0] * seats, [0] * seats
    for batch in _batches_of_turns(chain(steps, unplayed)):
        if positions:
            yield
        solved, moves_valued = _solved(evaluator, batch), _MOVES_A_SLICE
        for turn, its_steps in zip(solved, batch, strict=True):
            weights = turn.weights()
            for step in its_steps:
                if moves_valued >= _MOVES_A_SLICE:
                    yield
                    moves_valued = 0
                state, move = step.state, step.move
                moves, seat = legal_moves(state), state.current
                moves_valued += len(moves)
                if state.phase == "cross":
                    values = [evaluator.after_cross(state, option) for option in moves]
                    lost = values[-1]  # A fault is a pass.
                else:
                    values, lost = list(map(turn.value, moves)), turn.farkle
                most = max(values)
                chances = _chances(0.0 if most < 0 else 1.0 if most > 1 else most, weights)
                if positions:  # This position is where the step before led.
                    graded.append(GradedStep(chances[0], luck, cost, best))
                positions.append(chances)
                if len(graded) == len(steps):
                    break
                luck, cost, best = 0.0, 0.0, None
                if move is None and step.lost == FORFEIT:
                    continue
                played = lost if move is None else values[moves.index(move)]
                if move and step.dice:
                    luck = turn.after_throw(move, step) - played
                    for other, weight in enumerate(weights):
                        lucks[other] += weight * luck
                if played < most:
                    cost = most - played
                    errors[seat] += cost
                if len(moves) > 1:
                    decisions[seat] += 1
                    best = move if move and not cost else moves[values.index(most)]
    if last.phase == "over":
        graded.append(GradedStep(float(last.winner == 0), luck, cost, best))
        positions.append(tuple([float(seat == last.winner) for seat in range(seats)]))
    return Grade(positions[0], tuple(lucks), tuple(errors), tuple(decisions), graded, positions[1:])


def _batches_of_turns(steps: Iterable[Step]) -> Iterator[list[list[Step]]]:
    """The steps of each turn, LANES turns at a time. Once a player has left, a turn is valued anew."""
    batch: list[list[Step]] = []
    anew = True
    for step in steps:
        if anew or step.state.phase == "start":
            if len(batch) == LANES:
                yield batch
                batch = []
            batch.append([])
        batch[-1].append(step)
        anew = step.lost == FORFEIT
    yield batch


def _solved(evaluator: Evaluator, turns: list[list[Step]]) -> list[Turn]:
    """The turns, solved side by side and afresh, so that no cache has a say in a grade."""
    largest_keep = (evaluator.throws.largest_keep_rows + 1) * evaluator.throws.unit
    most_points = max([_in_hand(step.state) for turn in turns for step in turn]) + largest_keep
    return evaluator.turns([turn[0].state for turn in turns], 0, most_points)


def _in_hand(state: State) -> int:
    return state.offer.points if state.offer else state.turn_points
