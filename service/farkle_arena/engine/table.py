"""Keeping score at a real table: recording a whole turn, and players who join or leave."""

from .errors import IllegalMove
from .events import Event, Log
from .moves import game_over, too_few_to_bank
from .rules import MAX_PLAYERS
from .state import Player, State, least_bank, room_left, seat_after
from .turns import bank, farkle, put_out


def record(state: State, points: int, dice_left: int | None = None) -> tuple[State, list[Event]]:
    """Play a whole turn that banked `points`, or with 0 farkled.

    `dice_left` is what a bank left for an offer, or the number of dice that farkled.
    """
    rules, player = state.rules, state.players[state.current]
    if state.phase == "over":
        raise game_over(state)
    if state.phase != "start":
        problem = f"A turn is recorded from phase start, not {state.phase}. Finish this one with its actions."
        raise IllegalMove("wrong_phase", problem)
    if dice_left is not None and not 0 < dice_left <= rules.dice:
        raise IllegalMove("wrong_dice_count", f"A turn has 1 to {rules.dice} dice left, not {dice_left}.")
    events: list[Event] = []
    if not points:
        return farkle(state, 0, dice_left or 0, events), events
    room, mend = room_left(rules, player), "If the turn went on to a farkle, record 0."
    if room is not None and points > room:
        problem = f"{points} points would pass the target of {rules.target}, which must be hit exactly."
        raise IllegalMove("illegal_keep", f"{problem} {mend}")
    if points != room:
        if dice_left == rules.dice and rules.hot_dice == "must_roll":
            problem = f"{dice_left} dice left are hot dice, which these rules do not let a player bank."
            raise IllegalMove("must_roll", f"{problem} {mend}")
        if points < least_bank(rules, player.on_board, player.score):
            raise too_few_to_bank(rules, player, points, mend)
    return bank(state, points, dice_left, events), events


def join(state: State, name: str) -> tuple[State, list[Event]]:
    """Add a last seat, off the board."""
    if state.phase == "over":
        raise game_over(state)
    if state.closer is not None:
        problem = f"Seat {state.closer} has reached the target, so the end has begun and nobody may join."
        raise IllegalMove("game_ending", problem)
    seat, players = len(state.players), (*state.players, Player(name))
    if seat >= MAX_PLAYERS:
        raise IllegalMove("table_full", f"A game has {MAX_PLAYERS} seats at most, and all have been used.")
    plays_next = state.phase == "cross" and seat_after(players, state.current) == seat
    joined = state._replace(players=players, offer=None if plays_next else state.offer)
    return joined, [{"type": "joined", "player": seat}]


def leave(state: State, seat: int) -> tuple[State, list[Event]]:
    """Put a player out, in any phase. No seat is renumbered."""
    events: list[Event] = []
    return after_leave(state, seat, events), events


def after_leave(state: State, seat: int, log: Log = None) -> State:
    """The state that `leave` gives. Its events are built only for a `log`."""
    if state.phase == "over":
        raise game_over(state)
    if not 0 <= seat < len(state.players):
        raise IllegalMove("invalid_value", f"The seats are 0 to {len(state.players) - 1}, and not {seat}.")
    if state.players[seat].out:
        raise IllegalMove("already_out", f"Seat {seat} is already out.")
    if log is not None:
        log.append({"type": "left", "player": seat})
    return put_out(state, seat, log)
