"""The absent bots that hold up a running tournament."""

from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.http.serving.context import settings, store
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.store.work.waits import patience_left
from farkle_arena.tournament.match import Match


class Absences(NamedTuple):
    awaited: list[str]  # The names of the bots that have patience left.
    seconds: float  # The most that any of them has left.
    overdue: list[str]  # The names of the bots that have none.


def absences(tournament: Tournament, matches: Sequence[Match]) -> Absences | None:
    """A bot that is away holds nothing up unless it has a match to play."""
    if tournament.status != "running":
        return None
    left = patience_left(store().database, tournament, settings().bot_wait_seconds)
    if not left:
        return None
    counted = filter(tournament.lineup.counts, matches)
    due = {entrant for match in counted if not match.finished for entrant in match.sides}
    absent = [(tournament.entrants[entrant].name, left[entrant]) for entrant in sorted(due & left.keys())]
    if not absent:
        return None
    return Absences(
        awaited=[name for name, seconds in absent if seconds],
        seconds=max(seconds for _, seconds in absent),
        overdue=[name for name, seconds in absent if not seconds],
    )
