"""An entrant's leaks, each with an example from a stored game."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, NamedTuple, TypedDict

from farkle_arena.rating.findings import Finding, Leak, cost_per_game, findings, leak_items
from farkle_arena.rating.leaks import KIND_OF_FLAW, WHOLE_GAME, Leaks, Total
from farkle_arena.store import Store
from farkle_arena.store.tournaments.games import replayed_step
from farkle_arena.store.tournaments.mistakes import StepPointer
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.wire import MoveJson, dump_move

from .mistakes import CostlyDecision, costly_decision
from .sharing import cache_key, shared

_LEAK_BYTES = 4000


class _Example(NamedTuple):
    tournament: int  # An index among those that are added up.
    pointer: StepPointer
    cost: int
    is_fault: bool  # A forfeit is shown at the last step before it, which may be a rival's move.


class LeakExampleView(CostlyDecision):
    played: Annotated[
        MoveJson | None,
        "Null for a turn lost to a fault or the throw limit, and for a forfeit, which is shown at the last "
        "step before it.",
    ]


class LeaksView(TypedDict):
    bot_id: str
    games: Annotated[int, "Those counted. Games that a release without leaks played are not."]
    cost_per_game: Annotated[float | None, "All the win probability given away. Null if no game is counted."]
    exact: Annotated[bool, "False when the costs are estimates."]
    findings: Annotated[
        list[Finding[LeakExampleView]],
        "The same for people: one for each flaw, dearest first. Faults lead once a game has been forfeited.",
    ]
    items: Annotated[list[Leak[LeakExampleView]], "Dearest first. Every costly decision is in exactly one."]


def leaks_view(store: Store, tournament: Tournament, entrant: int, with_items: bool = True) -> LeaksView:
    """The result is cached for all readers. Each example costs a replay, so pages skip `items`."""
    return shared(
        tournament.id,
        ("leaks", entrant, with_items, cache_key(tournament)),
        lambda: leaks_in(store, tournament.entrants[entrant].id, [(tournament, entrant)], with_items),
        leaks_bytes,
        live=tournament.status == "running",
    )


def leaks_bytes(view: LeaksView) -> int:
    return _LEAK_BYTES * (len(view["items"]) + len(view["findings"]))


def leaks_in(
    store: Store, bot_id: str, played: Sequence[tuple[Tournament, int]], with_items: bool
) -> LeaksView:
    """One bot's leaks in some tournaments, each given with the bot's index among its entrants."""
    leaks: Leaks[_Example] = Leaks()
    exact = True
    for index, (tournament, entrant) in enumerate(played):
        part, part_exact = store.mistakes.leaks(tournament, entrant)
        totals = {}
        for spot, one in part.totals.items():
            example = _Example(index, one.example, one.worst, KIND_OF_FLAW[spot.flaw] == "fault")
            totals[spot] = Total(one.count, one.cost, one.points, one.worst, example)
        leaks.add_all(Leaks(part.games, totals))
        exact &= part_exact

    @cache
    def show(example: _Example) -> LeakExampleView:
        (tournament, entrant), pointer = played[example.tournament], example.pointer
        step = replayed_step(store, tournament, pointer, exact)
        decision = costly_decision(store, tournament, entrant, pointer, example.cost / WHOLE_GAME, step)
        return {
            **decision,
            "played": dump_move(step.played) if step.played and not example.is_fault else None,
        }

    return {
        "bot_id": bot_id,
        "games": leaks.games,
        "cost_per_game": cost_per_game(leaks.cost, leaks.games),
        "exact": exact,
        "findings": findings(leaks, show),
        "items": leak_items(leaks, show) if with_items else [],
    }
