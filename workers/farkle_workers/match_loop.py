"""Plays one match, many games at a time. It knows nothing of Redis, so `farkle duel` runs it too."""

import time
from collections import deque
from collections.abc import Mapping, Sequence

from farkle_arena.engine import Rules
from farkle_arena.lab.functions import LocalPlayer, make_move
from farkle_arena.protocol.faults import Failure
from farkle_arena.tournament.dice import GameDice
from farkle_arena.tournament.game import FAULTS_TO_FORFEIT, Game
from farkle_arena.tournament.seating import SEATINGS

from .remote import InPlay, RemoteBot
from .transports.calls import Call

Side = LocalPlayer | RemoteBot

SLICE_SECONDS = 0.001
_MOST_IN_PLAY = 1024


class MatchLoop:
    """It never waits: give it its bots' calls as they end, let it `advance`, and take the finished games.

    `first_game` and `resumed` (the choices so far of unfinished games) take up an interrupted match.
    """

    def __init__(
        self,
        rules: Rules,
        seed: str,
        match_number: int,
        sides: Sequence[Side],
        first_game: int = 0,
        resumed: Mapping[int, bytes] | None = None,
    ) -> None:
        self._rules, self._seed, self._match_number, self._sides = rules, seed, match_number, sides
        # Who has each seat, in a cycle of games.
        self._seated = [[sides[side] for side in order] for order in SEATINGS[len(sides)]]
        self._cycle = len(self._seated)
        self.remotes = [side for side in sides if isinstance(side, RemoteBot)]
        for bot in self.remotes:
            bot.rivals = [other.line for other in self.remotes if other is not bot]
        # Several games for each slot, since at any moment more of them may be waiting for the other bots.
        room = 3 * sum(bot.contact.slots * bot.contact.batch_size for bot in self.remotes)
        self._room = min(max(room, 1), _MOST_IN_PLAY)
        self._next_out = self._next_in = first_game
        self._resumed = dict(resumed or {})
        self._playing: dict[int, InPlay] = {}
        self._house_to_move: deque[InPlay] = deque()
        self._over: dict[int, Game] = {}
        self._anyone_out = any(bot.out for bot in self.remotes)
        self._forfeiting: list[RemoteBot] = []  # They leave every game.
        self._hung_up: list[RemoteBot] = []  # Their calls decide nothing any more.

    @property
    def finished(self) -> Game | None:
        """The game that is next in the numbered order, if it is over."""
        return self._over.get(self._next_out)

    def take_finished(self) -> Game:
        self._next_out += 1
        return self._over.pop(self._next_out - 1)

    def has_work(self, games_wanted: int) -> bool:
        """Whether `advance` would do anything."""
        return bool(self._house_to_move) or self._may_start(games_wanted)

    def advance(self, games_wanted: int) -> None:
        """Play the house bots' moves and start games, for about SLICE_SECONDS."""
        until, house_to_move = time.monotonic() + SLICE_SECONDS, self._house_to_move
        while True:
            if house_to_move:
                self._play_house_move(house_to_move.popleft())
            elif self._may_start(games_wanted):
                self._start_game()
            else:
                return
            if time.monotonic() > until:
                return

    def receive(self, call: Call) -> None:
        bot: RemoteBot = call.about
        if bot in self._hung_up:
            bot.take_in(call)
            return
        for waiting, verdict in bot.receive(call):
            if isinstance(verdict, Failure):
                self._charge(waiting, verdict)
            else:
                waiting.game.choose(verdict)
            self._pass_on(waiting)
        self._anyone_out |= bot.out
        if self._anyone_out:
            self._forfeit_the_rest()

    def unsaved(self) -> dict[int, bytes]:
        """The choices of every game that has begun and not been taken."""
        games = {number: waiting.game for number, waiting in self._playing.items()} | self._over
        return self._resumed | {number: bytes(game.choices) for number, game in games.items()}

    def _may_start(self, games_wanted: int) -> bool:
        """Finished games wait for the earlier ones and for grading, so they too are bounded."""
        return (
            self._next_in < games_wanted
            and len(self._playing) < self._room
            and len(self._over) < 4 * self._room
        )

    def _start_game(self) -> None:
        number, dice = self._next_in, GameDice(self._seed, self._match_number, self._next_in)
        self._next_in += 1
        game = Game(self._rules, dice, self._resumed.pop(number, b""), len(self._sides))
        self._playing[number] = InPlay(number, dice.game_id(), game)
        self._pass_on(self._playing[number])

    def _play_house_move(self, waiting: InPlay) -> None:
        game = waiting.game
        strategy = self._seated[waiting.number % self._cycle][game.state.current]
        assert not isinstance(strategy, RemoteBot)
        make_move(strategy, game, waiting.number, waiting.game_id)
        self._pass_on(waiting, first_in_line=True)  # A turn's moves share what the solver worked out for it.

    def _pass_on(self, waiting: InPlay, first_in_line: bool = False) -> None:
        """Hand a game to whoever decides next, or put it among the finished ones."""
        number, game = waiting.number, waiting.game
        seated = self._seated[number % self._cycle]
        if self._forfeiting and game.outcome is None:
            self._have_leave(waiting)
        if game.outcome is not None:
            self._over[number] = game
            del self._playing[number]
        elif isinstance(side := seated[game.state.current], RemoteBot):
            side.put(waiting)
        elif first_in_line:
            self._house_to_move.appendleft(waiting)
        else:
            self._house_to_move.append(waiting)

    def _charge(self, waiting: InPlay, failure: Failure) -> None:
        waiting.game.fault(failure.kind)
        self._deny_walkover(waiting)

    def _have_leave(self, waiting: InPlay) -> None:
        game, seated = waiting.game, self._seated[waiting.number % self._cycle]
        if leaving := tuple(seat for seat in game.still_in if seated[seat] in self._forfeiting):
            game.forfeit(leaving)
            self._deny_walkover(waiting)

    def _deny_walkover(self, waiting: InPlay) -> None:
        """A bot that is down does not win by being asked last."""
        outcome = waiting.game.outcome
        if outcome and outcome.ending == "forfeit" and outcome.winner is not None:
            last = self._seated[waiting.number % self._cycle][outcome.winner]
            if isinstance(last, RemoteBot) and last.failures >= FAULTS_TO_FORFEIT:
                waiting.game.forfeit((*outcome.forfeited, outcome.winner))

    def _forfeit_the_rest(self) -> None:
        """A bot is out. Its opponents first have to show that they are up, or else go out too.

        While two play on, a game that waits for one of them is left as it was asked, until it is passed on.
        """
        out = [bot for bot in self.remotes if bot.out]
        if out == self._forfeiting:
            return
        if not all(bot.out or (bot.proven and not bot.failures) for bot in self.remotes):
            return
        self._forfeiting = out
        self._hung_up = out if len(self._sides) - len(out) > 1 else self.remotes
        self._house_to_move.clear()
        for bot in self._hung_up:
            bot.queue.clear()
        for waiting in list(self._playing.values()):
            deciding = self._seated[waiting.number % self._cycle][waiting.game.state.current]
            if deciding in self._hung_up or not isinstance(deciding, RemoteBot):
                self._pass_on(waiting)
