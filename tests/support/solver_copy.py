"""A bot that asks the solver for every move."""

import farkle_arena as farkle


def copy_of_the_solver():
    """Gives its `decide`. The solver is loaded first, or the bot's first call would time out."""
    farkle.advise(farkle.new_game(["one", "other"]))
    return lambda request: farkle.advise(request).actions[0]
