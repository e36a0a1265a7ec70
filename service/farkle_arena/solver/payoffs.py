"""What each way of ending a turn is worth: the chance to win after a farkle, and after every bank.

With two players, and no offers or pending penalties, each is one look-up in the table. The rest is estimated:

- The next player either banks a typical amount from an offer, or farkles.
- A pending penalty is taken off the score (see `players`).
- With several rivals, their two-player odds against the mover are added up.
"""

from collections.abc import Sequence
from itertools import chain
from math import ceil, exp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .lanes import Floats, compiled
from .turn import NO_BANK

Records = NDArray[Any]


class Mover(NamedTuple):
    """The player whose turn it is."""

    score: int
    on_board: bool
    pending: float  # The penalty points that the player can expect after a bank.
    farkled_score: int
    farkled_pending: float
    fully_farkled_score: int  # After a farkle with all the dice.
    origin: int  # The turn points of row 0.
    least_bank: int  # The fewest turn points that may be banked.
    must_bank: bool
    goal: int  # The total that wins, or that leaves each rival one turn to top it.
    cross_discount: int  # How much lower the goal is for a bank that gives a cross.
    last_turn: bool  # Anything short of the goal loses.
    rivals: int  # How many are still to play. They are listed in playing order.
    replies: int  # How many of them would still play if the mover reached the goal.


class Rival(NamedTuple):
    """Another player, as they are and as they would be with a cross from the mover."""

    score: int
    on_board: bool
    pending: float
    crossed_score: int
    crossed_pending: float
    overtake_loss: int  # The points lost if the mover's bank passes `score`.
    knock_back_loss: int  # The points lost if it equals `score`.


# The same as records of floats, for the kernel.
MOVER = np.dtype([(field, np.float64) for field in Mover._fields])
RIVAL = np.dtype([(field, np.float64) for field in Rival._fields])


def as_records(players: Sequence[Mover] | Sequence[Rival], kind: np.dtype[Any]) -> Records:
    """The players as an array of records. This is several times quicker than giving numpy the tuples."""
    return np.array([*chain.from_iterable(players)], np.float64).view(kind)


class GameConstants(NamedTuple):
    """The rules and scales that the kernel needs, all as floats."""

    spacing: float
    unit: float
    target: float
    min_bank: float
    full_farkle_penalty: float
    exact_finish: float
    rounding: float  # How far short of the target the row lies that stands for it, at most.
    cross_points: float
    floor: float
    log_odds_per_point: float
    barrel: float  # Infinite if there is none, as is `dump_truck`.
    dump_truck: float
    winning_margin: float  # See the function of this name in `seats`.


@compiled
def _pairwise(
    wins: Floats,
    game: GameConstants,
    later: bool,
    mover: float,
    mover_on: float,
    other: float,
    other_on: float,
) -> float:
    """The mover's chance, between the table's scores by interpolation and below them by log-odds.

    `later` is whether the mover comes after the other in a round of equal turns.
    """
    last = wins.shape[1] - 1
    down = min(1 + max(mover, 0.0) / game.spacing, last) if mover_on else 0.0
    across = min(1 + max(other, 0.0) / game.spacing, last) if other_on else 0.0
    row, column = min(int(down), last - 1), min(int(across), last - 1)
    down, across = down - row, across - column
    row += len(wins) - 1 - last if later else 0
    near = wins[row, column] * (1 - across) + wins[row, column + 1] * across
    far = wins[row + 1, column] * (1 - across) + wins[row + 1, column + 1] * across
    chance: float = near * (1 - down) + far * down
    if game.floor < 0 and min(mover, other) < 0:
        odds = exp(max(-30.0, min(30.0, game.log_odds_per_point * (min(mover, 0.0) - min(other, 0.0)))))
        return chance * odds / (chance * odds + (1 - chance))
    return chance


@compiled
def _rows_to_top(game: GameConstants, lead: float, in_hand: float, most: int) -> int:
    """The rows that a player with `in_hand` turn points must add to beat a lead, up to `most`."""
    return ceil(min(max(max(lead + game.winning_margin, game.min_bank) - in_hand, 0.0) / game.unit, most))


@compiled
def _to_finish(
    reach: Floats,
    game: GameConstants,
    banker: float,
    taker: float,
    offered: float,
    final: bool,
    closing: bool,
) -> tuple[int, float]:
    """The rows that an offer's taker must add to reach the goal, and the chance of winning from there.

    It is `final` if the banker would have no turn to reply in.
    """
    furthest = len(reach) - 1
    needed = _rows_to_top(game, (banker if closing else game.target - 1) - taker, offered, furthest)
    if closing or final or game.exact_finish:
        return needed, 1.0
    banked = offered + max(needed, 1) * game.unit
    lead = taker + banked - banker
    afresh = reach[_rows_to_top(game, lead, 0.0, furthest), -1]
    return needed, 1 - max(afresh, reach[_rows_to_top(game, lead, banked, furthest), 1])


