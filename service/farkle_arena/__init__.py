"""Farkle Arena: a referee for the dice game Farkle, and an arena for bots that play it.

>>> import farkle_arena as farkle
>>> farkle.score([1, 5, 5], rules="five-dice").points
200

docs/reference/python.md describes the library. Each name is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine import IllegalMove
    from .lab.errors import CannotJudge
    from .lab.training import FarkleEnv as FarkleEnv
    from .library.duels import Report, duel
    from .library.games import Advice, Game, Score, advance, advise, from_json, new_game, score, to_json
    from .wire import BadValue

# FarkleEnv is left out, since `import *` must work without Gymnasium.
__all__ = [
    "Advice", "BadValue", "CannotJudge", "Game", "IllegalMove", "Report", "Score",
    "advance", "advise", "duel", "from_json", "new_game", "score", "to_json",
]  # fmt: skip

_HOMES = dict.fromkeys(__all__, "library.games") | {
    "BadValue": "wire",
    "CannotJudge": "lab.errors",
    "FarkleEnv": "lab.training",
    "IllegalMove": "engine",
    "Report": "library.duels",
    "duel": "library.duels",
}

if not TYPE_CHECKING:  # Or a checker would accept any name at all.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
