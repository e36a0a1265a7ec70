"""Standings from the matches so far. A disqualified bot's matches count for nobody."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from typing import Literal, get_args

from . import formats
from .formats import Field
from .latency import merged, percentile
from .match import Match, Tally
from .ratings import Interval, ratings, wilson_interval
from .skill import estimate_skill

RankBy = Literal["wins", "skill"]
RANK_BY: tuple[RankBy, ...] = get_args(RankBy)

# A tie-break's name, and what it gives an entrant among the ones that it is tied with.
Tiebreak = tuple[str, Callable[[int, list[int]], float]]


@dataclass
class Row:
    entrant: int
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    faults: int
    byes: int
    points: float
    error_rate: float | None
    latency_p50: float | None
    latency_p99: float | None
    win_rate: float | None = None
    win_rate_interval: Interval | None = None
    skill: float | None = None
    skill_interval: Interval | None = None
    rating: float | None = None
    rating_interval: Interval | None = None
    rank: int = 1
    tiebreak: str | None = None


def standings(field: Field, played: Sequence[Match], rank_by: RankBy = "wins") -> list[Row]:
    matches = [match for match in played if field.counts(match)]
    won = [[0.0] * field.size for _ in range(field.size)]
    results: list[list[tuple[int, Tally]]] = [[] for _ in range(field.size)]
    for match in matches:
        for entrant, opponent, tally in zip(match.sides, match.sides[::-1], match.tallies, strict=True):
            won[entrant][opponent] += tally.points
            results[entrant].append((match.games, tally))
    byes, points = formats.byes(field, played), formats.points(field, played)
    rows = {
        entrant: _row(entrant, results[entrant], byes[entrant], points[entrant]) for entrant in field.playing
    }
    _rate([row for row in rows.values() if row.games], won)

    def opponents_wins(entrant: int, _: list[int]) -> float:
        return sum(points[sum(match.sides) - entrant] for match in matches if entrant in match.sides)

    tiebreak: Tiebreak = ("head_to_head", lambda entrant, tied: sum(won[entrant][other] for other in tied))
    if field.format == "swiss":
        tiebreak = ("opponents_wins", opponents_wins)
    elif field.format == "knockout":
        tiebreak = ("wins", lambda entrant, _: points[entrant])
    ranked: list[Row] = []
    for level in _levels(field.playing, _merit(field, played, rank_by, rows)):
        for equals, decided_by in _break_tie(level, tiebreak):
            rank = len(ranked) + 1
            for entrant in equals:
                rows[entrant].rank, rows[entrant].tiebreak = rank, decided_by
                ranked.append(rows[entrant])
    return ranked


def _row(entrant: int, results: list[tuple[int, Tally]], byes: int, points: float) -> Row:
    games, tallies = sum(games for games, _ in results), [tally for _, tally in results]
    wins, draws = sum(tally.wins for tally in tallies), sum(tally.draws for tally in tallies)
    decisions = sum(tally.decisions for tally in tallies)
    latency = merged(tally.latency for tally in tallies)
    row = Row(
        entrant=entrant,
        games=games,
        wins=wins,
        losses=games - wins - draws,
        draws=draws,
        forfeits=sum(tally.forfeits for tally in tallies),
        faults=sum(tally.faults for tally in tallies),
        byes=byes,
        points=points,
        error_rate=sum(tally.errors for tally in tallies) / decisions if decisions else None,
        latency_p50=percentile(latency, 0.5),
        latency_p99=percentile(latency, 0.99),
    )
    if games:
        row.win_rate = (wins + draws / 2) / games
        row.win_rate_interval = wilson_interval(wins + draws / 2, games)
    if skill := estimate_skill([tally.pairs for tally in tallies]):
        row.skill, row.skill_interval = skill
    return row


def _rate(rows: list[Row], won: list[list[float]]) -> None:
    if rows:
        rated = ratings([[won[row.entrant][other.entrant] for other in rows] for row in rows])
        for row, (rating, interval) in zip(rows, rated, strict=True):
            row.rating, row.rating_interval = rating, interval


def _merit(field: Field, played: Sequence[Match], rank_by: RankBy, rows: dict[int, Row]) -> dict[int, float]:
    """What ranks the entrants before any tie-break."""
    if field.format == "knockout":
        lost_in = formats.knocked_out(played)
        return {entrant: lost_in.get(entrant, inf) for entrant in rows}
    if rank_by == "skill":
        return {entrant: -inf if row.skill is None else row.skill for entrant, row in rows.items()}
    if field.format == "gauntlet":  # The first bot plays more games than the others.
        return {entrant: row.win_rate or 0.0 for entrant, row in rows.items()}
    return {entrant: row.points for entrant, row in rows.items()}


def _levels(entrants: list[int], merit: dict[int, float]) -> list[list[int]]:
    best_first = sorted(entrants, key=lambda entrant: -merit[entrant])
    return [list(equals) for _, equals in groupby(best_first, key=merit.__getitem__)]


def _break_tie(
    tied: list[int], tiebreak: Tiebreak, decided_by: str | None = None
) -> Iterator[tuple[list[int], str | None]]:
    """Apply the rule again among those that it leaves tied, until it splits them no further."""
    name, value = tiebreak
    levels = _levels(tied, {entrant: value(entrant, tied) for entrant in tied})
    if len(levels) == 1:
        yield tied, decided_by
        return
    for level in levels:
        yield from _break_tie(level, tiebreak, name)