@compiled
def fill_payoffs(
    wins: Floats,
    reach: Floats,
    offers: Floats,
    numbers: tuple[float, ...],
    movers: Records,
    rivals: Records,
    banks: Floats,
    farkles: Floats,
) -> None:
    """Fill `banks` (row, dice left - 1, lane) and `farkles` (plain or full, lane), one mover a lane."""
    game = GameConstants(*numbers)  # A plain tuple is quicker to pass in.
    rows, columns, _ = banks.shape
    all_dice, furthest = reach.shape[1] - 1, len(reach) - 1
    for lane in range(len(movers)):
        mover = movers[lane]
        # Row -1 stands for a farkle, and row -2 for a farkle with all the dice.
        for row in range(-2 if game.full_farkle_penalty else -1, rows):
            banked = row >= 0
            points = mover.origin + row * game.unit if banked else 0.0
            farkled_score = mover.farkled_score if row == -1 else mover.fully_farkled_score
            total = mover.score + points if banked else farkled_score
            lands = game.exact_finish > 0 and total >= game.target - (game.rounding if row > 0 else 0.0)
            total = game.target if lands else total
            if banked:
                total = game.barrel if game.barrel <= total < game.target else total
                total = 0.0 if total == game.dump_truck else total
            adjusted = total - (mover.pending if banked else mover.farkled_pending)
            on_board = 1.0 if banked else mover.on_board
            crossed = banked and points >= game.cross_points
            closing = total >= mover.goal - (mover.cross_discount if crossed else 0.0)
            chance, playing, offered = 1.0, int(mover.rivals), False
            if banked and points < mover.least_bank and not lands:
                chance, playing = NO_BANK, 0
            elif mover.last_turn and not closing:
                chance, playing = 0.0, 0
            elif closing:
                playing = int(mover.replies)
            for seat in range(playing - 1, -1, -1):
                rival = rivals[lane, seat]
                score = rival.crossed_score if crossed else rival.score
                if banked and total >= rival.score:
                    score -= rival.overtake_loss if total > rival.score else rival.knock_back_loss
                other = score - (rival.crossed_pending if crossed else rival.pending)
                later = seat < mover.replies
                if closing:
                    needed = furthest if lands else _rows_to_top(game, total - score, 0.0, furthest)
                    rival_wins = reach[needed, all_dice if rival.on_board else 0]
                else:
                    rival_wins = _pairwise(wins, game, later, other, rival.on_board, adjusted, on_board)
                offered = seat == 0 and columns > 1 and points > 0 and rival.on_board > 0
                if game.exact_finish and (lands or score + points >= game.target):
                    offered = False
                if not offered:
                    chance = _with_rival(chance, rival_wins, closing)
                    continue
                missed = 0.0 if closing else 1 - _pairwise(wins, game, not later, adjusted, 1.0, other, 1.0)
                offer = min(int(points / game.unit), len(offers) - 1)
                final = later if len(wins) > wins.shape[1] else not later
                needed, reward = _to_finish(reach, game, total, score, points, final, closing)
                for column in range(columns):
                    # The taker plays to finish the game in this turn, or else for points.
                    taken = missed + reach[needed, column + 1] * (reward - missed)
                    if not closing and needed > 1:
                        gained = other + offers[offer, column, 1]
                        made = 1 - _pairwise(wins, game, not later, adjusted, 1.0, gained, 1.0)
                        taken = max(taken, missed + offers[offer, column, 0] * (made - missed))
                    banks[row, column, lane] = _with_rival(chance, max(rival_wins, taken), closing)
            if not banked:
                farkles[-1 - row, lane] = chance
                if not game.full_farkle_penalty:
                    farkles[1, lane] = chance
            elif not offered:
                for column in range(columns):
                    banks[row, column, lane] = chance


@compiled
def _with_rival(chance: float, rival_wins: float, closing: bool) -> float:
    """The chance with one more rival, who alone would beat the mover with probability `rival_wins`."""
    if closing or chance == 1:
        return chance * (1 - rival_wins)
    return chance * (1 - rival_wins) / max(1 - rival_wins + chance * rival_wins, 1e-300)


@compiled
def fill_shares(
    wins: Floats, reach: Floats, numbers: tuple[float, ...], movers: Records, rivals: Records, shares: Floats
) -> None:
    """Fill `shares` with each rival's chance, given that the one mover does not win."""
    game, mover, others = GameConstants(*numbers), movers[0], rivals[0]
    count, to_play, top = len(shares), int(mover.rivals), len(reach) - 1
    if mover.last_turn:
        leader, shares[:] = count - 1, 0.0
        for index in range(count - 1, -1, -1):  # Of equals, one who has played holds the lead.
            if others[index].score + (index >= to_play) >= others[leader].score + (leader >= to_play):
                leader = index
        untopped = 1.0  # By those who play later.
        for index in range(to_play - 1, -1, -1):
            needed = _rows_to_top(game, others[leader].score - others[index].score, 0.0, top)
            tops = reach[needed, -1 if others[index].on_board else 0]
            shares[index] = tops * untopped if index != leader else 0.0
            untopped -= shares[index]
        shares[leader] = untopped
        return
    shares[:] = 1.0
    for index in range(count):
        rival, later = others[index], index < mover.replies
        adjusted, on_board = rival.score - rival.pending, rival.on_board
        beats = _pairwise(wins, game, later, adjusted, on_board, mover.score - mover.pending, mover.on_board)
        shares[index] = _with_rival(shares[index], 1 - beats, False)
        for following in range(index + 1, count):
            other, across = others[following], later and following >= mover.replies
            beats = _pairwise(
                wins, game, across, adjusted, on_board, other.score - other.pending, other.on_board
            )
            shares[index] = _with_rival(shares[index], 1 - beats, False)
            shares[following] = _with_rival(shares[following], beats, False)
    shares += 1e-12  # Beside a sure winner, the table gives all the others nothing.
    shares /= shares.sum()
