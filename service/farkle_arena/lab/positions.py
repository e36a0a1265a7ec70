"""Positions of every kind to try a bot on. They come from seeded games, so each could really arise."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, zip_longest
from random import Random
from typing import NamedTuple

from farkle_arena.engine import SUN, Rules, State, room_left, score
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.thresholds import bank_at, to_scale

KINDS = (
    "opening", "ordinary", "no bank allowed", "no roll allowed", "hot dice", "target in reach",
    "final round", "offer", "cross", "negative score", "after a fault", "last licks", "exact finish",
    "flash", "sun",
)  # fmt: skip
EACH_KIND = 12

_SEED = "check"
_BARREN_GAMES = 30  # After so many with nothing new, the kinds still lacking are not in these rules.
_FAULT_RATE = 0.01


class Position(NamedTuple):
    kind: str
    game: RefereedGame  # Waiting for the decision.


@lru_cache(maxsize=4)
def positions_of(rules: Rules) -> tuple[Position, ...]:
    """Each from a game of its own, as in a batch, with the kinds taking turns."""
    found: dict[str, list[Position]] = {kind: [] for kind in KINDS}
    random, numbers, barren = Random(_SEED), count(), 0
    while barren < _BARREN_GAMES:
        game = RefereedGame(rules, GameDice(_SEED, 0, next(numbers)))
        wanted: dict[str, list[int]] = {}
        for kind in _play(game, random):
            if len(found[kind]) < EACH_KIND:
                wanted.setdefault(kind, []).append(game.decision)
        barren = 0 if wanted else barren + 1
        if wanted:
            kind = min(wanted, key=lambda kind: len(wanted[kind]))
            choices = bytes(game.choices[: random.choice(wanted[kind])])
            found[kind].append(Position(kind, RefereedGame(rules, game.dice, choices)))
    return tuple(position for row in zip_longest(*found.values()) for position in row if position)


def _play(game: RefereedGame, random: Random) -> Iterator[str]:
    """Play the game out, yielding the kind of each decision before it is made."""
    thresholds = [to_scale(game.state.rules, points) for points in random.choices((300, 500, 1000), k=2)]
    while not game.outcome:
        yield _kind_of(game)
        if random.random() < _FAULT_RATE:
            game.fault("timeout")
        else:
            game.choose(bank_at(thresholds[game.state.current], game.state, game.moves))


def _kind_of(game: RefereedGame) -> str:
    state, types = game.state, {move.type for move in game.moves}
    mover, best = state.players[state.current], game.moves[0]
    kinds = {
        "after a fault": game.last_fault[state.current] is not None,
        "offer": state.phase == "start",
        "cross": state.phase == "cross",
        "last licks": state.closer is not None and state.rules.ending == "last_licks",
        "final round": state.closer is not None,
        "negative score": mover.score < 0,
        "exact finish": _has_keep_past_target(state),
        "flash": any(move.flash for move in game.moves),
        "no roll allowed": "roll" not in types,
        "target in reach": "bank" in types and mover.score + best.turn_points >= state.rules.target,
        "hot dice": any(move.hot_dice for move in game.moves),
        "opening": not mover.on_board and "bank" in types,
        "no bank allowed": "bank" not in types,
        "sun": SUN in state.roll,
    }
    return next((kind for kind, fits in kinds.items() if fits), "ordinary")


def _has_keep_past_target(state: State) -> bool:
    room = room_left(state.rules, state.players[state.current])
    if room is None or state.phase != "keep":
        return False
    return state.turn_points + score(state.rules, state.roll).keeps[0].points > room
