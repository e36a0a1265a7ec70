"""Turns played to win: from a state and a table to the chance of winning after each move."""

from collections.abc import Callable, Sequence
from math import ceil, exp, inf
from typing import Any, NamedTuple

import numpy as np

from farkle_arena.engine import Move, Offer, Player, State, Step, after_move, must_bank, room_left, score

from .chase import by_instant_win, licking
from .endings import MOVER, RIVAL, Mover, Records, Rival, Terms, as_records, fill_endings, fill_shares
from .estimate import estimated_table, steepness
from .exact.solution import Solution
from .lanes import LANES, Floats
from .points import Pace, pace, valuing_offers
from .seats import last_turn, replies_to_closing, rival_seats
from .slices import Sliced
from .tables.table import Table
from .throws import Throws, first_bank
from .turn import NO_BANK, solve_turns

_NO_OFFERS = np.zeros((1, 1, 2))
_UNLIKELY = 1e-5
_DUEL_STAKES = ((1.0, -1.0), (-1.0, 1.0))


def making_outlook(
    throws: Throws, table: Table | None, solving: bool = False, solution: Solution | None = None
) -> Sliced["Outlook"]:
    """Without a table it makes an estimate. A `solution` has the last word on the turns that it covers."""
    its_pace = pace(throws)
    yield
    table = table or estimated_table(throws, its_pace)
    yield
    offers = (yield from valuing_offers(throws)) if throws.rules.piggyback else _NO_OFFERS
    chase = table.chase
    if throws.rules.ending == "last_licks" and throws.rules.finish != "exact":
        chase = yield from licking(throws, chase, table.exact)
    return Outlook(throws, table, its_pace, offers, chase, solving, solution)


