"""Where a kept fault can be seen in a replay."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from farkle_arena.http.serving.context import store
from farkle_arena.store.bots.faults import KeptFault
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.tournaments.games import step_of_decision


class Example(NamedTuple):
    """A match, one of its games, or one step of that game."""

    match_id: str
    game: int | None = None
    step: int | None = None  # An index into the game's steps.

    def address(self, query: str) -> str:
        game = "" if self.game is None else f"/games/{self.game}"
        step = "" if self.step is None else f"#step-{self.step + 1}"
        return f"/matches/{self.match_id}{game}{query}{step}"


def first_replayable(faults: Iterable[KeptFault]) -> tuple[KeptFault, Example] | None:
    """The first fault that has a replay. A fault is kept at once, but its game only when that has ended."""
    for fault in faults:
        try:
            tournament, match = store().results.match(fault.match_id)
            decision = cast(int, fault.request["decision"])
            step = step_of_decision(store(), tournament, match.number, fault.game, decision)
        except NotFound:
            continue
        return fault, Example(fault.match_id, fault.game, step)
    return None
