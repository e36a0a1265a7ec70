"""Entrants' costliest decisions, each with the better move."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from farkle_arena.store import Store
from farkle_arena.store.tournaments.games import ReplayedStep, replayed_step
from farkle_arena.store.tournaments.mistakes import StepPointer, StoredMistake
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.wire import MoveJson, StateJson, dump_move, dump_state

from .sharing import shared
from .versions import version_in_match

_STEP_BYTES = 1000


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


def worst_mistakes(
    store: Store, tournament: Tournament, entrants: Iterable[int], count: int
) -> list[StoredMistake]:
    """Up to `count` of these entrants' kept mistakes, costliest first."""
    worst: list[StoredMistake] = []
    for entrant in entrants:
        least = worst[-1].cost if len(worst) == count else 0.0
        worst = sorted(worst + store.mistakes.costing(tournament, entrant, least), reverse=True)[:count]
    return worst


def mistake_view(store: Store, tournament: Tournament, mistake: StoredMistake) -> MistakeView:
    """Its game is replayed once for all readers, as a long read."""
    step = shared(
        tournament.id,
        ("step", mistake.pointer),
        lambda: replayed_step(store, tournament, mistake.pointer, mistake.exact),
        size=lambda _: _STEP_BYTES,
    )
    return replayed_mistake_view(store, tournament, mistake, step)


def replayed_mistake_view(
    store: Store, tournament: Tournament, mistake: StoredMistake, step: ReplayedStep
) -> MistakeView:
    assert step.played is not None
    decision = costly_decision(store, tournament, mistake.entrant, mistake.pointer, mistake.cost, step)
    return {**decision, "played": dump_move(step.played)}


def costly_decision(
    store: Store, tournament: Tournament, entrant: int, pointer: StepPointer, cost: float, step: ReplayedStep
) -> CostlyDecision:
    return {
        "bot_id": tournament.entrants[entrant].id,
        "version": version_in_match(store, tournament, pointer.match, entrant),
        "match_id": tournament.match_id(pointer.match),
        "game": pointer.game,
        "step": pointer.step,
        "cost": round(cost, 6),
        "exact": step.exact,
        "best": dump_move(step.best),
        "state": dump_state(step.state),
    }
