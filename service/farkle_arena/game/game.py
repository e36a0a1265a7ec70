"""Referees one game: throws the dice, plays forced moves, and applies the fault rules."""

from copy import copy
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from farkle_arena.engine import (
    Move,
    Rules,
    State,
    Step,
    after_leave,
    after_lost_turn,
    after_move,
    legal_moves,
    new_game,
)

from .dice import GameDice
from .seating import MAX_SEATS

FaultKind = Literal[
    "timeout", "unreachable", "bad_status", "bad_reply", "too_large", "illegal_action", "blocked_address"
]
Ending = Literal["won", "forfeit", "turn_limit"]

FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)
FAULTS_TO_FORFEIT_GAME = 3
MAX_TURNS = 500  # For each player.
MAX_THROWS = 200  # In one turn.
THROW_LIMIT = "throw_limit"  # Why a turn was lost, when it was no fault.
FORFEIT = "forfeit"  # In place of that, for the step in which a player leaves and the others play on.
_NAMES = tuple(f"Seat {seat}" for seat in range(MAX_SEATS))

# The stored form of a game is one byte for each decision: the index of the legal action that was
# played (no position has more than 126), or one of these.
_FIRST_FAULT = 224  # Plus the kind's index.
_FORFEIT = 240  # Plus 1 for seat 0, and 2 for seat 1.
_WIDE_FORFEIT = 128  # When a later seat is among them: plus 1, 2, 4, 8, 16 and 32 for seats 0 to 5.


class Outcome(NamedTuple):
    """How a game ended. Its `ending` is "forfeit" only if forfeits left nobody to play against."""

    ending: Ending
    winner: int | None  # None for a draw, and when all forfeit.
    forfeited: tuple[int, ...] = ()
    beaten: tuple[int, ...] = ()  # In a draw, the seats that have no share in it.
    seats: int = 2

    def points(self, seat: int) -> float:
        """1 for a win, an even share of the table for a draw, 0 for a loss."""
        if self.winner is None and self.ending != "forfeit" and seat not in self.beaten:
            return 1 / self.seats
        return float(seat == self.winner)


def leaver(step: Step) -> int | None:
    """The seat that forfeits in this step, if that is what it is. It need not be the current one."""
    if step.lost != FORFEIT:
        return None
    changes = enumerate(zip(step.state.players, step.after.players, strict=True))
    return next(seat for seat, (before, after) in changes if after.out and not before.out)


