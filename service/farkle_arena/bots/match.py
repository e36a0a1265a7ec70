"""The match loop. The arena, `duel` and the library all play their games through it."""

import asyncio
from collections.abc import Mapping, Sequence

from farkle_arena.engine import Rules
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import FAULTS_TO_FORFEIT_GAME, RefereedGame
from farkle_arena.game.seating import seating

from .base import Bot
from .faults import Fault

_MOST_IN_PLAY = 1024
# Games in play for each decision that the bots can take at once, so that no bot sits idle.
_GAMES_PER_DECISION = 3
_BACKLOG = 5  # Games that have begun and not been taken, as a multiple of those in play.


class MatchLoop:
    """Plays many games of a match at once, and gives them out in their numbered order.

    To take up an interrupted match, give `first_game`, and in `resumed` what `unsaved` returned.
    """

    def __init__(
        self,
        rules: Rules,
        seed: str,
        match_number: int,
        bots: Sequence[Bot],
        length: int,
        first_game: int = 0,
        resumed: Mapping[int, bytes] | None = None,
    ) -> None:
        self._rules, self._seed, self._match_number, self.bots = rules, seed, match_number, bots
        self.length = length  # The caller may raise it, as a tied knockout match does.
        self.stopped = False
        wanted = _GAMES_PER_DECISION * sum(bot.decisions_at_once for bot in bots)
        self._most_in_play = min(max(wanted, 1), _MOST_IN_PLAY)
        self._resumed = dict(resumed or {})
        self._next_to_take = self._next_to_start = first_game
        self._games: dict[int, RefereedGame] = {}  # Those that have begun and not been taken.
        self._in_play: dict[int, asyncio.Task[None]] = {}
        self._error: BaseException | None = None

    def new_game(self, number: int) -> RefereedGame:
        dice = GameDice(self._seed, self._match_number, number)
        return RefereedGame(self._rules, dice, self._resumed.pop(number, b""), len(self.bots))

    async def play(self, game: RefereedGame) -> None:
        """Play a game to its end, or until the match is stopped."""
        seated = [self.bots[side] for side in seating(game.number, len(self.bots))]
        while not (game.outcome or self.stopped):
            if leaving := _forfeiting(game, seated):
                game.forfeit(leaving)
            else:
                await ask(seated[game.state.current], game)
        _deny_walkover(game, seated)

    async def next_game(self) -> RefereedGame | None:
        """The next game once it is over, or None once the match is stopped. Call `take` to move on."""
        self._start_games()
        if playing := self._in_play.get(self._next_to_take):
            await asyncio.wait([playing])
        if self._error:
            raise self._error
        return None if self.stopped else self._games[self._next_to_take]

    def take(self) -> None:
        """Forget the game that `next_game` returned."""
        del self._games[self._next_to_take]
        self._next_to_take += 1

    def unsaved(self) -> dict[int, bytes]:
        """The choices so far of every game that has begun and not been taken."""
        return self._resumed | {number: bytes(game.choices) for number, game in self._games.items()}

    def stop(self) -> None:
        """Ask for no more decisions. The answers to calls in flight still count."""
        self.stopped = True
        for bot in self.bots:
            bot.stop()

    async def close(self) -> None:
        """Stop, and wait for the calls in flight."""
        self.stop()
        await asyncio.gather(*self._in_play.values(), *(bot.close() for bot in self.bots))

    def _start_games(self) -> None:
        while (
            not self.stopped
            and self._next_to_start < self.length
            and len(self._in_play) < self._most_in_play
            and len(self._games) < _BACKLOG * self._most_in_play
        ):
            game = self._games[self._next_to_start] = self.new_game(self._next_to_start)
            self._in_play[game.number] = asyncio.create_task(self._play_and_start_another(game))
            self._next_to_start += 1

    async def _play_and_start_another(self, game: RefereedGame) -> None:
        try:
            await self.play(game)
            del self._in_play[game.number]
            self._start_games()
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            # `next_game` raises it, whichever game it came from.
            self._error = self._error or error
            self.stop()


async def ask(bot: Bot, game: RefereedGame) -> None:
    """Have a bot make the decision that a game is waiting for."""
    answer = await bot.decide(game)
    if isinstance(answer, Fault):
        game.fault(answer.failure.kind)
    elif answer:
        game.choose(answer)


def _forfeiting(game: RefereedGame, seated: Sequence[Bot]) -> tuple[int, ...]:
    """The seats of the bots that are out, once the others have shown that they are not down as well."""
    out = [bot for bot in seated if bot.out]
    if not out or not all(bot.out or (bot.proven and not bot.failures) for bot in seated):
        return ()
    return tuple(seat for seat in game.still_in if seated[seat].out)


def _deny_walkover(game: RefereedGame, seated: Sequence[Bot]) -> None:
    """A bot that is down does not win because its rival happened to be asked first."""
    outcome = game.outcome
    if not outcome or outcome.ending != "forfeit" or outcome.winner is None:
        return
    if seated[outcome.winner].failures >= FAULTS_TO_FORFEIT_GAME:
        game.forfeit((*outcome.forfeited, outcome.winner))
