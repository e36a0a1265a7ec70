"""Bots that keep the most points and bank from a fixed number of them."""

from collections.abc import Sequence

from farkle_arena.engine import Move, State


def bank_at(threshold: int, state: State, moves: Sequence[Move]) -> Move:
    if state.phase == "start":
        return moves[-1] if state.offer and state.offer.points >= threshold else moves[0]
    if state.phase == "cross":
        scores = [player.score for player in state.players]
        return max(moves[:-1], key=lambda cross: scores[cross.target or 0])
    # Banks are listed first and each kind in keep order, so the first of a kind keeps the most points.
    best = moves[0]
    roll = next((move for move in moves if move.type == "roll"), None)
    if best.type != "bank" or roll is None or roll.keep != best.keep:
        return best
    return best if _should_bank(threshold, state, best) else roll


def _should_bank(threshold: int, state: State, bank: Move) -> bool:
    total = state.players[state.current].score + bank.turn_points
    if state.closer is not None:
        return total > max(player.score for player in state.players)
    return total >= state.rules.target or (bank.turn_points >= threshold and not bank.hot_dice)
