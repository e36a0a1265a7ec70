"""Turns played to win: from a state and a table to the chance of winning after each move."""

from collections.abc import Callable, Sequence
from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np

from farkle_arena.engine import Move, Offer, State, Step, after_move, must_bank, room_left, score

from .estimate import estimated_table, log_odds_per_point
from .exact.solution import Solution
from .lanes import LANES, Floats
from .payoffs import MOVER, RIVAL, GameConstants, Mover, Records, Rival, as_records, fill_payoffs, fill_shares
from .players import mover_and_rivals
from .points import TurnStats, turn_stats, valuing_offers
from .reach import by_instant_win, last_licks_chances
from .seats import rival_seats, winning_margin
from .slices import Sliced
from .tables.table import Table
from .throws import Throws
from .turn import NO_BANK, solve_turns

_NO_OFFERS = np.zeros((1, 1, 2))
_UNLIKELY = 1e-5
_TWO_PLAYER_WEIGHTS = ((1.0, -1.0), (-1.0, 1.0))


def making_evaluator(
    throws: Throws, table: Table | None, solving: bool = False, solution: Solution | None = None
) -> Sliced["Evaluator"]:
    """Without a table it makes an estimate. A `solution` replaces the table for the turns that it covers."""
    stats = turn_stats(throws)
    yield
    table = table or estimated_table(throws, stats)
    yield
    offers = (yield from valuing_offers(throws)) if throws.rules.piggyback else _NO_OFFERS
    reach = table.reach
    if throws.rules.ending == "last_licks" and throws.rules.finish != "exact":
        reach = yield from last_licks_chances(throws, reach, table.exact)
    return Evaluator(throws, table, stats, offers, reach, solving, solution)


