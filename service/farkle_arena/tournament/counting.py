"""Counts a finished game: the one place where a duel and a tournament's match add up their results."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from farkle_arena.engine import Move, State, legal_moves
from farkle_arena.game.game import FAULT_KINDS, FaultKind, RefereedGame, leaver
from farkle_arena.game.seating import seating
from farkle_arena.rating.leaks import SMALLEST_MISTAKE, Slip, forfeit_slip, slip_of

from .match import Match

if TYPE_CHECKING:  # Grading loads the compiler.
    from farkle_arena.solver.grading import Grade


class GameMistake(NamedTuple):
    """A decision or a forfeit that gave away some chance of winning."""

    side: int  # Of the match.
    step: int  # An index into the game's steps.
    cost: float  # Win probability given away.
    state: State
    played: Move | None  # None for a forfeit, and for a turn lost to a fault or the limit on throws.
    best: Move
    slip: Slip


class GameFault(NamedTuple):
    """A decision for which a bot gave no legal move."""

    side: int
    step: int
    kind: FaultKind


class CountedGame(NamedTuple):
    """What a game held besides its result, in the order of play and with its forfeits last."""

    number: int  # In its match, from 0.
    mistakes: list[GameMistake]
    faults: list[GameFault]

    def mistakes_of(self, side: int) -> list[GameMistake]:
        return [mistake for mistake in self.mistakes if mistake.side == side]


def count_game(match: Match, game: RefereedGame, grade: "Grade") -> CountedGame:
    """Add the match's next game to its tallies. The caller grades it, and so may do that in slices."""
    counted = CountedGame(match.games, [], [])
    sides = seating(match.games, game.seats)
    best_moves = [0] * game.seats
    for index, (step, marks) in enumerate(zip(game.steps, grade.steps, strict=True)):
        if step.lost in FAULT_KINDS:
            counted.faults.append(GameFault(sides[step.state.current], index, step.lost))
        if marks.best and step.move and marks.cost <= SMALLEST_MISTAKE:
            best_moves[step.state.current] += 1
        if marks.cost > SMALLEST_MISTAKE:
            state, cost = step.state, marks.cost
            best = marks.best or legal_moves(state)[0]
            slip = slip_of(state, step.move, best, cost, step.lost in FAULT_KINDS)
            counted.mistakes.append(
                GameMistake(sides[state.current], index, cost, state, step.move, best, slip)
            )
    counted.mistakes.extend(_forfeits(game, grade, sides))
    match.add(game, grade.lucks, grade.errors, grade.decisions, best_moves)
    return counted


def _forfeits(game: RefereedGame, grade: "Grade", sides: Sequence[int]) -> Iterator[GameMistake]:
    """Each forfeit is placed at the last step before it. There is one, since the first throw is forced."""
    for seat in game.forfeited:
        # Leaving is a step of its own only at a table where the others play on.
        leaving = (index for index, step in enumerate(game.steps) if leaver(step) == seat)
        index = next(leaving, len(game.steps)) - 1
        if (chance := grade.chances[index][seat]) > SMALLEST_MISTAKE:
            state = game.steps[index].state
            best = grade.steps[index].best or legal_moves(state)[0]
            yield GameMistake(
                sides[seat], index, chance, state, None, best, forfeit_slip(state, best, chance)
            )
