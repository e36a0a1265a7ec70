"""A replay: a finished game with every throw, action and fault. Users keep these, so they carry a version."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple, NotRequired, TypedDict, TypeVar

import orjson
from annotated_types import Len

from farkle_arena.engine import Event, Step, leave, legal_moves, lose_turn, play
from farkle_arena.wire import MoveJson, RulesJson, dump_move, rules_fragment
from farkle_arena.wire.field_types import Faces
from farkle_arena.wire.rules import rules_version

from .dice import seed_hash
from .game import FAULT_KINDS, Ending, FaultKind, RefereedGame, leaver
from .seating import MAX_SEATS, MIN_SEATS, seating

if TYPE_CHECKING:  # It loads the compiler, which reading a replay does not need.
    from farkle_arena.solver.grading import Grade, GradedStep

# Version 2 added cosmic dice and games of three or more players. Both it and version 3 added rule options.
REPLAY_VERSION = 3


class MatchHeading(NamedTuple):
    """The match that a game was played in. `bots` are its sides, each an id and a name."""

    tournament_id: str | None
    match_id: str | None
    match_number: int
    bots: Sequence[tuple[str, str]]
    seed: str
    seed_revealed: bool


Item = TypeVar("Item")
PerSeat = Annotated[list[Item], Len(MIN_SEATS, MAX_SEATS)]  # Of a game, or for each side of a match.
_TableChances = Annotated[PerSeat[float], "Each seat's, in a game of three or more."]


class StepFacts(TypedDict):
    """What a step's dice and choice settle, and so anyone can check."""

    player: int  # A seat.
    action: Annotated[
        MoveJson | None,
        "Null when the turn was lost, to a fault or the throw limit, or when `player` left a table.",
    ]
    forced: Annotated[bool, "The bot was not asked."]
    dice: Annotated[Faces, "The action's throw."]
    fault: FaultKind | None
    events: Sequence[Event]
    scores: Annotated[PerSeat[int], "After the step."]


class ReplayStep(StepFacts):
    """A step with the solver's marks."""

    win_probability: Annotated[float, "Seat 0's, after the step."]
    win_probabilities: NotRequired[_TableChances]
    luck: Annotated[float, "What the throw did to the player's win probability."]
    cost: Annotated[float, "The win probability that the player gave away."]
    best: Annotated[MoveJson | None, "The better move, if there was one."]


class ResultFacts(TypedDict):
    """What a game's dice and choices settle, and so anyone can check."""

    ending: Ending
    winner: Annotated[int | None, "A seat. Null for a draw, and when all forfeit."]
    forfeited: Annotated[tuple[int, ...], "Seats."]
    scores: PerSeat[int]
    faults: PerSeat[int]


class Replay(ResultFacts):
    version: Annotated[int, "The lowest that can hold the game: 1, 2 or 3. A game of three or more needs 2."]
    tournament_id: str | None
    match_id: str | None
    match_number: int
    game: int
    game_id: Annotated[str, "As the bots were told it."]
    seed_hash: str
    seed: str | None
    bots: Annotated[PerSeat[str], "By seat, as is every list of figures here. Seat 0 throws first."]
    names: PerSeat[str]
    winner_id: str | None
    exact: Annotated[bool, "False when the probabilities are estimates."]
    start_win_probability: Annotated[float, "Seat 0's."]
    start_win_probabilities: NotRequired[_TableChances]
    luck: PerSeat[float]
    errors: PerSeat[float]
    rules: RulesJson | orjson.Fragment
    steps: list[ReplayStep]


def replay_of(heading: MatchHeading, number: int, game: RefereedGame, grade: "Grade", exact: bool) -> Replay:
    """The replay of a match's game `number`. `exact` is that of the coach that graded it."""
    steps = [_marked(step, marks) for step, marks in zip(game.steps, grade.steps, strict=True)]
    ids, names = zip(*(heading.bots[side] for side in seating(number, game.seats)), strict=True)
    result = result_facts(game)
    replay: Replay = {
        "version": _version(game),
        "tournament_id": heading.tournament_id,
        "match_id": heading.match_id,
        "match_number": heading.match_number,
        "game": number,
        "game_id": game.dice.game_id(),
        "seed_hash": seed_hash(heading.seed),
        "seed": heading.seed if heading.seed_revealed else None,
        "bots": list(ids),
        "names": list(names),
        **result,  # type: ignore[typeddict-item]  # mypy wants optional keys in it too.
        "winner_id": None if result["winner"] is None else ids[result["winner"]],
        "exact": exact,
        "start_win_probability": round(grade.starts[0], 6),
        "luck": rounded_figures(grade.lucks),
        "errors": rounded_figures(grade.errors),
        "rules": rules_fragment(game.state.rules),
        "steps": steps,
    }
    if game.seats > 2:
        replay["start_win_probabilities"] = rounded_figures(grade.starts)
        for marked, chances in zip(steps, grade.chances, strict=True):
            marked["win_probabilities"] = rounded_figures(chances)
    return replay


def _version(game: RefereedGame) -> int:
    """The lowest that can hold the game, so that an older reader takes all that it can judge, and no more."""
    return max(rules_version(game.state.rules), 2 if game.seats > 2 else 1)


def rounded_figures(figures: Sequence[float]) -> list[float]:
    return [round(figure, 6) for figure in figures]


def result_facts(game: RefereedGame) -> ResultFacts:
    assert game.outcome is not None
    return {
        "ending": game.outcome.ending,
        "winner": game.outcome.winner,
        "forfeited": game.outcome.forfeited,
        "scores": [player.score for player in game.state.players],
        "faults": game.faults,
    }


def step_facts(step: Step) -> StepFacts:
    state, move = step.state, step.move
    fault = step.lost if step.lost in FAULT_KINDS else None
    if (seat := leaver(step)) is None:
        seat = state.current
        _, events = play(state, move, step.dice) if move else lose_turn(state)
    else:
        _, events = leave(state, seat)
    return {
        "player": seat,
        "action": dump_move(move) if move else None,
        "forced": len(legal_moves(state)) == 1 if move else fault is None,
        "dice": step.dice,
        "fault": fault,
        "events": events,
        "scores": [player.score for player in step.after.players],
    }


def _marked(step: Step, marks: "GradedStep") -> ReplayStep:
    cost = round(marks.cost, 6)
    return {
        **step_facts(step),  # type: ignore[typeddict-item]
        "win_probability": round(marks.win_probability, 6),
        "luck": round(marks.luck, 6),
        "cost": cost,
        "best": dump_move(marks.best) if marks.best and cost else None,
    }