class Evaluator:
    """Solves turns for the chance of winning, under one rule set."""

    def __init__(
        self,
        throws: Throws,
        table: Table,
        stats: TurnStats,
        offers: Floats,
        reach: Floats,
        solving: bool,
        solution: Solution | None,
    ) -> None:
        """`reach` is a rival's chance of beating a closer."""
        self.throws, self.table, self.stats, self._offers = throws, table, stats, offers
        self._reach, self.thrown = reach, throws.hands.thrown
        self.solution = solution
        self.rules = rules = throws.rules
        # Rows that a turn hardly ever reaches are left out. An estimate is rough enough to leave out more.
        unlikely = 0.0 if solving or self.table.exact else _UNLIKELY
        by_points = np.abs(table.reach - by_instant_win(throws)).max(axis=1)
        self._likely_rows = int(np.count_nonzero(by_points >= unlikely))
        crosses = rules.crosses
        constants = GameConstants(
            spacing=self.table.spacing,
            unit=throws.unit,
            target=rules.target,
            # The exact chances for last licks already allow for the minimum.
            min_bank=0 if reach is not table.reach and table.exact else rules.min_bank,
            full_farkle_penalty=rules.full_farkle_penalty,
            exact_finish=rules.finish == "exact",
            rounding=0 if throws.unrounded else throws.unit / 2,
            cross_points=crosses.turn_points if crosses else inf,
            floor=-inf if rules.floor is None else rules.floor,
            log_odds_per_point=log_odds_per_point(throws, self.stats),
            barrel=inf if rules.barrel is None else rules.barrel,
            dump_truck=inf if rules.dump_truck is None else rules.dump_truck,
            winning_margin=winning_margin(rules),
        )
        self._constants = tuple(map(float, constants))

    def payoffs(self, movers: Records, rivals: Records, rows: int) -> tuple[Floats, Floats]:
        """What banks and farkles are worth, in the shapes that `solve_turns` takes."""
        banks = np.empty((rows, self.rules.dice if self.rules.piggyback else 1, len(movers)))
        farkles = np.empty((2, len(movers)))
        fill_payoffs(
            self.table.wins, self._reach, self._offers, self._constants, movers, rivals, banks, farkles
        )
        return banks, farkles

    def landings(self, movers: Records) -> Floats | None:
        """The rows in which an exact finish lands, as `solve_turns` takes them."""
        if self.rules.finish != "exact":
            return None
        rooms = self.rules.target - movers["score"] - movers["origin"]
        return np.array([self.throws.landing_row(int(room)) for room in rooms.tolist()], np.float64)

    def rows_needed(self, to_goal: int, behind: int | None, wanted: int) -> int:
        """Rows enough that a cap on the turn points leaves the first `wanted` as they are.

        Past the goal, more points matter only if rivals have a final turn; the best leads by `behind`.
        Then the chance of scoring that much, times the chance of being topped, must be negligible.
        """
        horizon, top = self._likely_rows + min(wanted, self.throws.max_rows), self.throws.rows(to_goal)
        if self.rules.finish == "exact":
            top += 2  # The last row stands for those that pass the target.
        elif behind is not None:
            top = max(top, (horizon + behind // self.throws.unit) // 2)
        return min(top, horizon) + 1

    def turns(self, states: Sequence[State], origin: int, most_points: int) -> list["Turn"]:
        """The current turn of 1 to LANES states, for moves with `origin` to `most_points` turn points."""
        wanted = self.throws.rows(most_points - origin) + 1
        known = self.solution and self.solution.payoffs(states, origin)
        banks, farkles, landings = (*known, None) if known else self._payoffs_by_table(states, origin, wanted)
        musts = [must_bank(self.rules, state.players[state.current].on_board) for state in states]
        forced = np.array(musts + musts[-1:] * (banks.shape[2] - len(states)), np.float64)
        tables = solve_turns(self.throws, banks, farkles, forced, min(wanted, len(banks)), landings)
        solved = _Solved(origin, tables.data, banks.data, farkles.data)
        return [Turn(self, state, solved, lane) for lane, state in enumerate(states)]

    def _payoffs_by_table(
        self, states: Sequence[State], origin: int, wanted: int
    ) -> tuple[Floats, Floats, Floats | None]:
        """The banks, farkles and landings of these turns."""
        movers: list[Mover] = []
        rivals: list[Rival] = []
        rows, seats = 1, len(states[0].players)
        for state in states:
            mover, others = mover_and_rivals(state, self.stats, origin, settled=False)
            movers.append(mover)
            rivals += others + others[-1:] * (seats - 1 - len(others))  # Records are all of one length.
            to_goal, behind = max(mover.goal - mover.score, mover.least_bank) - origin, None
            if mover.replies:
                behind = max([other.score for other in others[: mover.replies]]) - mover.score - origin
            rows = max(rows, self.rows_needed(to_goal, behind, wanted))
        spare = 0 if len(states) == 1 else LANES - len(states)
        records = as_records(movers + movers[-1:] * spare, MOVER)
        their_rivals = as_records(rivals + rivals[1 - seats :] * spare, RIVAL).reshape(-1, seats - 1)
        return *self.payoffs(records, their_rivals, rows), self.landings(records)

    def bank_values(self, state: State, settled: bool = False) -> Callable[[int, int], float]:
        """The value of any bank in this turn, by its points and dice left, with no rounding to rows."""
        mover, others = mover_and_rivals(state, self.stats, 0, settled)
        movers, rivals = as_records([mover], MOVER), as_records(others, RIVAL)[None]
        movers["least_bank"] = 0

        def after_bank(points: int, dice_left: int) -> float:
            banker = movers.copy()  # Threads share a turn.
            banker["origin"] = points
            banks, _ = self.payoffs(banker, rivals, 1)
            return banks.item(0, min(dice_left, banks.shape[1]) - 1, 0)

        return after_bank

    def after_cross(self, state: State, move: Move) -> float:
        """A cross or a pass, valued as the bank before it would be with the cross already given."""
        if self.solution and self.solution.covers(state):
            return self.solution.after_cross(state, move)
        players = list(after_move(state, move).players)
        offer, banker = state.offer or Offer(0, 1), players[state.current]
        players[state.current] = banker._replace(score=banker.score - offer.points)
        after_bank = self.bank_values(state._replace(players=tuple(players)), settled=True)
        return after_bank(offer.points, offer.dice_left)

    def weights(self, state: State) -> tuple[float, ...]:
        """By seat, how its chance changes when the mover's rises by 1. The rivals' weights add up to -1."""
        seats, weights = rival_seats(state), [0.0] * len(state.players)
        shares = [1.0]
        if len(seats) > 1:
            mover, others = mover_and_rivals(state, self.stats, 0, settled=True)
            filled = np.empty(len(seats))
            records = as_records([mover], MOVER), as_records(others, RIVAL)[None]
            fill_shares(self.table.wins, self._reach, self._constants, *records, filled)
            shares = filled.tolist()
        weights[state.current] = 1.0
        for seat, share in zip(seats, shares, strict=True):
            weights[seat] = -share
        return tuple(weights)


class _Solved(NamedTuple):
    """Turns solved side by side, with the lane as the last index. Memory views are the quickest to index."""

    origin: int  # The turn points of row 0.
    tables: Any
    banks: Any
    farkles: Any


class Turn:
    """One solved turn. Every value is the mover's chance to win."""

    def __init__(self, evaluator: Evaluator, state: State, solved: _Solved, lane: int) -> None:
        self._evaluator, self._state, self._lane = evaluator, state, lane
        self._throws = throws = evaluator.throws
        self._table, self._banks, self._farkles = solved.tables, solved.banks, solved.farkles
        self._unit, self._shift = throws.unit, throws.unit // 2 - solved.origin
        self._after_bank: Callable[[int, int], float] | None = None
        self.farkle: float = solved.farkles[0, lane]
        # The highest row, and the highest row from which the player may throw.
        self._top = self._last_throw = len(solved.tables) - 1
        if (room := room_left(state.rules, state.players[state.current])) is not None:
            self._last_throw = min(self._top, ceil(throws.landing_row(room - solved.origin)) - 1)

    def weights(self) -> tuple[float, ...]:
        """See `Evaluator.weights`."""
        state = self._state
        return (
            _TWO_PLAYER_WEIGHTS[state.current] if len(state.players) == 2 else self._evaluator.weights(state)
        )

    def value(self, move: Move) -> float:
        """The value of a bank, a roll or a piggyback."""
        row, evaluator = (move.turn_points + self._shift) // self._unit, self._evaluator
        value: float
        if move.type != "bank":
            hand = self._throws.hands.number(move) if move.sun_die_left or move.flash else move.dice_left
            row = row if row < self._last_throw else self._last_throw
            value = self._table[row, evaluator.thrown + hand, self._lane]
        elif row <= self._top and self._throws.unrounded:
            value = self._banks[row, move.dice_left - 1 if evaluator.rules.piggyback else 0, self._lane]
        else:
            self._after_bank = self._after_bank or evaluator.bank_values(self._state)
            value = self._after_bank(move.turn_points, move.dice_left)
        return value

    def after_throw(self, move: Move, step: Step) -> float:
        """The value once the move's dice have fallen. Its mean over all throws is the move's value."""
        dice, table, top, lane = step.dice, self._table, self._top, self._lane
        if move.flash and move.flash in dice:
            return self.value(move)
        row, best = min((move.turn_points + self._shift) // self._unit, self._last_throw), NO_BANK
        for gain, column in self._throws.choices(dice, step.after.sun_die):
            if (kept := table[row + gain if row + gain < top else top, column, lane]) > best:
                best = kept
        if best > NO_BANK:  # Otherwise nothing scores, or every keep passes the target.
            return best
        rules = self._state.rules
        if rules.has_instant_wins and (special := score(rules, dice).special):
            return float(special == "instant_win")
        return float(self._farkles[int(len(dice) == rules.dice), lane])
