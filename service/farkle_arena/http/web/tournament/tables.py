"""The list of a tournament's tables. A pair may share several, so the cross-table cannot lead to them."""

from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match


class ListedSide(NamedTuple):
    name: str
    wins: int
    won: bool  # The match.


class ListedTable(NamedTuple):
    match_id: str
    sides: list[ListedSide]
    finished: bool
    counts: bool


def listed_tables(tournament: Tournament, matches: Sequence[Match]) -> list[ListedTable]:
    lineup, tables = tournament.lineup, []
    for match in matches:
        counts = lineup.counts(match)
        winner = match.winner if counts else None
        sides = [
            ListedSide(tournament.entrants[entrant].name, tally.wins, entrant == winner)
            for entrant, tally in zip(match.sides, match.tallies, strict=True)
        ]
        tables.append(ListedTable(tournament.match_id(match.number), sides, match.finished, counts))
    return tables