class Outlook:
    """All that the chances of winning depend on, and that is fixed for one rule set."""

    def __init__(
        self,
        throws: Throws,
        table: Table,
        pace: Pace,
        offers: Floats,
        chase: Floats,
        solving: bool,
        solution: Solution | None,
    ) -> None:
        """`chase` is a rival's chance of beating a closer."""
        self.throws, self.table, self.pace, self._offers = throws, table, pace, offers
        self._chase, self.thrown = chase, throws.hands.thrown
        self.solution = solution
        self.rules = rules = throws.rules
        # How far a turn is worth following. In play, an estimate has larger errors than stopping early.
        unlikely = 0.0 if solving or self.table.exact else _UNLIKELY
        by_points = np.abs(table.chase - by_instant_win(throws)).max(axis=1)
        self._reach = int(np.count_nonzero(by_points >= unlikely))
        crosses = rules.crosses
        terms = Terms(
            spacing=self.table.spacing,
            unit=throws.unit,
            target=rules.target,
            min_bank=0 if chase is not table.chase and table.exact else rules.min_bank,  # See `licking`.
            full_farkle_penalty=rules.full_farkle_penalty,
            exact_finish=rules.finish == "exact",
            rounding=0 if throws.fine else throws.unit / 2,
            cross_points=crosses.turn_points if crosses else inf,
            floor=-inf if rules.floor is None else rules.floor,
            steepness=steepness(throws, self.pace),
        )
        self._terms = tuple(map(float, terms))

    def endings(self, movers: Records, rivals: Records, rows: int) -> tuple[Floats, Floats]:
        """What banks and farkles are worth, in the shapes that `solve_turns` takes."""
        banks = np.empty((rows, self.rules.dice if self.rules.piggyback else 1, len(movers)))
        farkles = np.empty((2, len(movers)))
        fill_endings(self.table.wins, self._chase, self._offers, self._terms, movers, rivals, banks, farkles)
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
        horizon, top = self._reach + min(wanted, self.throws.max_rows), self.throws.rows(to_goal)
        if self.rules.finish == "exact":
            top += 2  # The last row stands for those that pass the target.
        elif behind is not None:
            top = max(top, (horizon + behind // self.throws.unit) // 2)
        return min(top, horizon) + 1

    def turns(self, states: Sequence[State], origin: int, most_points: int) -> list["Turn"]:
        """The current turn of 1 to LANES states, for moves with `origin` to `most_points` turn points."""
        wanted = self.throws.rows(most_points - origin) + 1
        known = self.solution and self.solution.endings(states, origin)
        banks, farkles, landings = (*known, None) if known else self._endings_by_table(states, origin, wanted)
        musts = [must_bank(self.rules, state.players[state.current].on_board) for state in states]
        forced = np.array(musts + musts[-1:] * (banks.shape[2] - len(states)), np.float64)
        tables = solve_turns(self.throws, banks, farkles, forced, min(wanted, len(banks)), landings)
        solved = _Solved(origin, tables.data, banks.data, farkles.data)
        return [Turn(self, state, solved, lane) for lane, state in enumerate(states)]

    def _endings_by_table(
        self, states: Sequence[State], origin: int, wanted: int
    ) -> tuple[Floats, Floats, Floats | None]:
        """The banks, farkles and landings of these turns."""
        movers: list[Mover] = []
        rivals: list[Rival] = []
        rows, seats = 1, len(states[0].players)
        for state in states:
            mover, others = self._contenders(state, origin, may_cross=True)
            movers.append(mover)
            rivals += others + others[-1:] * (seats - 1 - len(others))  # Records are all of one length.
            to_goal, behind = max(mover.goal - mover.score, mover.first_bank) - origin, None
            if mover.replies:
                behind = max([other.score for other in others[: mover.replies]]) - mover.score - origin
            rows = max(rows, self.rows_needed(to_goal, behind, wanted))
        spare = 0 if len(states) == 1 else LANES - len(states)
        records = as_records(movers + movers[-1:] * spare, MOVER)
        their_rivals = as_records(rivals + rivals[1 - seats :] * spare, RIVAL).reshape(-1, seats - 1)
        return *self.endings(records, their_rivals, rows), self.landings(records)

    def banking(self, state: State, may_cross: bool = True) -> Callable[[int, int], float]:
        """The value of any bank in this turn, by its points and dice left, with no rounding to rows."""
        mover, others = self._contenders(state, 0, may_cross)
        movers, rivals = as_records([mover], MOVER), as_records(others, RIVAL)[None]
        movers["first_bank"] = 0

        def after_bank(points: int, dice_left: int) -> float:
            banker = movers.copy()  # Threads share a turn.
            banker["origin"] = points
            banks, _ = self.endings(banker, rivals, 1)
            return banks.item(0, min(dice_left, banks.shape[1]) - 1, 0)

        return after_bank

    def after_cross(self, state: State, move: Move) -> float:
        """A cross or a pass, valued as the bank before it would be with the cross already given."""
        if self.solution and self.solution.covers(state):
            return self.solution.after_cross(state, move)
        players = list(after_move(state, move).players)
        offer, banker = state.offer or Offer(0, 1), players[state.current]
        players[state.current] = banker._replace(score=banker.score - offer.points)
        after_bank = self.banking(state._replace(players=tuple(players)), may_cross=False)
        return after_bank(offer.points, offer.dice_left)

    def stakes(self, state: State) -> tuple[float, ...]:
        """By seat, what each gains when the mover's chance gains 1. The others' shares of the loss add up."""
        seats, stakes = rival_seats(state), [0.0] * len(state.players)
        shares = [1.0]
        if len(seats) > 1:
            (mover, others), filled = self._contenders(state, 0, may_cross=False), np.empty(len(seats))
            records = as_records([mover], MOVER), as_records(others, RIVAL)[None]
            fill_shares(self.table.wins, self._chase, self._terms, *records, filled)
            shares = filled.tolist()
        stakes[state.current] = 1.0
        for seat, share in zip(seats, shares, strict=True):
            stakes[seat] = -share
        return tuple(stakes)

    def _contenders(self, state: State, origin: int, may_cross: bool) -> tuple[Mover, list[Rival]]:
        """The mover, and the others in playing order."""
        rules, player, seats = self.rules, state.players[state.current], rival_seats(state)
        others = [state.players[seat] for seat in seats]
        if state.closer is None:
            to_play, replies, goal = len(others), replies_to_closing(state, seats), rules.target
        else:
            to_play, goal = last_turn(state, seats)
            replies = to_play
        farkled, fully_farkled, debt, farkled_debt = player.score, player.score, 0.0, 0.0
        if rules.has_penalties:
            leading = others[0] if len(others) == 1 else max(others, key=lambda other: other.score)
            top_score, (farkled, run) = max(player.score, leading.score), self._farkled(player)
            fully_farkled = self._penalized(farkled, rules.full_farkle_penalty)
            debt = self.cross_debt(player.crosses, top_score)
            farkled_debt = self._debt(player.crosses, run, top_score) if run else debt
            rivals = [self._rival(other, may_cross and other is leading, top_score) for other in others]
        else:
            rivals = [Rival(other.score, other.on_board, 0.0, other.score, 0.0) for other in others]
        mover = Mover(
            score=player.score,
            on_board=player.on_board,
            debt=debt,
            farkled_score=farkled,
            farkled_debt=farkled_debt,
            fully_farkled_score=fully_farkled,
            origin=origin,
            first_bank=first_bank(rules, player.on_board),
            must_bank=must_bank(rules, player.on_board),
            goal=goal,
            cross_relief=self._cross_relief(state, seats, rivals, goal) if to_play else 0,
            last_turn=state.closer is not None,
            rivals=to_play,
            replies=replies,
        )
        return mover, rivals

    def _cross_relief(self, state: State, seats: list[int], rivals: list[Rival], goal: int) -> int:
        """Once there is a closer, how far the mover's cross would lower the total that keeps them alive."""
        if state.closer is None or not self.rules.crosses:
            return 0
        players = list(state.players)
        for seat, rival in zip(seats, rivals, strict=True):
            players[seat] = players[seat]._replace(score=rival.crossed_score)
        return goal - last_turn(state._replace(players=tuple(players)), seats)[1]

    def _farkled(self, player: Player) -> tuple[int, int]:
        """The player's score and run of farkles after one more."""
        streak = self.rules.farkle_streak
        if not streak:
            return player.score, 0
        run = (player.farkles + 1) % streak.length
        return player.score if run else self._penalized(player.score, streak.penalty), run

    def _rival(self, player: Player, gets_cross: bool, top_score: int) -> Rival:
        crosses, crossed, count = self.rules.crosses, player.score, player.crosses
        crossed_debt = debt = self._debt(count, player.farkles, top_score)
        if crosses and gets_cross:
            count = (count + 1) % crosses.limit
            crossed = crossed if count else self._penalized(crossed, crosses.penalty)
            crossed_debt = self._debt(count, player.farkles, top_score)
        return Rival(player.score, player.on_board, debt, crossed, crossed_debt)

    def _penalized(self, points: int, penalty: int) -> int:
        """A score after a penalty."""
        return points - penalty if self.rules.floor is None else max(points - penalty, self.rules.floor)

    def cross_debt(self, count: int, top_score: int) -> float:
        """The points that `count` crosses cost: their share of the penalty, if the rest come in time."""
        crosses = self.rules.crosses
        if not (crosses and count):
            return 0.0
        turns_left = max(0, self.rules.target - top_score) / self.pace.mean + 1
        to_come = turns_left * self.pace.cross_chance / max(crosses.limit - count, 1)
        return crosses.penalty * count / crosses.limit * (1 - exp(-2 * to_come))

    def _debt(self, crosses: int, farkles: int, top_score: int) -> float:
        """The points that a player's crosses and run of farkles can be expected to cost."""
        streak, debt = self.rules.farkle_streak, self.cross_debt(crosses, top_score)
        if streak and farkles:
            chance = self.pace.farkle_chance
            whole_run, rest = chance**streak.length, chance ** (streak.length - farkles)
            debt += streak.penalty * (rest - whole_run) / (1 - whole_run)
        return debt


class _Solved(NamedTuple):
    """Turns solved side by side, with the lane as the last index. Memory views are the quickest to index."""

    origin: int  # The turn points of row 0.
    tables: Any
    banks: Any
    farkles: Any


class Turn:
    """One solved turn. Every value is the mover's chance to win."""

    def __init__(self, outlook: Outlook, state: State, solved: _Solved, lane: int) -> None:
        self._outlook, self._state, self._lane = outlook, state, lane
        self._throws = throws = outlook.throws
        self._table, self._banks, self._farkles = solved.tables, solved.banks, solved.farkles
        self._unit, self._shift = throws.unit, throws.unit // 2 - solved.origin
        self._after_bank: Callable[[int, int], float] | None = None
        self.farkle: float = solved.farkles[0, lane]
        self._top = self._last_throw = len(solved.tables) - 1  # The highest row, and that to throw from.
        if (room := room_left(state.rules, state.players[state.current])) is not None:
            self._last_throw = min(self._top, ceil(throws.landing_row(room - solved.origin)) - 1)

    def stakes(self) -> tuple[float, ...]:
        """By seat, what each gains when the mover's chance gains 1."""
        state = self._state
        return _DUEL_STAKES[state.current] if len(state.players) == 2 else self._outlook.stakes(state)

    def value(self, move: Move) -> float:
        """The value of a bank, a roll or a piggyback."""
        row, outlook = (move.turn_points + self._shift) // self._unit, self._outlook
        value: float
        if move.type != "bank":
            hand = self._throws.hands.number(move) if move.sun_die_left or move.flash else move.dice_left
            row = row if row < self._last_throw else self._last_throw
            value = self._table[row, outlook.thrown + hand, self._lane]
        elif row <= self._top and self._throws.fine:
            value = self._banks[row, move.dice_left - 1 if outlook.rules.piggyback else 0, self._lane]
        else:
            self._after_bank = self._after_bank or outlook.banking(self._state)
            value = self._after_bank(move.turn_points, move.dice_left)
        return value

    def after_throw(self, move: Move, step: Step) -> float:
        """The value once the move's dice have fallen. Its mean over all throws is the move's value."""
        dice, table, top, lane = step.dice, self._table, self._top, self._lane
        if move.flash and move.flash in dice:
            return self.value(move)
        row, best = min((move.turn_points + self._shift) // self._unit, self._last_throw), NO_BANK
        for climb, column in self._throws.choices(dice, step.after.sun_die):
            if (kept := table[row + climb if row + climb < top else top, column, lane]) > best:
                best = kept
        if best > NO_BANK:  # Otherwise nothing scores, or every keep passes the target.
            return best
        rules = self._state.rules
        if rules.has_instant_wins and (special := score(rules, dice).special):
            return float(special == "instant_win")
        return float(self._farkles[int(len(dice) == rules.dice), lane])