class RefereedGame:
    """A game that is either over or waiting for the current player to choose among `moves`.

    Seat 0 throws first, unless the game begins at a position `start` of the same rules and seats.
    `choices` and the dice determine everything else.
    """

    def __init__(
        self, rules: Rules, dice: GameDice, choices: bytes = b"", seats: int = 2, start: State | None = None
    ) -> None:
        self.dice, self.seats = dice, seats
        self._start = start or new_game(rules, _NAMES[:seats])
        self.state: State = self._start
        self.moves: tuple[Move, ...] = ()
        self.choices = bytearray()
        self.faults = [0] * seats
        self.last_fault: list[FaultKind | None] = [None] * seats  # Of each seat's previous decision.
        self.forfeited: tuple[int, ...] = ()
        self.outcome: Outcome | None = None
        # A worker holds thousands of games, so each keeps only what its steps can be made from.
        self._played: list[Move | str | int] = []  # Each step's move, why the turn was lost, or who left.
        self._thrown = bytearray()  # The faces of every throw.
        self._steps: list[Step] = []
        self._faces_in_steps = 0
        self._throws = 0
        self._turns = [0] * seats
        self._last_throw = MAX_THROWS  # Of this turn.
        self._play_to_decision()
        self.follow(choices)

    def __deepcopy__(self, memo: dict[int, object]) -> "RefereedGame":
        """The lists hold only immutable values, so a copy of each list is enough, and far quicker."""
        twin = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | bytearray):
                setattr(twin, name, value.copy())
        return twin

    def follow(self, choices: bytes) -> None:
        """Play on as these stored choices say."""
        for choice in choices:
            if choice < _WIDE_FORFEIT:
                self.choose(self.moves[choice])
            elif _FIRST_FAULT <= choice < _FORFEIT:
                self.fault(FAULT_KINDS[choice - _FIRST_FAULT])
            else:
                bits = choice - (_FORFEIT if choice >= _FORFEIT else _WIDE_FORFEIT)
                self.forfeit(tuple(seat for seat in range(self.seats) if bits >> seat & 1))

    @property
    def number(self) -> int:
        """Its place in its match, from 0."""
        return self.dice.game

    @cached_property
    def id(self) -> str:
        """What bots know it by."""
        return self.dice.game_id()

    @property
    def decision(self) -> int:
        """The number of the decision that is waiting, from 0."""
        return len(self.choices)

    @property
    def steps(self) -> list[Step]:
        """Everything that has happened so far, forced moves too."""
        self.build_steps(len(self._played))
        return self._steps

    def build_steps(self, most: int) -> bool:
        """Make up to `most` more of `steps`, for a caller that works in slices. True once all are made."""
        steps = self._steps
        state = steps[-1].after if steps else self._start
        for played in self._played[len(steps) : len(steps) + most]:
            if isinstance(played, Move):
                start = self._faces_in_steps
                self._faces_in_steps = end = start + played.throws
                dice = tuple(self._thrown[start:end])
                step = Step(state, played, dice, after_move(state, played, dice))
            elif isinstance(played, str):
                step = Step(state, None, (), after_lost_turn(state), played)
            else:
                step = Step(state, None, (), after_leave(state, played), FORFEIT)
            steps.append(step)
            state = step.after
        return len(steps) == len(self._played)

    def choose(self, move: Move) -> None:
        self.choices.append(self.moves.index(move))
        self.last_fault[self.state.current] = None
        self._play_to_decision(move)

    def fault(self, kind: FaultKind) -> None:
        """The current player failed to decide, and loses the turn."""
        seat = self.state.current
        self.choices.append(_FIRST_FAULT + FAULT_KINDS.index(kind))
        self.faults[seat] += 1
        self.last_fault[seat] = kind
        self._lose_turn(kind)
        if self.faults[seat] >= FAULTS_TO_FORFEIT_GAME:
            self._leave(seat)
        else:
            self._play_to_decision()

    def forfeit(self, seats: tuple[int, ...]) -> None:
        """These seats leave, whoever is to decide: one by one if two will play on, and else together."""
        leaving = sorted(seats, key=lambda seat: seat == self.state.current)  # So the turn passes last.
        while leaving and (self.outcome is None or self.outcome.ending == "forfeit"):
            count = 1 if len(set(self.still_in).difference(leaving)) > 1 else len(leaving)
            now, leaving = leaving[:count], leaving[count:]
            bits = sum(1 << seat for seat in now)
            self.choices.append((_FORFEIT if bits < 4 else _WIDE_FORFEIT) + bits)
            if self.state.phase == "start" and self.state.current not in now:
                self._turns[self.state.current] -= 1  # That turn goes on, and is about to be counted again.
            self._leave(*now)

    @property
    def still_in(self) -> list[int]:
        """The seats that are not out, and have not forfeited."""
        players = enumerate(self.state.players)
        return [seat for seat, player in players if not player.out and seat not in self.forfeited]

    def _leave(self, seat: int, *more: int) -> None:
        """There are `more` only if the game ends by it."""
        self.forfeited = tuple(sorted({*self.forfeited, seat, *more}))
        if len(staying := self.still_in) < 2:
            return self._end("forfeit", staying[0] if staying else None)
        if self.state.phase != "over" and not self.state.players[seat].out:
            self._played.append(seat)
            self.state = after_leave(self.state, seat)
        if self.state.winner in self.forfeited:  # The turn that it lost was the game's last.
            return self._end_on_scores("won")
        return self._play_to_decision()

    def _end(self, ending: Ending, winner: int | None, beaten: tuple[int, ...] = ()) -> None:
        self.outcome, self.moves = Outcome(ending, winner, self.forfeited, beaten, self.seats), ()

    def _end_on_scores(self, ending: Ending) -> None:
        scores = {seat: self.state.players[seat].score for seat in self.still_in}
        leaders = [seat for seat, score in scores.items() if score == max(scores.values())]
        if len(leaders) == 1:
            return self._end(ending, leaders[0])
        return self._end(ending, None, tuple(seat for seat in range(self.seats) if seat not in leaders))

    def _play_to_decision(self, move: Move | None = None) -> None:
        """Play the chosen move, if there is one, and then every forced one."""
        state = self.state
        while True:
            if move:
                self._played.append(move)
                if count := move.throws:
                    dice = self.dice.throw(self._throws, count, state.rules.cubes, move.sun_die_left)
                    self._throws += 1
                    self._thrown.extend(dice)
                    self.state = state = after_move(state, move, dice)
                else:
                    self.state = state = after_move(state, move)
            if (phase := state.phase) == "keep":
                if self._throws >= self._last_throw:
                    self._lose_turn(THROW_LIMIT)
                    state, move = self.state, None
                    continue
            elif phase == "start":
                if self._turns[seat := state.current] == MAX_TURNS:
                    return self._end_on_scores("turn_limit")
                self._turns[seat] += 1
                self._last_throw = self._throws + MAX_THROWS
            elif phase == "over":
                return self._end("won", state.winner)
            moves = legal_moves(state)
            if len(moves) > 1:
                self.moves = moves
                return None
            move = moves[0]

    def _lose_turn(self, why: str) -> None:
        self._played.append(why)
        self.state = after_lost_turn(self.state)
