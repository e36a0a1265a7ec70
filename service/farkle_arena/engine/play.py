"""Transitions: a move and its throw give the next state and what happened on the way."""

from .dice import Dice
from .errors import IllegalMove
from .events import Event, Log
from .moves import find_move, fitting
from .scoring import score
from .state import Action, Move, State, room_left
from .turns import bank, cross, farkle, give_no_cross, put_out, win


def advance(
    state: State, action: Action, dice: Dice = (), sun_die: int | None = None
) -> tuple[State, list[Event]]:
    """Check an action and play it. `dice` is what its throw showed, and `sun_die` the face on that die."""
    move = find_move(state, action)
    if len(dice) != move.throws:
        mend = f"Send {move.throws}." if move.throws else "Leave out dice."
        raise IllegalMove(
            "wrong_dice_count", f"This {move.type} throws {move.throws} dice, not {len(dice)}. {mend}"
        )
    return play(
        state, move, dice, state.rules.cubes.sun_die_of(dice, sun_die, move.sun_die_left and bool(dice))
    )


def play(state: State, move: Move, dice: Dice = (), sun_die: int | None = None) -> tuple[State, list[Event]]:
    """Play one of the state's legal moves, with `move.throws` dice.

    If the move throws the sun die, that is the first of them, unless `sun_die` gives its face.
    """
    events: list[Event] = []
    return after_move(state, move, dice, events, sun_die), events


def lose_turn(state: State) -> tuple[State, list[Event]]:
    """End the turn as a farkle does. Once the points are banked, only the cross is lost."""
    events: list[Event] = []
    return after_lost_turn(state, events), events


def after_move(
    state: State, move: Move, dice: Dice = (), log: Log = None, sun_die: int | None = None
) -> State:
    """The state that `play` gives. Its events are built only for a `log`."""
    rules, seat, kind, points = state.rules, state.current, move.type, move.turn_points
    if log is not None and move.keep:
        log.append({"type": "kept", "player": seat, "dice": move.keep, "points": move.points})
        if move.hot_dice:
            log.append({"type": "hot_dice", "player": seat})
    if kind == "bank":
        return bank(state, points, move.dice_left, log)
    if move.target is not None:
        return cross(state, move.target, log)
    if kind == "pass":
        return give_no_cross(state, log)
    if move.sun_die_left and sun_die is None:
        sun_die = dice[0]
    if log is not None:
        if kind == "piggyback":
            log.append({"type": "piggybacked", "player": seat, "points": points, "dice_left": move.dice_left})
        log.append({"type": "rolled", "player": seat, "dice": dice, "sun_die": sun_die})
    void = None
    if move.flash and move.flash in dice:
        void = move.flash
        if log is not None:
            log.append({"type": "voided", "player": seat, "flash": void})
    elif rules.safe_faces.isdisjoint(dice) and (ended := _ended_by(state, points, dice, log)):
        return ended
    return State(
        rules,
        state.players,
        seat,
        "keep",
        turn_points=points,
        roll=dice,
        closer=state.closer,
        first=state.first,
        sun_die=sun_die,
        flash=void,
    )


def after_lost_turn(state: State, log: Log = None) -> State:
    """The state that `lose_turn` gives. Its events are built only for a `log`."""
    if state.phase == "cross":
        return give_no_cross(state, log)
    return farkle(state, state.turn_points, 0, log)


def _ended_by(state: State, points: int, dice: Dice, log: Log) -> State | None:
    """The state after a throw that ends the turn. None if the throw has something to keep."""
    rules, seat = state.rules, state.current
    scored = score(rules, dice)
    if scored.keeps and fitting(scored.keeps, points, room_left(rules, state.players[seat])):
        return None
    if scored.special == "instant_win":
        return win(state, state.players, state.closer, seat, log)
    if scored.special == "supernova":
        if log is not None:
            log.append({"type": "eliminated", "player": seat, "reason": "supernova"})
        return put_out(state, seat, log)
    return farkle(state, points, len(dice), log)
