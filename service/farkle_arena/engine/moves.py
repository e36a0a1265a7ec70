"""Which actions are legal, and why the others are not."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from .dice import SUN, Dice
from .errors import IllegalMove
from .keeps import Keep
from .rules import Rules
from .scoring import score, set_must_roll
from .state import Action, Move, Player, State, least_bank, on_barrel, pit_at, room_left, seats_in

_PHASE_ACTIONS = {"start": ("roll", "piggyback"), "keep": ("bank", "roll"), "cross": ("cross", "pass")}


def must_bank(rules: Rules, on_board: bool) -> bool:
    """Whether a keep that can be banked has to be."""
    return not on_board and rules.opening_bank == "must"


@dataclass(frozen=True, eq=False, slots=True)
class _Choice:
    """The keeps of a throw. Throws with the same keeps share one, so that their moves are cached once."""

    rules: Rules
    keeps: tuple[Keep, ...]


_shared_choice = lru_cache(maxsize=2048)(_Choice)


@lru_cache(maxsize=8192)
def _choice_of(rules: Rules, sorted_roll: Dice, sun_die: int | None) -> _Choice:
    return _shared_choice(rules, score(rules, sorted_roll, sun_die).keeps)


def fitting(keeps: Iterable[Keep], turn_points: int, room: int | None) -> list[Keep]:
    """The keeps that do not pass the target. `room` is what `room_left` gives."""
    return [keep for keep in keeps if room is None or turn_points + keep.points <= room]


@lru_cache(maxsize=4096)  # About 6 MB, which a thousand games fill.
def _keep_moves(
    choice: _Choice, turn_points: int, on_board: bool, least: int, room: int | None
) -> tuple[Move, ...]:
    rules = choice.rules
    banks, rolls = [], []
    for keep in fitting(choice.keeps, turn_points, room):
        total = turn_points + keep.points
        leads_to = (keep.points, total, keep.dice_left, keep.hot_dice, keep.flash, keep.sun_die_left)
        bankable = not keep.must_roll and total >= least
        if bankable or total == room:
            banks.append(Move("bank", keep.dice, None, *leads_to))
        if not (bankable and must_bank(rules, on_board)) and total != room:
            rolls.append(Move("roll", keep.dice, None, *leads_to))
    return (*banks, *rolls)


def legal_moves(state: State) -> tuple[Move, ...]:
    """Every legal action, in the order of the public contract. Stored games rely on this order."""
    rules, phase = state.rules, state.phase
    if phase == "keep":
        if state.flash:
            count, with_sun_die = len(state.roll), state.sun_die is not None
            return (Move("roll", (), None, 0, state.turn_points, count, False, state.flash, with_sun_die),)
        player = state.players[state.current]
        choice = _choice_of(rules, tuple(sorted(state.roll)), state.sun_die)
        least = least_bank(rules, player.on_board, player.score)
        return _keep_moves(choice, state.turn_points, player.on_board, least, room_left(rules, player))
    if phase == "start":
        afresh = Move("roll", (), None, 0, 0, rules.dice, False, sun_die_left=rules.cubes.has_sun_die)
        if (offer := state.offer) is None:
            return (afresh,)
        return afresh, Move("piggyback", (), None, 0, offer.points, offer.dice_left, False)
    if phase == "cross":
        others = [seat for seat in seats_in(state.players) if seat != state.current]
        crosses = [Move("cross", (), seat, 0, 0, rules.dice, False) for seat in others]
        return *crosses, Move("pass", (), None, 0, 0, rules.dice, False)
    return ()


def matching_move(moves: Iterable[Move], action: Action) -> Move | None:
    """The one of these moves that an action asks for, if there is one."""
    kind, keep, target = action.type, action.keep, action.target
    for move in moves:
        if move.type == kind and move.keep == keep and move.target == target:
            return move
    return None


def find_move(state: State, action: Action) -> Move:
    """The legal move that an action asks for, or an IllegalMove that says why there is none."""
    if move := matching_move(legal_moves(state), action):
        return move
    raise _refusal(state, action)


def game_over(state: State) -> IllegalMove:
    return IllegalMove("game_over", f"The game is over: seat {state.winner} won. Start a new one.")


def too_few_to_bank(rules: Rules, player: Player, points: int, advice: str) -> IllegalMove:
    """The refusal of points that are below `least_bank`."""
    score, pit = player.score, pit_at(rules, player.score)
    if not player.on_board and points < rules.opening:
        code, brief = "below_opening", f"Needs {rules.opening:,} to open"
        rule = f"A first bank needs {rules.opening} points"
    elif on_barrel(rules, score) and points < (needed := rules.target - score):
        code, brief = "below_barrel", f"Barrel: needs {needed:,}"
        rule = f"On the barrel a bank must reach {rules.target}, so it needs {needed} points"
    elif pit and points < (needed := pit[1] - score):
        code, brief = "below_pit", f"Pit: needs {needed:,}"
        rule = f"In this pit a bank must reach {pit[1]}, so it needs {needed} points"
    else:
        code, brief = "below_min_bank", f"Needs {rules.min_bank:,} to bank"
        rule = f"A bank needs {rules.min_bank} points"
    return IllegalMove(code, f"{rule} and this is {points}. {advice}", brief)


def _refusal(state: State, action: Action) -> IllegalMove:
    if state.phase == "over":
        return game_over(state)
    rules = state.rules
    if action.type == "piggyback" and state.phase == "start" and not rules.piggyback:
        return IllegalMove("no_offer", "These rules have no piggyback. Start the turn with roll.")
    allowed = [kind for kind in _PHASE_ACTIONS[state.phase] if kind != "piggyback" or rules.piggyback]
    if action.type not in allowed:
        return IllegalMove(
            "wrong_phase", f"In phase {state.phase} the action is {' or '.join(allowed)}, not {action.type}."
        )
    if action.type == "piggyback" and state.offer is None:
        return IllegalMove("no_offer", "There is no offer to piggyback on. Start afresh with roll.")
    if action.target is not None and action.type != "cross":
        cause = "Only a cross has a target" if rules.crosses else "No action has a target under these rules"
        return IllegalMove("illegal_target", f"{cause}. Leave it out of {action.type}.")
    if state.phase == "keep":
        return _keep_refusal(state, action)
    if action.keep:
        return IllegalMove(
            "illegal_keep", f"No dice are on the table in phase {state.phase}. Leave out keep."
        )
    seats = [move.target for move in legal_moves(state) if move.type == "cross"]
    return IllegalMove(
        "illegal_target", f"A cross needs another player's seat as its target: one of {seats}."
    )


def _keep_refusal(state: State, action: Action) -> IllegalMove:
    if state.flash:
        void = f"The throw shows a {state.flash}, the face of the flash, so it is void. Roll with no keep."
        return IllegalMove("must_roll" if action.type == "bank" else "illegal_keep", void)
    rules, player = state.rules, state.players[state.current]
    room, scoring = room_left(rules, player), score(rules, state.roll, state.sun_die).keeps
    keeps = {keep.dice: keep for keep in fitting(scoring, state.turn_points, room)}
    if (keep := keeps.get(action.keep)) is None:
        if any(keep.dice == action.keep for keep in scoring):
            flaw = f"{list(action.keep)} would pass the target of {rules.target}, which must be hit exactly"
        else:
            flaw = _keep_flaw(state, action.keep)
        return IllegalMove("illegal_keep", f"{flaw}. Keep one of {[list(dice) for dice in keeps]}.")
    total = state.turn_points + keep.points
    if action.type == "roll":
        reach = (
            f"land on the target of {rules.target}"
            if total == room
            else f"reach the opening of {rules.opening}"
        )
        return IllegalMove("must_bank", f"{total} points {reach}. Bank them.", "These must be banked")
    if keep.must_roll:
        return _must_roll(rules, keep)
    return too_few_to_bank(rules, player, total, "Roll on.")


def _must_roll(rules: Rules, keep: Keep) -> IllegalMove:
    brief = "Clear the flash first" if keep.flash else "All score: throw on"
    if keep.flash and not keep.hot_dice:
        cause = f"A flash of {keep.flash}s has to be cleared before a bank"
    elif rules.dice_set == "cosmic":
        cause = "This keep takes the last die, so it cannot be banked"
    elif set_must_roll(rules, keep.dice):
        cause, brief = "This keep has three or more alike, so it cannot be banked", "Three alike: throw on"
    else:
        cause = "Every die of this throw scores, so it cannot be banked"
    return IllegalMove("must_roll", f"{cause}. Roll on.", brief)


def _keep_flaw(state: State, keep: Dice) -> str:
    if not keep:
        return "At least one scoring die must be kept"
    if SUN in keep and SUN in state.roll:
        return "A keep writes the sun as the face that it counts as"
    if (Counter(keep) - Counter(state.roll)).total() > state.roll.count(SUN):
        return f"{list(keep)} is not in the roll {list(state.roll)}"
    if state.rules.dice_set == "cosmic":
        return "A keep has every die that scores and no other, and the sun makes any pair a flash"
    if state.rules.keep == "best":
        return "These rules allow only the highest-scoring keep"
    return f"Not every die of {list(keep)} scores"
