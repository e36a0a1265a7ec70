"""A bot's mistakes, as a report gives them and a player would say them."""

from collections.abc import Iterable
from typing import Protocol, TypedDict, TypeVar

from farkle_arena.engine import Move, State
from farkle_arena.rating.leaks import SMALLEST_MISTAKE
from farkle_arena.wire import MoveJson, StateJson, dump_move, dump_state
from farkle_arena.words import move_words, position_words

MISTAKES_SHOWN = 3


class Choice(Protocol):
    """A graded decision, from a game or from a lone position."""

    @property
    def cost(self) -> float: ...
    @property
    def state(self) -> State: ...
    @property
    def played(self) -> Move | None: ...
    @property
    def best(self) -> Move: ...


class MistakeWords(TypedDict):
    position: str
    played: str
    best: str


class MistakeReport(TypedDict):
    cost: float  # Win probability given away.
    played: MoveJson | None  # None for a turn that was lost, as to a fault.
    best: MoveJson
    words: MistakeWords
    state: StateJson


Where = TypeVar("Where")
Graded = TypeVar("Graded", bound=Choice)


def costliest(choices: Iterable[tuple[Where, Graded]]) -> list[tuple[Where, Graded]]:
    """The few mistakes that a report shows, each still with where it was made. Of equals, the earliest."""
    mistakes = [
        (where, choice) for where, choice in choices if choice.played and choice.cost > SMALLEST_MISTAKE
    ]
    return sorted(mistakes, key=lambda mistake: -mistake[1].cost)[:MISTAKES_SHOWN]


def mistake_report(choice: Choice) -> MistakeReport:
    played, best = dump_move(choice.played) if choice.played else None, dump_move(choice.best)
    return {
        "cost": round(choice.cost, 6),
        "played": played,
        "best": best,
        "words": {
            "position": position_words(choice.state),
            "played": move_words(played) if played else "No legal move, so the turn was lost",
            "best": move_words(best),
        },
        "state": dump_state(choice.state),
    }
