"""A house bot as a side of a match."""

import asyncio
from functools import partial

from farkle_arena.engine import Move
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.house import Strategy

from .base import Bot


class HouseBot(Bot):
    def __init__(self, strategy: Strategy) -> None:
        super().__init__()
        self._strategy = strategy

    async def decide(self, game: RefereedGame) -> Move:
        # Other games run between turns and not between moves, because a turn's moves share a cached solution.
        if not game.state.turn_points:
            await asyncio.sleep(0)
        return self._strategy(game.state, game.moves, partial(game.dice.pick, game.decision))
