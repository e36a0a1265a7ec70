"""Turns played to win: from a state and a table to the chance of winning after each move."""

from collections.abc import Sequence
from math import exp, inf

import numpy as np

from farkle_arena.engine import Dice, Move, Player, State, must_bank, play, score

from .endings import MOVER, RIVAL, Records, Terms, fill_endings
from .estimate import estimated_table, steepness
from .lanes import LANES, Floats
from .points import offers, pace
from .table import Table
from .throws import THROWN, Throws, choices, first_bank
from .turn import solve_turns

Record = tuple[float, ...]
_NO_OFFERS = np.zeros((1, 1, 2))
_UNLIKELY = 1e-5


class Outlook:
    """Everything that is fixed for one rule set. Without a table it makes an estimate."""

    def __init__(self, throws: Throws, table: Table | None, solving: bool = False) -> None:
        self.throws = throws
        self.rules = rules = throws.rules
        self.pace = pace(throws)
        self.table = table or estimated_table(throws, self.pace)
        self._offers = offers(throws) if rules.piggyback else _NO_OFFERS
        # How far a turn is worth following. In play, an estimate has larger errors than stopping early.
        unlikely = 0.0 if solving or self.table.exact else _UNLIKELY
        self._reach = int(np.count_nonzero(self.table.chase.max(axis=1) >= unlikely))
        crosses = rules.crosses
        terms = Terms(
            spacing=self.table.spacing,
            unit=throws.unit,
            target=rules.target,
            min_bank=rules.min_bank,
            final_round=rules.ending == "final_round",
            cross_points=crosses.turn_points if crosses else inf,
            floor=-inf if rules.floor is None else rules.floor,
            steepness=steepness(throws, self.pace),
        )
        self._terms = tuple(map(float, terms))

    def endings(self, movers: Records, rivals: Records, rows: int) -> tuple[Floats, Floats]:
        """What banks and farkles are worth, in the shapes that `solve_turns` takes."""
        banks = np.empty((rows, self.rules.dice if self.rules.piggyback else 1, len(movers)))
        farkles = np.empty(len(movers))
        table = self.table
        fill_endings(table.wins, table.chase, self._offers, self._terms, movers, rivals, banks, farkles)
        return banks, farkles

    def rows_needed(self, to_goal: int, behind: int | None, wanted: int) -> int:
        """Rows enough that a cap on the turn points leaves the first `wanted` as they are.

        Past the goal, more points matter only if rivals have a final turn; the best leads by `behind`.
        Then the chance of scoring that much, times the chance of being topped, must be negligible.
        """
        horizon, top = self._reach + min(wanted, self.throws.max_rows), self.throws.rows(to_goal)
        if behind is not None:
            top = max(top, (horizon + behind // self.throws.unit) // 2)
        return min(top, horizon) + 1

    def turns(self, states: Sequence[State], origin: int, most_points: int) -> list["Turn"]:
        """The current turn of 1 to LANES states, for moves with `origin` to `most_points` turn points."""
        wanted = self.throws.rows(most_points - origin) + 1
        movers, rivals, rows = [], [], 1
        for state in states:
            mover, others, goal = self._records(state, origin, may_cross=True)
            movers.append(mover)
            rivals.append(others)
            player = state.players[state.current]
            to_goal = max(goal - player.score, first_bank(self.rules, player.on_board)) - origin
            chased = self.rules.ending == "final_round" and (playing := int(mover[-1]))
            behind = int(max(others[:playing])[0]) - player.score - origin if chased else None
            rows = max(rows, self.rows_needed(to_goal, behind, wanted))
        spare = 0 if len(states) == 1 else LANES - len(states)
        records = np.array(movers + movers[-1:] * spare, MOVER)
        banks, farkles = self.endings(records, np.array(rivals + rivals[-1:] * spare, RIVAL), rows)
        tables = solve_turns(self.throws, banks, farkles, records["must_bank"].copy(), min(wanted, rows))
        return [
            Turn(self, state, origin, tables[:, :, lane], banks[:, :, lane], farkles.item(lane))
            for lane, state in enumerate(states)
        ]

    def after_bank(self, state: State, points: int, dice_left: int, may_cross: bool = True) -> float:
        mover, others, _ = self._records(state, points, may_cross)
        record = np.array([mover], MOVER)
        record["first_bank"] = 0
        banks, _ = self.endings(record, np.array([others], RIVAL), 1)
        return banks.item(0, min(dice_left, banks.shape[1]) - 1, 0)

    def after_cross(self, state: State, move: Move) -> float:
        """A cross or a pass, valued as the bank before it would be with the cross already given."""
        players = list(play(state, move)[0].players)
        points, dice_left = state.offer or (0, 1)
        banker = players[state.current]
        players[state.current] = banker._replace(score=banker.score - points)
        return self.after_bank(state._replace(players=tuple(players)), points, dice_left, may_cross=False)

    def _records(self, state: State, origin: int, may_cross: bool) -> tuple[Record, list[Record], int]:
        """The MOVER, every RIVAL, and the goal."""
        rules, seat, closer = self.rules, state.current, state.closer
        player, others = state.players[seat], state.players[seat + 1 :] + state.players[:seat]
        playing, goal = len(others), rules.target
        if closer is not None:
            playing = (closer - seat - 1) % len(state.players)
            # Those who have played win a tie, and those still to play lose it.
            goal = max(other.score + (place >= playing) for place, other in enumerate(others))
        if rules.has_penalties:
            standing, rivals = self._with_debts(player, others, may_cross)
        else:
            standing = (0, player.score, 0)
            rivals = [(other.score, other.on_board, 0, other.score, 0) for other in others]
        on_board = player.on_board
        limits = (origin, first_bank(rules, on_board), must_bank(rules, on_board), goal, closer is not None)
        return (player.score, on_board, *standing, *limits, playing), rivals, goal

    def _with_debts(
        self, player: Player, others: Sequence[Player], may_cross: bool
    ) -> tuple[Record, list[Record]]:
        """The mover's debt and standing after a farkle, and the rivals; a cross goes to the leading one."""
        crosses, streak = self.rules.crosses, self.rules.farkle_streak
        leading = max(others, key=lambda other: other.score)
        top_score = max(player.score, leading.score)
        farkled = player
        if streak:
            farkled = player._replace(farkles=(player.farkles + 1) % streak.length)
            farkled = farkled if farkled.farkles else self._penalized(farkled, streak.penalty)
        rivals: list[Record] = []
        for other in others:
            crossed = other
            if crosses and may_cross and other is leading:
                crossed = other._replace(crosses=(other.crosses + 1) % crosses.limit)
                crossed = crossed if crossed.crosses else self._penalized(crossed, crosses.penalty)
            debt, crossed_debt = self._debt(other, top_score), self._debt(crossed, top_score)
            rivals.append((other.score, other.on_board, debt, crossed.score, crossed_debt))
        banked_debt = self._debt(player._replace(farkles=0), top_score)
        return (banked_debt, farkled.score, self._debt(farkled, top_score)), rivals

    def _penalized(self, player: Player, penalty: int) -> Player:
        left, floor = player.score - penalty, self.rules.floor
        return player._replace(score=left if floor is None else max(left, floor))

    def cross_debt(self, count: int, top_score: int) -> float:
        """A cross costs its share of the penalty, if the game lasts long enough for the rest to follow."""
        crosses = self.rules.crosses
        if not (crosses and count):
            return 0.0
        turns_left = max(0, self.rules.target - top_score) / self.pace.mean + 1
        to_come = turns_left * self.pace.cross_chance / max(crosses.limit - count, 1)
        return crosses.penalty * count / crosses.limit * (1 - exp(-2 * to_come))

    def _debt(self, player: Player, top_score: int) -> float:
        """The points that a player's crosses and run of farkles can be expected to cost."""
        streak, debt = self.rules.farkle_streak, self.cross_debt(player.crosses, top_score)
        if streak and player.farkles:
            chance = self.pace.farkle_chance
            whole_run, rest = chance**streak.length, chance ** (streak.length - player.farkles)
            debt += streak.penalty * (rest - whole_run) / (1 - whole_run)
        return debt


class Turn:
    """One solved turn. Every value is the mover's chance to win."""

    def __init__(
        self, outlook: Outlook, state: State, origin: int, table: Floats, banks: Floats, farkle: float
    ) -> None:
        self.farkle = farkle
        self._outlook, self._state, self._throws = outlook, state, outlook.throws
        self._table, self._banks = table.data, banks.data  # Memory views are the quickest to index.
        self._unit, self._top, self._columns = outlook.throws.unit, len(table) - 1, banks.shape[1]
        self._shift = self._unit // 2 - origin

    def value(self, move: Move) -> float:
        """The value of a bank, a roll or a piggyback."""
        kind, _, _, _, points, dice_left, _ = move
        row = (points + self._shift) // self._unit
        if kind != "bank":
            return self._table[row if row < self._top else self._top, THROWN + dice_left]
        if row > self._top or not self._throws.fine:
            return self._outlook.after_bank(self._state, points, dice_left)
        return self._banks[row, dice_left - 1 if self._columns > 1 else 0]

    def after_throw(self, move: Move, dice: Dice) -> float:
        """The value once the move's dice have fallen. Its mean over all throws is the move's value."""
        scored = score(self._state.rules, dice)
        if not scored.keeps:
            return self.farkle
        row, table, top = (move.turn_points + self._shift) // self._unit, self._table, self._top
        return max([table[min(row + climb, top), column] for climb, column in choices(scored, self._unit)])
