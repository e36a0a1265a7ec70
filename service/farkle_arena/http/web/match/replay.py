"""The replay of one game."""

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import nlargest

from flask import Response

from farkle_arena.engine import Dice, Step
from farkle_arena.game.game import FAULTS_TO_FORFEIT_GAME
from farkle_arena.game.replays import Replay, ReplayStep
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.errors import Link, Missing
from farkle_arena.http.web.rendering import render
from farkle_arena.http.web.shared_pages import shared_page
from farkle_arena.store.tournaments.coaches import coach_for_showing
from farkle_arena.store.tournaments.games import stored_game
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match
from farkle_arena.views.games import graded_replay
from farkle_arena.words.events import Line, narrate

from .links import finding_match, own_back_query

_TURNING_POINTS = 5
_SHOWN_OTHERWISE = ("kept", "rolled", "banked", "piggybacked", "passed")  # As the move, or as dice.
_OF_THE_MOVE = ("declined", "hot_dice")


class ShownStep(ReplayStep):
    number: int  # From 1.
    played: Step
    chances: list[float]  # By seat, after the step.
    roll: Dice  # That the move chose from.
    sun_die: int | None  # The face on it, in `dice`.
    of_the_move: list[Line]
    then: list[Line]
    leaves: bool  # It is a bot's forfeit, at a table where the others play on.
    last_fault: bool  # The one that forfeits the game.


def page(match_id: str, number: int) -> Response:
    with finding_match(match_id) as (tournament, match):
        if number >= match.games:
            back = Link("the match", f"/matches/{match_id}{own_back_query(tournament)}")
            raise Missing("This match has no such finished game. Games are numbered from 0.", [back])
        what = (
            "replay page",
            match.number,
            number,
            tournament.revision,
            tournament.name,
            number + 1 < match.games,
        )
        return shared_page(tournament.id, what, partial(_render, tournament, match, number))


def _render(tournament: Tournament, match: Match, number: int) -> str:
    game = stored_game(store(), tournament, match.number, number)
    replay = graded_replay(tournament, match, number, game, coach_for_showing(store(), tournament))
    steps = list(_shown(replay["steps"], game.steps, game.seats))
    lucky = (step for step in steps if step["luck"])
    start = replay.get("start_win_probabilities") or [replay["start_win_probability"]]  # Of two, one line.
    chances = [start, *(step["chances"] for step in steps)]
    return render(
        "match/replay",
        tournament=tournament,
        games=match.games,
        back=own_back_query(tournament),
        rules=tournament.rules,
        replay=replay,
        steps=steps,
        lines=[
            " ".join(f"{step},{_height(each[seat])}" for step, each in enumerate(chances))
            for seat in range(len(start))
        ],
        drew=_drew(replay, steps[-1]),
        won_at_once=[event["type"] for event in steps[-1]["events"][-2:]] == ["rolled", "won"],
        height=_height,
        costly=_costliest(steps),
        gone=_gone(replay, steps),
        lucky=nlargest(_TURNING_POINTS, lucky, key=lambda step: abs(step["luck"])),
    )


def _shown(steps: Sequence[ReplayStep], played: Sequence[Step], seats: int) -> Iterator[ShownStep]:
    faults = [0] * seats
    for index, step in enumerate(steps):
        before, seat = played[index].state, step["player"]
        faults[seat] += step["fault"] is not None
        # Who won is told by the game's ending, since a forfeit can overrule the last step's events.
        lines = [
            line for line in narrate(before, step["events"]) if line.kind not in (*_SHOWN_OTHERWISE, "won")
        ]
        yield {
            **step,
            "number": index + 1,
            "played": played[index],
            "chances": step.get("win_probabilities")
            or [step["win_probability"], 1 - step["win_probability"]],
            "roll": before.roll if seat == before.current and not before.flash else (),
            "sun_die": next((one["sun_die"] for one in step["events"] if one["type"] == "rolled"), None),
            "of_the_move": [line for line in lines if line.kind in _OF_THE_MOVE],
            "then": [line for line in lines if line.kind not in _OF_THE_MOVE],
            "leaves": any(event["type"] == "left" for event in step["events"]),
            "last_fault": step["fault"] is not None and faults[seat] == FAULTS_TO_FORFEIT_GAME,
        }


def _costliest(steps: Sequence[ShownStep]) -> list[ShownStep]:
    """The worst choices, and every fault: one that cost nothing is still a third of a forfeit."""
    choices = (step for step in steps if step["cost"] and not step["fault"])
    listed = nlargest(_TURNING_POINTS, choices, key=lambda step: step["cost"])
    listed += (step for step in steps if step["fault"])
    return sorted(listed, key=lambda step: (step["last_fault"], step["cost"]), reverse=True)


def _gone(replay: Replay, steps: Sequence[ShownStep]) -> dict[int, int]:
    """The seats that forfeited without a third fault, each with the number of the step where they did."""
    left_at = {step["player"]: step["number"] for step in steps if step["leaves"]}
    return {
        seat: left_at.get(seat, len(steps))
        for seat in replay["forfeited"]
        if replay["faults"][seat] < FAULTS_TO_FORFEIT_GAME
    }


def _drew(replay: Replay, last: ShownStep) -> list[int]:
    """The seats that share a drawn game."""
    if replay["winner"] is not None:
        return []
    players = enumerate(last["played"].after.players)
    scores = {seat: one.score for seat, one in players if not one.out and seat not in replay["forfeited"]}
    return [seat for seat, score in scores.items() if score == max(scores.values())]


def _height(chance: float) -> float:
    """Where the chart draws a chance, in percent from its top."""
    return round(100 * (1 - chance), 1)
