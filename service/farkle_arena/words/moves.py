"""A move in words, and the short reasons that the play page gives for refusing one."""

from collections import Counter

from farkle_arena.engine import SUN, Dice, IllegalMove, Move, State, find_move, score
from farkle_arena.wire import MoveJson
from farkle_arena.wire.text import counted, faces


def move_words(action: MoveJson) -> str:
    """A legal action as an instruction, which reads the same for the move played and for the better one."""
    kind, points = action["type"], f"{action['turn_points']:,}"
    if kind in ("cross", "pass"):
        return "Give the opponent a cross" if kind == "cross" else "Pass, giving no cross"
    dice = counted(action["dice_left"], "die", "dice")
    if kind == "piggyback":
        return f"Take the offer of {points} and throw {dice}"
    if not action["keep"] and action["flash"]:
        return f"Throw {dice} again, to clear the flash of {action['flash']}s"
    if not action["keep"]:
        return f"Start the turn with {dice}"
    kept = f"Keep {faces(action['keep'])}"
    return f"{kept} and bank {points}" if kind == "bank" else f"{kept} and throw {dice}, risking {points}"


def refusal_words(state: State, move: Move) -> str:
    """Why a keep that is legal cannot go with this type of action, in a few words."""
    try:
        find_move(state, move.action)
    except IllegalMove as error:
        return error.brief
    raise AssertionError(f"{move} is legal.")


def selection_words(state: State, picked: Dice, allowed: list[Dice]) -> str:
    """Why the dice that a player picked are not one of the `allowed` selections."""
    rules = state.rules
    if rules.dice_set == "cosmic":
        pair = " The sun makes a pair a flash." if SUN in state.roll else ""
        return f"Keep every die that scores, and no other.{pair}"
    scoring = [keep.dice for keep in score(rules, state.roll).keeps]
    if picked in scoring:
        return f"That would pass {rules.target:,}, which must be hit exactly."
    if rules.keep == "best":
        return "These rules allow only the keep with the most points."
    parts = sorted((one for one in scoring if Counter(one) <= Counter(picked)), key=len)
    idle = Counter(picked) - Counter(parts[-1] if parts else ())
    dice, one = faces(sorted(idle.elements())), idle.total() == 1
    if any(Counter(picked) < Counter(larger) for larger in allowed):
        return f"{f'The {dice} scores' if one else f'{dice} score'} only with more dice. Tap those too."
    return f"The {dice} does not score. Put it back." if one else f"{dice} do not score together."
