"""Typed positions, and a short way to play from them."""

import pytest

from farkle_arena.engine import Action, IllegalMove, advance, legal_moves
from farkle_arena.wire import read_state


def dice(text):
    return tuple(map(int, text.replace(" ", "")))


def position(*players, rules="farkle", roll="", points=0, **rest):
    """Each player is a score, or a player's JSON."""
    typed = [player if isinstance(player, dict) else {"score": player} for player in players]
    return read_state(
        {"rules": rules, "players": typed, "turn": {"points": points, "roll": [*dice(roll)]}, **rest}
    )


def act(state, kind, keep="", throw="", target=None):
    return advance(state, Action(kind, tuple(sorted(dice(keep))), target), dice(throw))


def after(state, *arguments, **options):
    return act(state, *arguments, **options)[0]


def refusal(state, *arguments, **options):
    with pytest.raises(IllegalMove) as caught:
        act(state, *arguments, **options)
    return caught.value.code


def choices(state):
    return [(move.type, "".join(map(str, move.keep))) for move in legal_moves(state)]


def scores(state):
    return [player.score for player in state.players]
