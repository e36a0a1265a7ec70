"""The bots that a Python program can name: its own functions, and the house bots."""

from functools import lru_cache
from typing import TYPE_CHECKING

from farkle_arena.bots.base import Bot
from farkle_arena.bots.function import Decide, FunctionBot
from farkle_arena.bots.house import HouseBot
from farkle_arena.solver.house import HOUSE_BOTS, house_strategy
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import find_word, shown

from .duel import solved_coach

if TYPE_CHECKING:  # It loads the compiler.
    from farkle_arena.solver.coach import Coach

# A program duels and trains under the same rules again.
remembered_coach = lru_cache(maxsize=8)(solved_coach)


def read_bot(value: object, field: str) -> Decide | str:
    """A function, or a house bot's name."""
    if callable(value):
        return value
    if house_bot := find_word(value, HOUSE_BOTS):
        return house_bot
    raise BadValue(field, f"must be a function or a house bot ({', '.join(HOUSE_BOTS)}), not {shown(value)}")


def local_bot(bot: Decide | str, coach: "Coach") -> Bot:
    return HouseBot(house_strategy(bot, coach)) if isinstance(bot, str) else FunctionBot(bot)
