"""Luck and mistakes in a game that a client holds."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from farkle_arena.engine import State, legal_moves, seats_in
from farkle_arena.game.replays import rounded_figures
from farkle_arena.game.retracing import Traced, retrace
from farkle_arena.wire import BadValue, MoveJson, dump_move
from farkle_arena.wire.field_types import Faces


class ReviewedStep(TypedDict):
    event: Annotated[int, "The index of its first event."]
    player: int
    action: Annotated[MoveJson | None, "Null when `player` left, or lost the turn without a throw."]
    dice: Annotated[Faces, "The action's throw."]
    win_probabilities: Annotated[list[float], "After the step."]
    luck: Annotated[float, "What the throw did to the player's win probability."]
    cost: Annotated[float, "The win probability that the player gave away."]
    best: Annotated[MoveJson | None, "The better move, if there was one."]


class Review(TypedDict):
    exact: Annotated[bool, "False when the probabilities are estimates."]
    start_win_probabilities: Annotated[list[float], "By seat, as is every list of figures here."]
    luck: Annotated[list[float], "What all the throws, the others' too, did to the win probability."]
    errors: Annotated[list[float], "The win probability given away."]
    decisions: Annotated[list[int], "The unforced ones."]
    best_moves: Annotated[list[int], "The decisions that gave nothing away."]
    steps: list[ReviewedStep]


class Reviewed(NamedTuple):
    review: Review
    game: list[Traced]  # Step for step with the review's.


def review_game(state: State, events: Sequence[Any]) -> Reviewed:
    """Grade what followed `state`, one move at least, whether or not the game has ended."""
    # Imported here so that importing the actions loads no compiler.
    from farkle_arena.solver.coach import available_coach
    from farkle_arena.solver.grading import grade

    if state.phase != "start":
        raise BadValue("state", f"must be in phase start, as a new game is, not {state.phase}")
    game = list(retrace(state, events))
    coach = available_coach(state.rules, len(seats_in(state.players)))
    graded = grade(coach, [traced.step for traced in game])
    steps: list[ReviewedStep] = []
    best_moves = [0] * len(state.players)
    for (step, made, first), marks, chances in zip(game, graded.steps, graded.chances, strict=True):
        player, cost = made[0]["player"], round(marks.cost, 6)
        best_moves[player] += bool(step.move and not cost and len(legal_moves(step.state)) > 1)
        steps.append(
            {
                "event": first,
                "player": player,
                "action": dump_move(step.move) if step.move else None,
                "dice": step.dice,
                "win_probabilities": rounded_figures(chances),
                "luck": round(marks.luck, 6),
                "cost": cost,
                "best": dump_move(marks.best) if marks.best and cost else None,
            }
        )
    review: Review = {
        "exact": coach.is_solved(state),
        "start_win_probabilities": rounded_figures(graded.starts),
        "luck": rounded_figures(graded.lucks),
        "errors": rounded_figures(graded.errors),
        "decisions": list(graded.decisions),
        "best_moves": best_moves,
        "steps": steps,
    }
    return Reviewed(review, game)
