"""Finds the steps of a refereed game again, from a state and the events that followed it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from farkle_arena import engine
from farkle_arena.engine import MAX_PLAYERS, Action, Event, IllegalMove, ImpossibleThrow, State, Step
from farkle_arena.wire import BadValue, Json, read_dice
from farkle_arena.wire.values import read_face, read_int, read_list, shown

from .game import FORFEIT, MAX_THROWS, THROW_LIMIT

MAX_EVENTS = 5_000
_MOST_OF_A_STEP = 3  # Events that say what a step was: a keep, hot dice, and then a throw or a bank.


class Traced(NamedTuple):
    step: Step
    events: list[Event]
    first: int  # The index of its first event, among those that were given.


def read_events(value: Any, field: str = "events", fewest: int = 1) -> list[Any]:
    """A list of an allowed length. `retrace` reads its items, as only the game can say what each must be."""
    return read_list(value, field, fewest, MAX_EVENTS)


def retrace(state: State, events: Sequence[Any]) -> Iterator[Traced]:
    """Each step, played again. Raises BadValue at the first event that the rules would not have given."""
    index, throws = 0, 0
    while index < len(events):
        field = f"events.{index}"
        try:
            step, made = _next_step(state, _objects(events, index, _MOST_OF_A_STEP), index)
        except (IllegalMove, ImpossibleThrow) as error:
            raise BadValue(field, f"does not follow from what came before it. {error}") from None
        _check_same(made, _objects(events, index, len(made)), index)
        throws = bool(step.dice) + (0 if state.phase == "start" else throws)
        if throws > MAX_THROWS:
            raise BadValue(field, f"is one throw more than the {MAX_THROWS} that a turn may have")
        yield Traced(step, made, index)
        state, index = step.after, index + len(made)


def _objects(events: Sequence[Any], first: int, most: int) -> Sequence[Json]:
    some = events[first : first + most]
    for index, event in enumerate(some, first):
        if not isinstance(event, dict):
            raise BadValue(f"events.{index}", f"must be an event, as a reply gave it, not {shown(event)}")
    return some


def _next_step(state: State, ahead: Sequence[Json], index: int) -> tuple[Step, list[Event]]:
    if state.phase == "over":
        raise BadValue(f"events.{index}", "comes after the end of the game")
    kind = ahead[0].get("type")
    if kind == "left":
        after, made = engine.leave(state, _seat(ahead[0], "player", index))
        return Step(state, None, (), after, FORFEIT), made
    if kind == "farkled" and state.phase == "keep":
        after, made = engine.lose_turn(state)
        return Step(state, None, (), after, THROW_LIMIT), made
    move = engine.find_move(state, _action(ahead, index))
    dice, sun_die = _throw(ahead, index) if move.throws else ((), None)
    after, made = engine.advance(state, move.action, dice, sun_die)
    if dice and move.sun_die_left:  # A step has the sun die first.
        at = dice.index(engine.SUN if sun_die is None else sun_die)
        dice = (dice[at], *dice[:at], *dice[at + 1 :])
    return Step(state, move, dice, after), made


def _action(ahead: Sequence[Json], index: int) -> Action:
    first = ahead[0]
    match first.get("type"):
        case "rolled":
            return Action("roll")
        case "kept":
            keep = tuple(sorted(read_dice(first.get("dice"), f"events.{index}.dice", cubes=None)))
            banks = any(event.get("type") == "banked" for event in ahead)
            return Action("bank" if banks and ahead[1].get("type") != "rolled" else "roll", keep)
        case "piggybacked":
            return Action("piggyback")
        case "crossed":
            return Action("cross", target=_seat(first, "target", index))
        case "passed":
            return Action("pass")
        case "banked" | "farkled":
            raise BadValue(f"events.{index}", "ends a turn that was recorded without its throws")
        case "joined":
            raise BadValue(f"events.{index}", "adds a seat; start from the state after it")
    raise BadValue(f"events.{index}.type", f"must be one that starts a move, not {shown(first.get('type'))}")


def _seat(event: Json, key: str, index: int) -> int:
    return read_int(event.get(key), f"events.{index}.{key}", 0, MAX_PLAYERS - 1)


def _throw(ahead: Sequence[Json], first: int) -> tuple[engine.Dice, int | None]:
    for index, event in enumerate(ahead, first):
        if event.get("type") == "rolled":
            dice, sun_die = (
                read_dice(event.get("dice"), f"events.{index}.dice", cubes=None),
                event.get("sun_die"),
            )
            return dice, None if sun_die is None else read_face(sun_die, f"events.{index}.sun_die")
    raise BadValue(f"events.{first}", "must be followed by its throw or its bank")


def _check_same(made: Sequence[Event], given: Sequence[Json], first: int) -> None:
    """A figure that differs shows that the game was played under other rules, or from another state."""
    if len(given) < len(made):
        raise BadValue("events", f"ends in the middle of a move, before a {made[len(given)]['type']} event")
    for index, (ours, theirs) in enumerate(zip(made, given, strict=True), first):
        for key, value in ours.items():
            if key not in ("dice", "sun_die") and theirs.get(key) not in (None, value):
                problem = f"is {shown(theirs[key])}, where this state and its rules give {shown(value)}"
                raise BadValue(f"events.{index}.{key}", problem)
