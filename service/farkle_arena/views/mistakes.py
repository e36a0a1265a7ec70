"""Entrants' costliest decisions, each with the better move."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from farkle_arena.solver.grading import grade
from farkle_arena.store import Store
from farkle_arena.store.coaches import coach_for_showing
from farkle_arena.store.mistakes import Decision, Ranked
from farkle_arena.store.records import Tournament
from farkle_arena.wire import MoveJson, StateJson, dump_move, dump_state

from .games import stored_game
from .sharing import shared
from .versions import version_in_match

_DECISION_BYTES = 1000


class CostlyDecision(TypedDict):
    """The fields that a mistake and a leak's example share."""

    bot_id: str
    version: Annotated[str | None, "Null if the bot's version changed during that match."]
    match_id: str
    game: int
    step: Annotated[int, "Its index in the replay."]
    cost: Annotated[float, "The win probability given away."]
    exact: bool
    best: MoveJson
    state: StateJson


class MistakeView(CostlyDecision):
    played: MoveJson


def worst_mistakes(store: Store, tournament: Tournament, entrants: Iterable[int], count: int) -> list[Ranked]:
    """Up to `count` of these entrants' kept mistakes, costliest first."""
    worst: list[Ranked] = []
    for entrant in entrants:
        least = worst[-1].cost if len(worst) == count else 0.0
        worst = sorted(worst + store.mistakes.costing(tournament, entrant, least), reverse=True)[:count]
    return worst


def mistake_view(store: Store, tournament: Tournament, mistake: Ranked) -> MistakeView:
    decision = mistake.decision(tournament.rules) or shared(
        tournament.id,
        ("decision", mistake.match, mistake.game, mistake.step),
        lambda: _found_again(store, tournament, mistake),
        size=lambda _: _DECISION_BYTES,
    )
    return {
        "bot_id": tournament.entrants[mistake.entrant].id,
        "version": version_in_match(store, tournament, mistake.match, mistake.entrant),
        "match_id": tournament.match_id(mistake.match),
        "game": mistake.game,
        "step": mistake.step,
        "cost": round(mistake.cost, 6),
        "exact": decision.exact,
        "played": dump_move(decision.played),
        "best": dump_move(decision.best),
        "state": dump_state(decision.state),
    }


def _found_again(store: Store, tournament: Tournament, mistake: Ranked) -> Decision:
    """The decision of a mistake that was stored without one. Only its own turn is graded."""
    steps = stored_game(store, tournament, mistake.match, mistake.game).steps
    first = next(index for index in range(mistake.step, -1, -1) if steps[index].state.phase == "start")
    coach, step = coach_for_showing(store, tournament), steps[mistake.step]
    best = grade(coach, steps[first : mistake.step + 1]).steps[-1].best
    assert step.move is not None
    return Decision(step.state, step.move, best or step.move, coach.exact)
