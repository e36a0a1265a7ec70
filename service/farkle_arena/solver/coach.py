"""Values every legal move of any position, and plays the house bots `max-score` and `solver`."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Literal, NamedTuple

from farkle_arena.engine import PRESETS, Move, Rules, State, legal_moves, new_game, room_left

from .evaluator import Evaluator, Turn, making_evaluator
from .exact.offers import PRESET, Source
from .exact.solution import Solution, warm_up_solutions
from .lanes import without_blas
from .points import expected_after
from .seats import certain_result, total_to_lead
from .slices import Shared, Sliced, finish
from .tables.shipped import preset_like, shipped_table
from .tables.table import Table, without_base
from .throws import Throws, shared_throws

Objective = Literal["win_probability", "expected_points"]
Solver = Callable[[Throws], Sliced[Solution]]

BLOCK = 32  # Rows. Decisions within one block of turn points share a solved turn.
_INDIFFERENT = 1e-7  # Smaller differences between chances are lost in a table's rounding.
_source = Source()


class MoveValues(NamedTuple):
    objective: Objective
    exact: bool
    actions: list[tuple[Move, float]]  # Best first.


class Coach:
    """The solver for one rule set. Threads may share it. Get one from `coach_for`."""

    def __init__(self, rules: Rules, table: Table | None, solver: Solver | None = None) -> None:
        """`solver` gives the exact solution of rules whose table is an estimate."""
        if table and without_base(table.rules) != without_base(rules):
            raise ValueError("The table was solved for other rules.")
        self.rules, self.table = rules, table
        # Whether two-player win probabilities are exact.
        self.exact = bool(solver or (table and table.exact))
        self._evaluator = Shared(partial(_making_evaluator, rules, table, solver))
        # Keep a reference, so that no cache can drop these throws during a match.
        self._for_points = shared_throws(rules, False)

    @property
    def evaluator(self) -> Evaluator:
        return self._evaluator.result

    def making_evaluator(self) -> Sliced[Evaluator]:
        return self._evaluator.making()

    def preparing(self) -> Sliced[None]:
        """Works out, in slices, what a house bot's first move would otherwise work out in one piece."""
        yield from self._evaluator.making()
        yield from self._for_points.making()

    def advise(
        self, state: State, objective: Objective | None = None, moves: Sequence[Move] | None = None
    ) -> MoveValues:
        """The value of every legal move, or of `moves` if they are given (see `partial_turn`).

        The default objective is to win if there is a table.
        """
        objective = objective or ("win_probability" if self.table else "expected_points")
        moves = legal_moves(state) if moves is None else moves
        if objective == "win_probability":
            values, exact = self._chances(state, moves), self.is_solved(state)
        else:
            values, exact = self._expected_points(state, moves)
        actions = list(zip(moves, values, strict=True))
        if state.phase == "cross":
            actions.sort(key=lambda action: _cross_priority(state, action[0]), reverse=True)
        # A chance too small to work out is 0 too, so a certain result also breaks ties between chances.
        actions.sort(key=lambda action: (-certain_result(state, action[0]), -action[1]))
        if objective == "win_probability":
            actions.sort(key=lambda action: -action[1])
        return MoveValues(objective, exact, actions)

    def farkle_chances(self, state: State, moves: Sequence[Move]) -> list[float]:
        """For each move, the chance that its throw is a farkle: 0 if it throws nothing."""
        throws = self._for_points.result
        room = room_left(self.rules, state.players[state.current])
        return [throws.farkle_probability(move, room) for move in moves]

    def max_score(self, state: State, moves: Sequence[Move]) -> Move:
        """The most points on average. It banks on reaching the target, and in a final round on leading."""
        if state.phase == "cross":
            return max(moves, key=lambda move: _cross_priority(state, move))
        if moves[0].type == "bank":  # The first bank is the largest.
            last_turn = state.closer is not None
            goal = total_to_lead(state) if last_turn else self.rules.target
            if state.players[state.current].score + moves[0].turn_points >= goal:
                return moves[0]
            if last_turn:
                moves = [move for move in moves if move.type != "bank"] or moves
        throws, player = self._for_points.result, state.players[state.current]
        return max(moves, key=lambda move: expected_after(throws, player, move).points)

    def best(self, state: State, moves: Sequence[Move]) -> Move:
        """The best chance to win; where nothing changes that chance, the most points."""
        values = self._chances(state, moves)
        if max(values) - min(values) < _INDIFFERENT:
            return self.max_score(state, moves)
        return moves[values.index(max(values))]

    def is_solved(self, state: State) -> bool:
        """Whether the state's win probabilities are exact."""
        if solution := self.evaluator.solution:
            return solution.covers(state)
        playing = [player for player in state.players if not player.out]
        if (
            not self.exact
            or len(playing) > 2
            or (state.closer is not None and state.players[state.closer].out)
        ):
            return False
        unit = self.evaluator.throws.unit
        return not (state.turn_points % unit or any(player.score % unit for player in playing))

    def _chances(self, state: State, moves: Sequence[Move]) -> list[float]:
        if state.phase == "cross":
            values = [self.evaluator.after_cross(state, move) for move in moves]
        elif state.phase == "keep":
            turn = self._turn(state, state.turn_points, max(move.turn_points for move in moves))
            values = [turn.value(move) for move in moves]
        else:
            values = [self._turn(state, move.turn_points, move.turn_points).value(move) for move in moves]
        return [0.0 if value < 0 else 1.0 if value > 1 else value for value in values]

    def _turn(self, state: State, least: int, most: int) -> Turn:
        """The state's turn, solved for moves with `least` to `most` turn points."""
        unit = self.evaluator.throws.unit
        origin, block = least - least // unit % BLOCK * unit, BLOCK * unit
        start = State(self.rules, state.players, state.current, closer=state.closer, first=state.first)
        return _solved_turn(self.evaluator, start, origin, origin + ((most - origin) // block + 1) * block)

    def _expected_points(self, state: State, moves: Sequence[Move]) -> tuple[list[float], bool]:
        """What the turn will bank after each move, and whether that is exact."""
        if state.phase == "cross":
            return [0.0] * len(moves), True  # The turn has already banked.
        throws, player = self._for_points.result, state.players[state.current]
        expected = [expected_after(throws, player, move) for move in moves]
        return [one.points for one in expected], all(one.exact for one in expected)


def _making_evaluator(rules: Rules, table: Table | None, solver: Solver | None) -> Sliced[Evaluator]:
    throws = yield from shared_throws(rules, True).making()
    solution = (yield from solver(throws)) if solver else None
    return (yield from making_evaluator(throws, table, solution=solution))


def _cross_priority(state: State, move: Move) -> tuple[int, ...]:
    """The leading rival first, and a pass last."""
    if move.target is None:
        return ()
    return state.players[move.target].score, state.players[move.target].crosses


@lru_cache(maxsize=16)  # Matches take turns on a thread. A miss costs one pass.
def _solved_turn(evaluator: Evaluator, start: State, origin: int, most_points: int) -> Turn:
    return evaluator.turns([start], origin, most_points)[0]


def coach_for(rules: Rules, table: Table | None = None) -> Coach:
    """Uses `table`, or else a preset's if the rules are that preset's, or else an estimate.

    It never builds the offers that make `five-dice` exact. The next three functions do.
    """
    return _coach_without_table(rules) if table is None else _coach_with_table(rules, table)


def awaiting_coach(rules: Rules, seats: int = 2) -> Coach:
    """The best coach for a worker. Its `preparing` waits, in slices, until a helper has built any offers."""
    return _exact_coach() if _has_offers(rules, seats) else coach_for(rules)


def built_coach(rules: Rules, progress: Callable[[float], None] | None = None, seats: int = 2) -> Coach:
    """The best coach for a command. It builds any offers now, and gives `progress` the share done."""
    if _has_offers(rules, seats):
        _source.fetch(progress)
    return awaiting_coach(rules, seats)


def available_coach(rules: Rules, seats: int = 2) -> Coach:
    """The best coach for a request, which cannot wait: the estimate, until a helper has built the offers."""
    if _has_offers(rules, seats) and finish(_source.checking()):
        return _exact_coach()
    return coach_for(rules)


def _has_offers(rules: Rules, seats: int) -> bool:
    return seats == 2 and preset_like(rules) == PRESET


@cache
def _exact_coach() -> Coach:
    return Coach(PRESETS[PRESET].rules, shipped_table(PRESET), _source.awaiting)


@lru_cache(maxsize=32)
def _coach_without_table(rules: Rules) -> Coach:
    preset = preset_like(rules)
    return Coach(rules, None) if preset is None else _preset_coach(preset)


@lru_cache(maxsize=8)  # A table takes up to 8 MB.
def _coach_with_table(rules: Rules, table: Table) -> Coach:
    return Coach(rules, table)


@cache
def _preset_coach(preset: str) -> Coach:
    return Coach(PRESETS[preset].rules, shipped_table(preset))


@without_blas()
def warm_up() -> None:
    """Compile or load every kernel, so that no later call waits for numba. Call it before a fork."""
    coach = coach_for(PRESETS[PRESET].rules)
    start = new_game(coach.rules, ("", ""))
    coach.advise(start)
    coach.evaluator.turns([start, start], 0, 0)
    coach.evaluator.weights(new_game(coach.rules, ("", "", "")))
    warm_up_solutions(coach.evaluator.throws)
