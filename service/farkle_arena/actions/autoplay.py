"""A house bot takes a turn in a game that a client holds."""

import random

from farkle_arena.engine import Event, State, after_lost_turn, after_move, legal_moves, seats_in
from farkle_arena.engine.moves import game_over
from farkle_arena.game.game import MAX_THROWS
from farkle_arena.game.referee import fresh_throw, seeded_throw
from farkle_arena.solver.house import house_strategy
from farkle_arena.system.long_reads import long_read

ADVISERS = ("max-score", "solver")  # The house bots whose play gives the solver's advice away.


def autoplay(
    state: State, bot: str, mistakes: float = 0.0, seed: str | None = None
) -> tuple[State, list[Event]]:
    """Play the current player's turn to its end. `mistakes` is how often the bot picks at random.

    As in a tournament, a turn that is still going after MAX_THROWS throws is lost.
    A `seed` fixes its dice and its random picks.
    """
    return long_read(lambda: _play_turn(state, bot, mistakes, seed))


def _play_turn(state: State, bot: str, mistakes: float, seed: str | None) -> tuple[State, list[Event]]:
    # Imported here so that importing the actions loads no compiler.
    from farkle_arena.solver.coach import available_coach, coach_for

    if state.phase == "over":
        raise game_over(state)
    seats = len(seats_in(state.players))
    coach = available_coach(state.rules, seats) if bot == "solver" else coach_for(state.rules)
    usual, careless = house_strategy(bot, coach), house_strategy("random", coach)
    events: list[Event] = []
    throws, chance = 0, random.SystemRandom() if seed is None else random.Random(seed)
    while throws < MAX_THROWS:
        moves, strategy = legal_moves(state), careless if chance.random() < mistakes else usual
        move = strategy(state, moves, chance.randrange) if len(moves) > 1 else moves[0]
        dice = (
            fresh_throw(state.rules, move) if seed is None else seeded_throw(state.rules, move, seed, throws)
        )
        state = after_move(state, move, dice, events)
        if state.phase in ("start", "over"):
            return state, events
        throws += bool(move.throws)
    return after_lost_turn(state, events), events
