"""The house bots. They need no server, and their id is their name."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from farkle_arena.engine import Move, State

from .thresholds import bank_at, to_scale

if TYPE_CHECKING:
    from .coach import Coach

# The last argument picks uniformly among so many choices, from the game's seeded stream.
Strategy = Callable[[State, Sequence[Move], Callable[[int], int]], Move]

HOUSE_BOTS = {
    "random": "Picks any legal action.",
    "cautious": "Keeps the most points and banks from 300. In thousand from 30, with cosmic dice from 15.",
    "bold": "Keeps the most points and banks from 1000. In thousand from 100, with cosmic dice from 50.",
    "max-score": "Plays each turn for the most points on average, and banks a win.",
    "solver": "Plays for the best chance of winning.",
}


def house_strategy(name: str, coach: "Coach") -> Strategy:
    strategies: dict[str, Strategy] = {
        "random": lambda state, moves, pick: moves[pick(len(moves))],
        "cautious": lambda state, moves, pick: bank_at(to_scale(state.rules, 300), state, moves),
        "bold": lambda state, moves, pick: bank_at(to_scale(state.rules, 1000), state, moves),
        "max-score": lambda state, moves, pick: coach.max_score(state, moves),
        "solver": lambda state, moves, pick: coach.best(state, moves),
    }
    return strategies[name]
