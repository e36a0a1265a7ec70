"""Describes the players of a position to the payoff kernel, with the penalties that they face.

A table knows only scores. Crosses and farkles that have not yet led to a penalty are therefore counted as
`pending` points: the penalty times an estimate of its chance, which the kernel takes off the score.
"""

from math import exp

from farkle_arena.engine import (
    Player,
    Rules,
    State,
    least_bank,
    must_bank,
    score_after_penalty,
    score_after_undo,
)

from .payoffs import Mover, Rival
from .points import TurnStats
from .seats import last_turn, replies_to_closing, rival_seats


def mover_and_rivals(state: State, stats: TurnStats, origin: int, settled: bool) -> tuple[Mover, list[Rival]]:
    """The mover, and the others in playing order.

    `settled` means that the state already shows what the mover's bank does to the rivals.
    """
    rules, player, seats = state.rules, state.players[state.current], rival_seats(state)
    others = [state.players[seat] for seat in seats]
    if state.closer is None:
        to_play, replies, goal = len(others), replies_to_closing(state, seats), rules.target
    else:
        to_play, goal = last_turn(state, seats)
        replies = to_play
    farkled, fully_farkled, pending, farkled_pending = player.score, player.score, 0.0, 0.0
    if rules.has_penalties:
        leading = others[0] if len(others) == 1 else max(others, key=lambda other: other.score)
        top_score = max(player.score, leading.score)
        farkled, fully_farkled, farkles = _after_farkle(rules, player)
        pending = pending_for_crosses(rules, stats, player.crosses, top_score)
        farkled_pending = pending + _pending_for_farkles(rules, stats, player, farkles)
        rivals = [
            _rival(rules, stats, other, not settled and other is leading, top_score) for other in others
        ]
        if not settled and (rules.overtake_penalty or rules.knock_back):
            rivals = [_with_losses(rules, player, *pair) for pair in zip(others, rivals, strict=True)]
    else:
        rivals = [Rival(other.score, other.on_board, 0.0, other.score, 0.0, 0, 0) for other in others]
    mover = Mover(
        score=player.score,
        on_board=player.on_board,
        pending=pending,
        farkled_score=farkled,
        farkled_pending=farkled_pending,
        fully_farkled_score=fully_farkled,
        origin=origin,
        least_bank=least_bank(rules, player.on_board, player.score),
        must_bank=must_bank(rules, player.on_board),
        goal=goal,
        cross_discount=_cross_discount(state, seats, rivals, goal) if to_play else 0,
        last_turn=state.closer is not None,
        rivals=to_play,
        replies=replies,
    )
    return mover, rivals


def overtake_loss(rules: Rules, mover_score: int, rival_score: int) -> int:
    """The points that a rival loses if the mover's bank passes them."""
    if not rules.overtake_penalty or rival_score <= mover_score:
        return 0
    return rival_score - score_after_penalty(rules, rival_score, rules.overtake_penalty)


def pending_for_crosses(rules: Rules, stats: TurnStats, count: int, top_score: int) -> float:
    """The points that `count` crosses cost: their share of the penalty, if the rest come in time."""
    crosses = rules.crosses
    if not (crosses and count):
        return 0.0
    turns_left = max(0, rules.target - top_score) / stats.mean + 1
    to_come = turns_left * stats.cross_chance / max(crosses.limit - count, 1)
    return crosses.penalty * count / crosses.limit * (1 - exp(-2 * to_come))


def _pending_for_farkles(rules: Rules, stats: TurnStats, player: Player, farkles: int) -> float:
    """The points that so many farkles in a row cost the player on average, compared with none."""
    streak = rules.farkle_streak
    if not (streak and farkles):
        return 0.0
    penalty = player.score - score_after_undo(player) if streak.penalty == "last_bank" else streak.penalty
    whole_run, rest = stats.farkle_chance**streak.length, stats.farkle_chance ** (streak.length - farkles)
    return penalty * (rest - whole_run) / (1 - whole_run)


def _after_farkle(rules: Rules, player: Player) -> tuple[int, int, int]:
    """The player's score after a farkle, the same after one with all the dice, and their farkles in a row."""
    streak, score = rules.farkle_streak, player.score
    farkles = (player.farkles + 1) % streak.length if streak else 0
    full = score_after_penalty(rules, score, rules.full_farkle_penalty)
    if not streak or farkles:
        return score, full, farkles
    if streak.penalty == "last_bank":
        return score_after_undo(player), score_after_undo(player), 0
    score, full = (score_after_penalty(rules, before, streak.penalty) for before in (score, full))
    return score, full, 0


def _rival(rules: Rules, stats: TurnStats, player: Player, gets_cross: bool, top_score: int) -> Rival:
    crosses, crossed, count = rules.crosses, player.score, player.crosses
    for_farkles = _pending_for_farkles(rules, stats, player, player.farkles)
    crossed_pending = pending = pending_for_crosses(rules, stats, count, top_score) + for_farkles
    if crosses and gets_cross:
        count = (count + 1) % crosses.limit
        crossed = crossed if count else score_after_penalty(rules, crossed, crosses.penalty)
        crossed_pending = pending_for_crosses(rules, stats, count, top_score) + for_farkles
    return Rival(player.score, player.on_board, pending, crossed, crossed_pending, 0, 0)


def _with_losses(rules: Rules, mover: Player, player: Player, rival: Rival) -> Rival:
    """The player's record, with what they lose if the mover's bank passes their score or equals it."""
    return rival._replace(
        overtake_loss=overtake_loss(rules, mover.score, player.score),
        knock_back_loss=player.score - score_after_undo(player) if rules.knock_back and player.score else 0,
    )


def _cross_discount(state: State, seats: list[int], rivals: list[Rival], goal: int) -> int:
    """Once there is a closer, how far the mover's cross would lower the total that the mover needs."""
    if state.closer is None or not state.rules.crosses:
        return 0
    players = list(state.players)
    for seat, rival in zip(seats, rivals, strict=True):
        players[seat] = players[seat]._replace(score=rival.crossed_score)
    return goal - last_turn(state._replace(players=tuple(players)), seats)[1]
