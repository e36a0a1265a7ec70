"""A tournament's finished games and their steps, played again from the stored choices."""

from typing import NamedTuple

from farkle_arena.engine import Move, State, legal_moves
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.grading import grade
from farkle_arena.store import Store

from .coaches import coach_for_showing
from .mistakes import StepPointer
from .records import Tournament


class ReplayedStep(NamedTuple):
    """The step that a pointer leads to."""

    state: State
    played: Move | None  # None for a turn that was lost.
    best: Move
    exact: bool


def replayed_game(tournament: Tournament, match: int, number: int, choices: bytes) -> RefereedGame:
    dice = GameDice(tournament.seed, match, number)
    return RefereedGame(tournament.rules, dice, choices, tournament.players_per_game)


def stored_game(store: Store, tournament: Tournament, match: int, number: int) -> RefereedGame:
    return replayed_game(tournament, match, number, store.results.game(tournament, match, number))


def step_of_decision(store: Store, tournament: Tournament, match: int, number: int, decision: int) -> int:
    """The index of the step in which a decision was made. Forced moves are steps too."""
    choices = store.results.game(tournament, match, number)[:decision]
    return len(replayed_game(tournament, match, number, choices).steps)


def replayed_step(store: Store, tournament: Tournament, pointer: StepPointer, exact: bool) -> ReplayedStep:
    """`exact` is whether the pointer's better move was found exactly."""
    # Every choice makes at least one step, so the later choices need not be played.
    choices = store.results.game(tournament, pointer.match, pointer.game)[: pointer.step + 1]
    steps = replayed_game(tournament, pointer.match, pointer.game, choices).steps[: pointer.step + 1]
    state, played = steps[-1].state, steps[-1].move
    if pointer.best is not None:
        return ReplayedStep(state, played, legal_moves(state)[pointer.best], exact)
    # Format 1 did not store the better move, so the solver grades the step's turn again.
    turn_start = max(index for index, step in enumerate(steps) if step.state.phase == "start")
    coach = coach_for_showing(store, tournament)
    best = grade(coach, steps[turn_start:]).steps[-1].best
    return ReplayedStep(state, played, best or legal_moves(state)[0], coach.exact)
