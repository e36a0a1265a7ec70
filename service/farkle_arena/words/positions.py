"""A position in one sentence, as the player to move sees it."""

from farkle_arena.engine import State, on_barrel, pit_at
from farkle_arena.wire.text import counted, faces

from .prose import listed


def position_words(state: State) -> str:
    mover = state.players[state.current]
    rivals = [player for seat, player in enumerate(state.players) if seat != state.current and not player.out]
    scores = f"At {mover.score:,} against {listed([f'{rival.score:,}' for rival in rivals])}"
    if state.closer is not None:
        scores += " in last licks" if state.rules.ending == "last_licks" else " in the final round"
    elif not mover.on_board and state.rules.opening:
        scores += ", not yet on the board"
    if on_barrel(state.rules, mover.score):
        scores += ", on the barrel"
    elif pit := pit_at(state.rules, mover.score):
        scores += f", in a pit until {pit[1]:,}"
    if state.phase == "cross":
        whom = "a rival who has" if len(rivals) == 1 else "one of rivals who have"
        return f"{scores}, may give a cross to {whom} {listed([str(rival.crosses) for rival in rivals])}."
    if state.offer:
        dice = counted(state.offer.dice_left, "die", "dice")
        return f"{scores}, offered {state.offer.points:,} points and {dice}."
    if state.phase == "start":
        return f"{scores}, about to start a turn."
    in_hand = f" with {state.turn_points:,} in the turn" if state.turn_points else ""
    on_sun_die = f" (a {state.sun_die} on the sun die)" if state.sun_die else ""
    return f"{scores}, threw {faces(sorted(state.roll))}{on_sun_die}{in_hand}."
