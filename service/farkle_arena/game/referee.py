"""Referees a game that its caller holds, for the API and the Python library alike."""

import secrets

from farkle_arena import engine
from farkle_arena.engine import SIDES, Action, Dice, Event, Move, Rules, State
from farkle_arena.wire import BadValue, read_dice

from .dice import GameDice


def fresh_throw(rules: Rules, move: Move) -> Dice:
    """What a move's dice show. One draw serves them all, since each asks the system for randomness."""
    count = move.throws
    drawn = secrets.randbelow(SIDES**count)
    return rules.cubes.showing([drawn // SIDES**die % SIDES + 1 for die in range(count)], move.sun_die_left)


def seeded_throw(rules: Rules, move: Move, seed: str, number: int = 0) -> Dice:
    """A seed's throw `number`. Fewer dice show the first of the same draws."""
    return GameDice(seed, 0, 0).throw(number, move.throws, rules.cubes, move.sun_die_left)


def play_action(
    state: State, action: Action, dice: Dice | None, sun_die: int | None, seed: str | None = None
) -> tuple[State, list[Event]]:
    """Without `dice`, the referee throws: from `seed`, if there is one."""
    cubes = state.rules.cubes
    read_dice(action.keep, "action.keep", cubes=cubes)  # Only now are the rules' faces known.
    if dice is None:
        if sun_die is not None:
            raise BadValue("sun_die", "goes with dice; give both, or neither to have them thrown")
        move = engine.find_move(state, action)
        thrown = fresh_throw(state.rules, move) if seed is None else seeded_throw(state.rules, move, seed)
        return engine.play(state, move, thrown)
    cubes.check_faces(dice)  # A face that cannot be is named before an illegal move.
    return engine.advance(state, action, dice, sun_die)
