"""Advice for a turn between a keep and the next throw, when only the points and the dice left are known."""

from typing import NamedTuple

from farkle_arena.engine import IllegalMove, Move, State, least_bank, must_bank, room_left

_FLASH = 3  # The dice in a flash.


class PartialTurn(NamedTuple):
    """What a player has after a keep."""

    points: int
    dice_left: int
    sun_die_left: bool = False  # All five cosmic dice have it, whatever this says.
    flash: int | None = None


class ImpossibleHand(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem = field, problem


def moves_after_keep(state: State, turn: PartialTurn) -> tuple[State, list[Move]]:
    """The position and its moves, a bank and a roll as far as the rules allow, for `Coach.advise`."""
    if state.phase != "start":
        mend = "Leave out the hand" if state.phase == "over" else "Leave out the hand, or the state's turn"
        raise IllegalMove("wrong_phase", f"A hand goes with phase start, not {state.phase}. {mend}.")
    rules, player = state.rules, state.players[state.current]
    room, hot_dice = room_left(rules, player), turn.dice_left == rules.dice and turn.points > 0
    _check(state, turn, room)
    sun_die_left = rules.cubes.has_sun_die and (turn.sun_die_left or turn.dice_left == rules.dice)
    roll = Move("roll", (), None, 0, turn.points, turn.dice_left, hot_dice, turn.flash, sun_die_left)
    bank = roll._replace(type="bank")
    must_roll = turn.flash or (hot_dice and rules.hot_dice == "must_roll")
    bankable = not must_roll and turn.points >= max(least_bank(rules, player.on_board, player.score), 1)
    moves = [bank, roll] if bankable else [roll]
    if turn.points == room or (bankable and must_bank(rules, player.on_board)):
        moves = [bank]
    return state._replace(phase="keep", turn_points=turn.points, offer=None), moves


def _check(state: State, turn: PartialTurn, room: int | None) -> None:
    rules = state.rules
    if turn.dice_left > rules.dice:
        raise ImpossibleHand(
            "dice_left", f"must be 1 to {rules.dice} under these rules, not {turn.dice_left}"
        )
    if room is not None and turn.points > room:
        raise ImpossibleHand("points", f"would pass the target of {rules.target}, which must be hit exactly")
    if not rules.cubes.has_sun_die:
        for field, given in (("sun_die_left", turn.sun_die_left), ("flash", turn.flash is not None)):
            if given:
                raise ImpossibleHand(field, f"must be left out: it is for cosmic dice, not {rules.dice_set}")
    elif turn.flash is not None:
        if turn.flash not in rules.cubes.sides:
            raise ImpossibleHand("flash", f"must be one of {sorted(rules.cubes.sides)}, not {turn.flash}")
        if rules.dice - _FLASH < turn.dice_left < rules.dice:
            raise ImpossibleHand("flash", f"takes {_FLASH} dice, and so cannot leave {turn.dice_left}")
