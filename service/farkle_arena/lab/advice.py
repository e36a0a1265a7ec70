"""Advice as the API and the library give it."""

from collections.abc import Callable
from typing import Annotated, TypedDict

from farkle_arena.engine import COSMIC, MAX_DICE, SUN, Rules, State, seats_in
from farkle_arena.solver.coach import Coach, Objective, coach_for
from farkle_arena.solver.partial_turn import ImpossibleHand, PartialTurn, moves_after_keep
from farkle_arena.wire import BadValue, MoveJson, dump_move
from farkle_arena.wire.state import MAX_SCORE
from farkle_arena.wire.values import read_bool, read_int, read_present


class ValuedActionJson(MoveJson):
    value: float
    farkle_probability: Annotated[float, "Of the one throw that this action makes; 0 if it makes none."]


class AdviceJson(TypedDict):
    objective: Objective
    exact: Annotated[bool, "False when the values are estimates."]
    actions: Annotated[list[ValuedActionJson], "Best first. A certain win is first, and a certain loss last."]


def read_hand(value: object, path: str) -> PartialTurn:
    given = read_present(value, path, PartialTurn._fields)
    for name in ("points", "dice_left"):
        if name not in given:
            raise BadValue(f"{path}.{name}", "is required")
    return PartialTurn(
        read_int(given["points"], f"{path}.points", 0, MAX_SCORE),
        read_int(given["dice_left"], f"{path}.dice_left", 1, MAX_DICE),
        read_bool(given.get("sun_die_left", False), f"{path}.sun_die_left"),
        read_int(given["flash"], f"{path}.flash", SUN, max(COSMIC.faces)) if "flash" in given else None,
    )


def advice_json(
    state: State,
    objective: Objective | None,
    hand: PartialTurn | None,
    best_coach: Callable[[Rules, int], Coach],
) -> AdviceJson:
    """`best_coach` takes the rules and the seats still in. It may be costly, and points do not need it."""
    try:
        state, moves = moves_after_keep(state, hand) if hand else (state, None)
    except ImpossibleHand as error:
        raise BadValue(f"hand.{error.field}", error.problem) from None
    rules, seats = state.rules, len(seats_in(state.players))
    coach = coach_for(rules) if objective == "expected_points" else best_coach(rules, seats)
    advice = coach.advise(state, objective, moves)
    risks = coach.farkle_chances(state, [move for move, _ in advice.actions])
    actions: list[ValuedActionJson] = [
        {**dump_move(move), "value": value, "farkle_probability": risk}
        for (move, value), risk in zip(advice.actions, risks, strict=True)
    ]
    return {"objective": advice.objective, "exact": advice.exact, "actions": actions}
