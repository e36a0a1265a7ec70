"""The match loop for callers that are not asynchronous: the commands and the library."""

import asyncio
from collections.abc import Coroutine, Iterator, Sequence
from typing import Any, TypeVar

from farkle_arena.game.game import RefereedGame

from .base import Answer, Bot
from .match import MatchLoop

Result = TypeVar("Result")


def run_here(work: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine whose bots are all in this process.

    It waits for nothing, so it needs no event loop. That matters in a notebook, which is already running one.
    """
    try:
        while True:
            work.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result


def local_games(match: MatchLoop) -> Iterator[RefereedGame]:
    """The games of a match whose bots are all in this process, one after another."""
    for number in range(match.length):
        game = match.new_game(number)
        run_here(match.play(game))
        yield game


def remote_games(runner: asyncio.Runner, match: MatchLoop) -> Iterator[RefereedGame]:
    """The games of any match, in their numbered order. Deadlines stand still between two games."""
    for _ in range(match.length):
        if (game := runner.run(match.next_game())) is None:
            return
        match.take()
        yield game


def local_answers(bot: Bot, games: Sequence[RefereedGame]) -> Iterator[Answer]:
    """A local bot's answer in each game, or None once it is out."""
    return (None if bot.out else run_here(bot.decide(game)) for game in games)


def remote_answers(runner: asyncio.Runner, bot: Bot, games: Sequence[RefereedGame]) -> Iterator[Answer]:
    """A remote bot's answer in each game, or None where it was out before it was asked."""

    async def answer(task: asyncio.Task[Answer]) -> Answer:
        return await task

    tasks = [] if bot.out else [runner.get_loop().create_task(bot.decide(game)) for game in games]
    return (runner.run(answer(task)) for task in tasks)
