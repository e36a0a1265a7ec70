"""A Gymnasium environment over the real engine. It needs the extra `train`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from farkle_arena.bots.blocking import run_here
from farkle_arena.bots.function import Decide, plain_request
from farkle_arena.bots.match import ask
from farkle_arena.engine import (
    Action,
    Move,
    Phase,
    Rules,
    State,
    Step,
    after_lost_turn,
    legal_moves,
    score,
    score_after_undo,
)
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.wire import BadValue, Json, MoveJson, dump_move, dump_rules, read_state
from farkle_arena.wire.python import RulesLike, plain, rules_of
from farkle_arena.wire.values import read_int, read_present, read_word
from farkle_arena.words import rules_words

from .errors import CannotJudge
from .local_bots import local_bot, read_bot, remembered_coach

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("Training needs Gymnasium: pip install 'farkle-arena[train]'") from error

Reward = Literal["win", "luck_free"]
Observation = NDArray[np.float32]
Mask = NDArray[np.int8]
Policy = Callable[[Observation, Mask], int]

_DECIDING: tuple[Phase, ...] = ("start", "keep", "cross")
_BOUND = 10.0  # Of every figure in an observation. Points are in targets.
_GAMES_TO_TRY = 200  # For one in which the learner has something to decide.


@lru_cache(maxsize=16)
def all_actions(rules: Rules, players: int) -> tuple[Action, ...]:
    """Every action that these rules can offer. A cross's target is counted on from the mover's seat."""
    cubes = rules.cubes
    keeps = {
        keep.dice
        for count in range(1, rules.dice + 1)
        for with_sun_die in {False, cubes.has_sun_die}
        if with_sun_die or count < rules.dice or not cubes.has_sun_die
        for throw in cubes.throws(count, with_sun_die)
        for keep in score(rules, throw.dice, throw.sun_die).keeps
    }
    in_order = sorted(keeps, key=lambda keep: (len(keep), keep))
    return (
        Action("roll"),
        Action("piggyback"),
        Action("pass"),
        *(Action("cross", target=onward) for onward in range(1, players)),
        *(action for keep in in_order for action in (Action("bank", keep), Action("roll", keep))),
    )


class FarkleEnv(gymnasium.Env[Observation, np.int64]):
    """An episode is a game, from a random seat, and a step is one of the learner's unforced decisions.

    `actions` says what each number means. One that the mask forbids is a fault, as in the arena.
    """

    def __init__(
        self,
        rules: RulesLike = None,
        opponent: Decide | str = "cautious",
        reward: Reward = "win",
        players: int = 2,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            # Callers that try a mode first, as Stable-Baselines3 does, catch this type of error.
            raise TypeError(f"There is nothing to render, so render_mode must be None, not {render_mode!r}.")
        self.rules = rules_of(rules)
        self._seats = read_int(plain(players, "players"), "players", MIN_SEATS, MAX_SEATS)
        self._luck_free = read_word(reward, "reward", get_args(Reward)) == "luck_free"
        self._bot = read_bot(opponent, "opponent")
        self._derive()
        self._faces = sorted(self.rules.cubes.faces)
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        start = RefereedGame(self.rules, GameDice("", 0, 0), seats=self._seats).state
        size = len(self._observation(start, 0))
        self.observation_space = gymnasium.spaces.Box(-_BOUND, _BOUND, (size,), np.float32)
        self._playing: RefereedGame | None = None
        self._moves: dict[int, Move] = {}  # The legal ones, by number.

    def _derive(self) -> None:
        """Set what follows from the arguments. The coach is large, so a copy looks it up again."""
        solving = self._luck_free or self._bot == "solver"
        self._coach = remembered_coach(self.rules, seats=self._seats) if solving else coach_for(self.rules)
        self._opponent = local_bot(self._bot, self._coach)
        self.actions = all_actions(self.rules, self._seats)
        self._numbers = {action: number for number, action in enumerate(self.actions)}

    def __getstate__(self) -> Json:
        derived = ("_coach", "_opponent", "actions", "_numbers")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: Json) -> None:
        vars(self).update(state)
        self._derive()

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Observation, Json]:
        """Begin a game, or with `options["state"]` play on from that position as its current player.

        A game that ends before the learner's first decision is passed over.
        """
        given = read_present(options or {}, "options", ("state",))
        start = self._position(given["state"]) if given else None
        super().reset(seed=seed)
        for _ in range(_GAMES_TO_TRY):
            dice = GameDice(self.np_random.bytes(16).hex(), 0, 0)
            self._playing = RefereedGame(self.rules, dice, seats=self._seats, start=start)
            self._seat = start.current if start else int(self.np_random.integers(self._seats))
            self._paid = 0.0
            self._play_to_decision()
            if self._moves:
                info = {"action_mask": self._mask(self._moves)}
                return self._observation(self._playing.state, self._seat), info
        cause = "This position leaves its player" if start else "These rules leave a bot"
        raise CannotJudge(f"{cause} nothing to decide.")

    def step(self, action: int | np.int64) -> tuple[Observation, float, bool, bool, Json]:
        game = self._game
        if not self._moves:
            raise gymnasium.error.ResetNeeded("The game is over. Call reset() for the next.")
        move = self._moves.get(self._number(action, "action"))
        cost = self._cost(game.state, move) if self._luck_free else 0.0
        if move is None:
            game.fault("illegal_action")
        else:
            game.choose(move)
        self._play_to_decision()
        reward = 0.0 - cost
        info: Json = {"action_mask": self._mask(self._moves)}
        if self._luck_free:
            info["cost"] = cost
        if game.outcome:
            info["result"] = total = game.outcome.points(self._seat)
            if self._luck_free:
                total -= grade(self._coach, game.steps, self._seats).lucks[self._seat]
            reward = total - self._paid
        self._paid += reward
        return self._observation(game.state, self._seat), reward, game.outcome is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib's MaskablePPO asks for."""
        return self._mask(self._moves).astype(bool)

    def legal_actions(self) -> dict[int, MoveJson]:
        """Each legal action's number, with what it leads to, in the order of a request's `legal_actions`."""
        return {number: dump_move(move) for number, move in self._moves.items()}

    def request(self) -> Json:
        """What a bot would be sent for the waiting decision."""
        return plain_request(self._game.id, self._game)

    def decider(self, policy: Policy) -> Decide:
        """A bot's `decide`, from a function that takes an observation and a mask, and gives a number."""

        def decide(request: Json) -> MoveJson:
            state = read_state(request["state"])
            self._check_fits(state, "request")
            moves = self._numbered(state, legal_moves(state))
            number = self._number(
                policy(self._observation(state, state.current), self._mask(moves)), "policy"
            )
            if number not in moves:
                raise BadValue("policy", f"gave {number}, which the mask forbids; it allows {sorted(moves)}")
            return dump_move(moves[number])

        return decide

    @property
    def _game(self) -> RefereedGame:
        if self._playing is None:
            raise gymnasium.error.ResetNeeded("Call reset() to begin a game.")
        return self._playing

    def _position(self, value: object) -> State:
        """A state, or a game or request that holds one. If it names no rules, it has the environment's."""
        field = "options.state"
        given = plain(value, field)
        if isinstance(given, dict):
            given = given.get("state", given)
        if isinstance(given, dict) and given.get("rules") is None:
            given = given | {"rules": dump_rules(self.rules)}
        state = read_state(given, field)
        self._check_fits(state, field)
        if state.phase == "over":
            raise BadValue(field, "is of a game that is over")
        return state

    def _check_fits(self, state: State, field: str) -> None:
        if state.rules != self.rules:
            theirs, ours = rules_words(state.rules), rules_words(self.rules)
            raise BadValue(field, f"has other rules ({theirs}) than this environment ({ours})")
        if len(state.players) != self._seats:
            raise BadValue(field, f"has {len(state.players)} seats, and this environment has {self._seats}")

    def _number(self, action: object, field: str) -> int:
        """An action's number, which a model may give as an array or a tensor of one."""
        given = np.asarray(action)
        return read_int(given.item() if given.size == 1 else given.tolist(), field, 0, len(self.actions) - 1)

    def _play_to_decision(self) -> None:
        """A learner that is out of the game waits for its end."""
        game = self._game
        while game.outcome is None and game.state.current != self._seat:
            run_here(ask(self._opponent, game))
        self._moves = self._numbered(game.state, game.moves)

    def _cost(self, state: State, move: Move | None) -> float:
        """The win probability that a move gives away. None is a fault."""
        if move is None:
            lost = Step(state, None, (), after_lost_turn(state), "illegal_action")
            return grade(self._coach, [lost], self._seats).steps[0].cost
        values = dict(self._coach.advise(state, "win_probability").actions)
        return max(values.values()) - values[move]

    def _numbered(self, state: State, moves: tuple[Move, ...]) -> dict[int, Move]:
        def onward(target: int | None) -> int | None:
            return None if target is None else (target - state.current) % self._seats

        return {self._numbers[Action(move.type, move.keep, onward(move.target))]: move for move in moves}

    def _mask(self, moves: dict[int, Move]) -> Mask:
        mask = np.zeros(len(self.actions), np.int8)
        mask[list(moves)] = 1
        return mask

    def _observation(self, state: State, seat: int) -> Observation:
        """docs/reference/python.md gives the layout."""
        target, offer = self.rules.target, state.offer
        figures: list[float] = [state.phase == phase for phase in _DECIDING]
        figures += (state.turn_points / target, len(state.roll))
        figures += (offer.points / target, offer.dice_left) if offer else (0, 0)
        figures += map(state.roll.count, self._faces)
        if self.rules.cubes.has_sun_die:
            figures += [state.sun_die == face for face in self._faces]
        for other in (*range(seat, self._seats), *range(seat)):
            one = state.players[other]
            figures += (one.score / target, one.on_board, one.crosses, one.farkles, one.out)
            figures += (state.closer == other, state.first == other)
            if self.rules.undoes_banks:
                figures.append(score_after_undo(one) / target)
        return np.array(figures, np.float32).clip(-_BOUND, _BOUND)


gymnasium.register("Farkle-v0", f"{__name__}:FarkleEnv")
