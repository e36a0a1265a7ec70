"""The page, and the two parts of it that its script asks for."""

from contextlib import nullcontext
from heapq import nlargest
from typing import Any, NamedTuple

from flask import request

from farkle_arena.actions.autoplay import ADVISERS
from farkle_arena.actions.reviews import review_game
from farkle_arena.engine import PRESETS, State, on_barrel, pit_at
from farkle_arena.game.retracing import MAX_EVENTS, read_events, retrace
from farkle_arena.game.seating import MAX_SEATS
from farkle_arena.http.serving.context import settings
from farkle_arena.http.serving.reading import read_body
from farkle_arena.http.web.rendering import render
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.sharing import POSTED_GAMES, computing
from farkle_arena.wire import BadValue, read_state
from farkle_arena.wire.values import read_int, read_present, read_word

from .choices import choices_in
from .scenes import Seating, latest_turns, scenes_of

_LONGEST_NAME = 16  # So that six fit a phone whole.
_COSTLIEST = 5
_LEAST_COST_SHOWN = 0.0005
_CHART_POINTS = 400
_EVENTS_OF_A_MOVE = 500  # A move posts its latest turns, and never waits for room behind whole games.
_MOST_COUNTED = 10**6


class _Posted(NamedTuple):
    state: State
    events: list[Any]  # Those that followed it.
    seating: Seating
    counts: dict[str, int]


def _posted(*counts: str, fewest_events: int) -> _Posted:
    body = read_present(read_body(request), "body", ("state", "events", "bot", *counts))
    state = read_state(body.get("state"), "state")
    bot = read_word(body["bot"], "bot", list(HOUSE_BOTS)) if "bot" in body else None
    if len(state.players) > (most := 2 if bot else MAX_SEATS):
        raise BadValue("state.players", f"can be {most} at most on this page")
    return _Posted(
        state,
        read_events(body.get("events"), fewest=fewest_events),
        Seating(("you", bot) if bot else tuple(player.name for player in state.players), bool(bot)),
        {name: read_int(body[name], name, 0, _MOST_COUNTED) for name in counts if name in body},
    )


def _gives_advice() -> bool:
    return settings().advice == "open"


def page() -> str:
    return render(
        "play/page",
        presets=PRESETS,
        bots=HOUSE_BOTS,
        advises=_gives_advice(),
        advisers=ADVISERS,
        most_seats=MAX_SEATS,
        most_events=MAX_EVENTS,
        longest_name=_LONGEST_NAME,
    )


def scenes() -> str:
    """The scenes of all but the first `seen` events, and then the table as it stands."""
    posted = _posted("seen", fewest_events=0)
    with computing(POSTED_GAMES) if len(posted.events) > _EVENTS_OF_A_MOVE else nullcontext():
        return long_read(lambda: _render_scenes(*posted))


def _render_scenes(state: State, events: list[Any], seating: Seating, counts: dict[str, int]) -> str:
    turns = latest_turns(retrace(state, events))
    now = turns[-1][-1].step.after if turns else state
    return render(
        "play/scenes",
        scenes=scenes_of(turns, now, seating, counts.get("seen", len(events))),
        choices=choices_in(now),
        on_barrel=on_barrel,
        pit_at=pit_at,
        turns=turns,
        now=now,
        rules=state.rules,
        seating=seating,
    )


def review() -> str:
    posted = _posted("undos", "hints", "skipped", fewest_events=1)
    if not _gives_advice():
        return render("play/review", review=None)
    with computing(POSTED_GAMES):
        return long_read(lambda: _render_review(*posted))


def _render_review(state: State, events: list[Any], seating: Seating, counts: dict[str, int]) -> str:
    graded, game = review_game(state, events)
    mistakes = (
        (marks, traced.step.state)
        for marks, traced in zip(graded["steps"], game, strict=True)
        if marks["action"] and marks["cost"] >= _LEAST_COST_SHOWN and not seating.is_bot(marks["player"])
    )
    steps = graded["steps"][:: -(len(game) // _CHART_POINTS + 1)][::-1]  # Thinned from the end, which stays.
    return render(
        "play/review",
        review=graded,
        costliest=nlargest(_COSTLIEST, mistakes, key=lambda mistake: mistake[0]["cost"]),
        chances=[graded["start_win_probabilities"], *(step["win_probabilities"] for step in steps)],
        seating=seating,
        undos=counts.get("undos", 0),
        hints=counts.get("hints", 0),
        skipped=counts.get("skipped", 0),
    )
