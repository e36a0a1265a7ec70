"""The exact chances of two players under rules with offers and crosses, and what they make a bank worth.

A player's index encodes their crosses, and their score or that they are off the board. A turn starts from two
player indices and perhaps an offer. The rules are those of `five-dice`, or differ from them only in numbers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_arena.engine import Move, Player, State, after_move, first_bank, new_game
from farkle_arena.solver.lanes import LANES, Floats, compiled
from farkle_arena.solver.seats import rival_seats
from farkle_arena.solver.throws import Throws
from farkle_arena.solver.turn import NO_BANK, solve_turn

Chances = NDArray[np.float32]
Indices = NDArray[np.int64]
Offers = NDArray[np.uint16]

CERTAIN = 65535  # A chance of 1 among the offers, which are thus within 8e-6.


class Layout(NamedTuple):
    """How players are indexed and offers are stored. Points are counted in rows of a turn's table.

    A player's index is crosses * (goal + 1), plus 0 for off the board or else 1 + the score.
    """

    goal: int
    counts: int  # How many different numbers of crosses a player can have.
    cross_rows: int  # The least bank that may give a cross.
    opening_rows: int
    least_rows: int  # The least bank on the board.
    crossed: Indices  # For each player index, the index after a cross.
    starts: Indices  # See `offer_index`.
    sure: Floats  # By dice - 1: the chance of coming to a bank, for one who has enough points to win.

    @property
    def size(self) -> int:
        return len(self.crossed)

    @property
    def offers_shape(self) -> tuple[int, int]:
        """The last pair of scores has one row. No offer has all the dice, since those must be thrown."""
        return int(self.starts[-1, -1]) + self.counts**2, len(self.sure) - 1


def layout_for(throws: Throws) -> Layout:
    rules = throws.rules
    if rules.crosses is None:
        raise ValueError("These rules have no crosses.")
    goal, counts = throws.rows(rules.target), rules.crosses.limit
    unharmed = np.arange(goal + 1)
    penalized = np.maximum(unharmed - throws.rows(rules.crosses.penalty), unharmed > 0)
    scores = np.arange(goal)
    lengths = (goal - np.maximum.outer(scores, scores)) * counts**2
    return Layout(
        goal=goal,
        counts=counts,
        cross_rows=throws.rows(rules.crosses.turn_points),
        opening_rows=throws.rows(first_bank(rules)),
        least_rows=throws.rows(rules.min_bank),
        crossed=np.concatenate([np.arange(goal + 1, counts * (goal + 1)), penalized]),
        starts=lengths.cumsum().reshape(goal, goal) - lengths,
        sure=solve_turn(throws, np.ones(1))[0].copy(),
    )


@compiled
def offer_index(layout: Layout, score: int, crosses: int, taker_score: int, taker_crosses: int) -> int:
    """Where the offers of one turn begin, by the score before it. Each further row is one more of points.

    They end where the points would win the game for either player.
    """
    length = layout.goal - max(score, taker_score)
    start: int = layout.starts[score, taker_score]
    return start + (crosses * layout.counts + taker_crosses) * length


class Solution:
    """`wins[mover, other]` is the mover's chance with no offer, and `offers` has that of a piggyback."""

    def __init__(self, throws: Throws, wins: Chances, offers: memoryview) -> None:
        self.wins, self._layout = wins, layout_for(throws)
        self._unit, self._dice = throws.unit, throws.rules.dice
        self._offers = np.frombuffer(offers.toreadonly(), np.uint16).reshape(-1, self._dice - 1)
        self._fields: Any = tuple(self._layout)  # A plain tuple is quicker to pass to a kernel.

    def covers(self, state: State) -> bool:
        """Whether two are playing, and play could have led to their scores and the points in hand."""
        offer, banked = state.offer, state.players[state.current].score
        if self._position(state) is None or (offer.points if offer else state.turn_points) % self._unit:
            return False
        return not (
            offer and state.phase == "cross" and (offer.points > banked or offer.dice_left == self._dice)
        )

    def payoffs(self, states: Sequence[State], origin: int) -> tuple[Floats, Floats] | None:
        """What banks and farkles are worth, as `solve_turns` takes them: from `origin` points to a win.

        None unless it covers all of these turns.
        """
        positions = [position for position in map(self._position, states) if position]
        if len(positions) < len(states) or origin % self._unit:
            return None
        goal, first = self._layout.goal, min(origin // self._unit, self._layout.goal)
        lowest = max(min([mover % (goal + 1) for mover, _ in positions]) - 1, 0)
        if len(positions) > 1:
            positions += positions[-1:] * (LANES - len(positions))
        return self._filled(positions, first, max(goal - lowest - first, 0) + 1, may_cross=True)

    def after_cross(self, state: State, move: Move) -> float:
        """The banker's chance after a cross or a pass, in a state that it covers."""
        position = self._position(after_move(state, move))
        assert position is not None
        taker, banker = position
        if state.offer is None:
            return 1 - self.wins.item(taker, banker)
        rows = state.offer.points // self._unit
        banks, _ = self._filled([(banker - rows, taker)], rows, 1, may_cross=False)
        return banks.item(0, state.offer.dice_left - 1, 0)

    def _filled(
        self, positions: list[tuple[int, int]], first: int, rows: int, may_cross: bool
    ) -> tuple[Floats, Floats]:
        banks, farkles = np.empty((rows, self._dice, len(positions))), np.empty((2, len(positions)))
        _fill_payoffs(
            self._fields, self.wins, self._offers, np.array(positions), first, may_cross, banks, farkles
        )
        return banks, farkles

    def _position(self, state: State) -> tuple[int, int] | None:
        """The player indices of the mover and of the other player."""
        if len(rivals := rival_seats(state)) != 1:
            return None
        mover, other = (
            self._player_index(state.players[state.current]),
            self._player_index(state.players[rivals[0]]),
        )
        return None if mover is None or other is None else (mover, other)

    def _player_index(self, player: Player) -> int | None:
        goal, (score, rest) = self._layout.goal, divmod(player.score, self._unit)
        if rest or not (
            0 <= score < (goal if player.on_board else 1) and player.crosses < self._layout.counts
        ):
            return None
        return player.crosses * (goal + 1) + player.on_board + score


def warm_up_solutions(throws: Throws) -> None:
    """Compile or load the kernel, on a position that reads no offer."""
    blank = Solution(throws, np.zeros((1, 1), np.float32), memoryview(b""))
    blank.payoffs([new_game(throws.rules, ("", ""))], throws.rules.target)


@compiled
def _fill_payoffs(
    fields: tuple[int, int, int, int, int, Indices, Indices, Floats],
    wins: Chances,
    offers: Offers,
    positions: Indices,
    first: int,
    may_cross: bool,
    banks: Floats,
    farkles: Floats,
) -> None:
    """Fill `banks` (row, dice left - 1, lane) from `first` rows of points up, and `farkles`."""
    layout = Layout(*fields)
    goal, sure, (rows, dice, lanes) = layout.goal, layout.sure, banks.shape
    banks[:] = 1.0
    for lane in range(lanes):
        mover, other = positions[lane, 0], positions[lane, 1]
        farkles[:, lane] = 1 - np.float64(wins[other, mover])
        crosses, rank = divmod(mover, goal + 1)
        score, least = max(rank - 1, 0), layout.least_rows if rank else layout.opening_rows
        end = min(first + rows, goal - score)
        for points in range(first, end):
            for column in range(dice):
                banks[points - first, column, lane] = NO_BANK
        for crossing in range(1 + may_cross):
            taker = layout.crossed[other] if crossing else other
            taker_crosses, taker_rank = divmod(taker, goal + 1)
            filed = offer_index(layout, score, crosses, max(taker_rank - 1, 0), taker_crosses)
            for points in range(max(first, least, layout.cross_rows * crossing), end):
                banker = crosses * (goal + 1) + 1 + score + points
                afresh = np.float64(wins[taker, banker])
                for column in range(dice):
                    if taker_rank == 0 or column == dice - 1:
                        taken = 0.0
                    elif taker_rank - 1 + points < goal:
                        taken = offers[filed + points, column] * (1 / CERTAIN)
                    else:
                        taken = 1 - (1 - sure[column]) * wins[banker, taker]
                    cell = points - first, column, lane
                    banks[cell] = max(banks[cell], 1 - max(afresh, taken))
