"""Values every legal move of any position, and plays the house bots `max-score` and `solver`."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

from farkle_arena.engine import PRESETS, Move, Rules, State, legal_moves, new_game

from .outlook import Outlook, Turn
from .points import expected_points, rounded_points
from .table import Table, nameless
from .tables import preset_like, shipped_table
from .throws import throws_for

Objective = Literal["win_probability", "expected_points"]

_BLOCK = 32  # Rows. Decisions within one block of turn points share a solved turn.
_INDIFFERENT = 1e-7  # Smaller differences between chances are lost in a table's rounding.


class Advice(NamedTuple):
    objective: Objective
    exact: bool
    actions: list[tuple[Move, float]]  # Best first.


class Coach:
    """The solver for one rule set. Threads may share it. Get one from `coach_for`."""

    def __init__(self, rules: Rules, table: Table | None) -> None:
        if table and nameless(table.rules) != nameless(rules):
            raise ValueError("The table was solved for other rules.")
        self.rules, self.table = rules, table
        self.exact = table is not None and table.exact  # Two-player win probabilities are exact.

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook(throws_for(self.rules, True), self.table)

    def advise(self, state: State, objective: Objective | None = None) -> Advice:
        objective = objective or ("win_probability" if self.table else "expected_points")
        moves = legal_moves(state)
        if objective == "win_probability":
            values, exact = self._chances(state, moves), self._is_solved(state)
        else:
            values, exact = self._points(state, moves)
        actions = list(zip(moves, values, strict=True))
        if state.phase == "cross":
            actions.sort(key=lambda action: _cross_priority(state, action[0]), reverse=True)
        actions.sort(key=lambda action: -action[1])
        return Advice(objective, exact, actions)

    def max_score(self, state: State, moves: Sequence[Move]) -> Move:
        """The most points on average. It banks on reaching the target, and in a final round on leading."""
        if state.phase == "cross":
            return max(moves, key=lambda move: _cross_priority(state, move))
        if moves[0].type == "bank":  # The first bank is the largest.
            chasing = state.closer is not None
            goal = max(player.score for player in state.players) + 1 if chasing else self.rules.target
            if state.players[state.current].score + moves[0].turn_points >= goal:
                return moves[0]
            if chasing:
                moves = [move for move in moves if move.type != "bank"] or moves
        values, _ = self._points(state, moves)
        return moves[values.index(max(values))]

    def best(self, state: State, moves: Sequence[Move]) -> Move:
        """The best chance to win; where nothing changes that chance, the most points."""
        values = self._chances(state, moves)
        if max(values) - min(values) < _INDIFFERENT:
            return self.max_score(state, moves)
        return moves[values.index(max(values))]

    def _is_solved(self, state: State) -> bool:
        if not self.exact or len(state.players) > 2:
            return False
        unit = self.outlook.throws.unit
        first, second = state.players
        return not (first.score % unit or second.score % unit or state.turn_points % unit)

    def _chances(self, state: State, moves: Sequence[Move]) -> list[float]:
        if state.phase == "cross":
            values = [self.outlook.after_cross(state, move) for move in moves]
        elif state.phase == "keep":
            turn = self._turn(state, state.turn_points, max(move.turn_points for move in moves))
            values = [turn.value(move) for move in moves]
        else:
            values = [self._turn(state, move.turn_points, move.turn_points).value(move) for move in moves]
        return [0.0 if value < 0 else 1.0 if value > 1 else value for value in values]

    def _turn(self, state: State, least: int, most: int) -> Turn:
        unit = self.outlook.throws.unit
        origin, block = least - least // unit % _BLOCK * unit, _BLOCK * unit
        start = State(self.rules, state.players, state.current, closer=state.closer)
        return _solved_turn(self.outlook, start, origin, origin + ((most - origin) // block + 1) * block)

    def _points(self, state: State, moves: Sequence[Move]) -> tuple[list[float], bool]:
        """What the turn will bank. Once it has, nothing is to come."""
        if state.phase == "cross":
            return [0.0] * len(moves), True
        on_board, values, all_exact = state.players[state.current].on_board, [], True
        for move in moves:
            value, exact = float(move.turn_points), True
            if move.throws:
                points = rounded_points(self.rules, move.turn_points - move.points, move.points)
                value, exact = expected_points(self.rules, on_board, points, move.dice_left)
            values.append(value)
            all_exact &= exact
        return values, all_exact


def _cross_priority(state: State, move: Move) -> tuple[int, ...]:
    """The leading rival first, and a pass last."""
    if move.target is None:
        return ()
    return state.players[move.target].score, state.players[move.target].crosses


@lru_cache(maxsize=4)
def _solved_turn(outlook: Outlook, start: State, origin: int, most_points: int) -> Turn:
    return outlook.turns([start], origin, most_points)[0]


def coach_for(rules: Rules, table: Table | None = None) -> Coach:
    """Uses `table`, or else a preset's if the rules are that preset's, or else an estimate."""
    return _coach_without_table(rules) if table is None else _coach_with_table(rules, table)


@lru_cache(maxsize=16)
def _coach_without_table(rules: Rules) -> Coach:
    preset = preset_like(rules)
    return Coach(rules, None) if preset is None else _preset_coach(preset)


@lru_cache(maxsize=2)
def _coach_with_table(rules: Rules, table: Table) -> Coach:
    return Coach(rules, table)


@cache
def _preset_coach(preset: str) -> Coach:
    return Coach(PRESETS[preset].rules, shipped_table(preset))


def warm_up() -> None:
    """Compile or load every kernel and ready the presets, so that no later call waits. Call before a fork."""
    for preset in PRESETS.values():
        coach, start = coach_for(preset.rules), new_game(preset.rules, ("", ""))
        coach.advise(start)
    coach.outlook.turns([start, start], 0, 0)
