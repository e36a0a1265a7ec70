"""Bots that keep the most points and bank from a fixed number of them."""

from collections.abc import Sequence

from farkle_arena.engine import Move, Rules, State, room_left

from .seats import total_to_lead

# These games' targets, and roughly their mean turns, are so many times smaller than those of `farkle`.
_COSMIC_SCALE = 20
_THOUSAND_SCALE = 10


def to_scale(rules: Rules, threshold: int) -> int:
    """A threshold for `farkle`, in the points of these rules.

    `dice-1000` also has small points, but is not scaled, because that would change its released results.
    """
    if rules.dice_set == "cosmic":
        return threshold // _COSMIC_SCALE
    return threshold // _THOUSAND_SCALE if rules.base == "thousand" else threshold


def bank_at(threshold: int, state: State, moves: Sequence[Move]) -> Move:
    if state.phase == "start":
        return moves[-1] if state.offer and state.offer.points >= threshold else moves[0]
    if state.phase == "cross":
        scores = [player.score for player in state.players]
        return max(moves[:-1], key=lambda cross: scores[cross.target or 0])
    # Banks are listed first and each kind in keep order, so the first of a kind keeps the most points.
    best = moves[0]
    roll = next((move for move in moves if move.type == "roll"), None)
    if best.type != "bank" or roll is None or roll.points < best.points:
        return best
    return best if _should_bank(threshold, state, best) else roll


def _should_bank(threshold: int, state: State, bank: Move) -> bool:
    rules, player = state.rules, state.players[state.current]
    total = player.score + bank.turn_points
    if state.closer is not None:
        return total >= total_to_lead(state)
    if (room := room_left(rules, player)) is not None:
        threshold = min(threshold, room // 2)  # A long way is seldom hit exactly in one turn.
    return total >= rules.target or (bank.turn_points >= threshold and not bank.hot_dice)
