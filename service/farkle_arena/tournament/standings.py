"""Standings from the matches so far. A disqualified bot's matches count for nobody."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from typing import Literal, NamedTuple, get_args

from farkle_arena.rating.fits import Interval, Rated, wilson_interval
from farkle_arena.rating.skill import estimate_skill
from farkle_arena.rating.solver_likeness import GradedGames, plays_like_solver
from farkle_arena.system.latency import merged, percentile

from . import formats, strength
from .formats import Lineup, RankBy
from .match import Match, Tally

RANK_BY: tuple[RankBy, ...] = get_args(RankBy)
Figure = Literal["points", "win_rate", "skill", "skill_rating", "lost_in_round"]  # A field of a row.
FIGURES: tuple[Figure, ...] = get_args(Figure)


class Tiebreak(NamedTuple):
    name: str
    value: Callable[
        [int, list[int]], float
    ]  # Of an entrant, among those that it is tied with: -inf if it has none.


class EntrantResults:
    """What one entrant has played, in the order of its matches."""

    def __init__(self, field_size: int) -> None:
        self.games = 0
        self.tallies: list[Tally] = []
        self.graded: list[GradedGames] = []
        # Points, by opponent: at a table, all that were won in its company.
        self.won_from = [0.0] * field_size

    def add(self, match: Match, entrant: int, tally: Tally) -> None:
        self.games += match.games
        self.tallies.append(tally)
        self.graded.append(GradedGames(match.games, tally.decisions, tally.errors, tally.skill))
        for opponent in match.sides:
            if opponent != entrant:
                self.won_from[opponent] += tally.points


@dataclass
class Standing:
    """One entrant's line in the standings."""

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
    tiebreak_value: float | None = None
    skill_rating: float | None = None
    skill_rating_interval: Interval | None = None
    rank_range: tuple[int, int] = (1, 1)
    best_move_rate: float | None = None
    plays_like_solver: bool | None = None
    lost_in_round: int | None = None  # Of a knockout.


def ranked_by(lineup: Lineup, rank_by: RankBy) -> Figure:
    """The figure that ranks the rows, before any tie-break."""
    if lineup.format == "knockout":
        return "lost_in_round"
    if rank_by == "skill":
        # Only in a round robin do all meet the same rivals. A rating allows for who the rivals were.
        return "skill" if lineup.format == "round_robin" else "skill_rating"
    # Outside a Swiss, bots may have played unequal numbers of games.
    return "points" if lineup.format == "swiss" else "win_rate"


def standings(lineup: Lineup, played: Sequence[Match], rank_by: RankBy = "wins") -> list[Standing]:
    """The rows, best first."""
    results = [EntrantResults(lineup.size) for _ in range(lineup.size)]
    counted = list(filter(lineup.counts, played))
    for match in counted:
        for entrant, tally in zip(match.sides, match.tallies, strict=True):
            results[entrant].add(match, entrant, tally)
    byes, rows = formats.byes(lineup, played), {}
    lost_in = _lost_in(lineup, played) if lineup.format == "knockout" else {}
    for entrant in lineup.playing:
        rows[entrant] = _row(entrant, results[entrant], byes[entrant], lineup)
        rows[entrant].lost_in_round = lost_in.get(entrant)
    if by_wins := strength.by_wins(counted):
        for entrant, rated in by_wins.with_intervals().items():
            rows[entrant].rating, rows[entrant].rating_interval = rated
    if by_skill := strength.by_skill(counted):
        shown = by_skill.as_shown()
        for entrant, (_, interval) in by_skill.with_intervals().items():
            rows[entrant].skill_rating, rows[entrant].skill_rating_interval = shown[entrant], interval
    ranked = _ranked(rows, ranked_by(lineup, rank_by), _tiebreak(lineup, played, rank_by, results, rows))
    _set_ranges(ranked, by_skill if rank_by == "skill" else by_wins)
    return ranked


def _lost_in(lineup: Lineup, played: Sequence[Match]) -> dict[int, int]:
    """The round in which each bot went out. The loser of a final whose winner is disqualified is not out."""
    final = (lineup.size - 1).bit_length()
    return formats.knocked_out([match for match in played if match.round < final or lineup.counts(match)])


def _row(entrant: int, results: EntrantResults, byes: int, lineup: Lineup) -> Standing:
    games, tallies = results.games, results.tallies
    wins, draws = sum([tally.wins for tally in tallies]), sum([tally.draws for tally in tallies])
    points = wins + draws / lineup.seats
    decisions = sum([tally.decisions for tally in tallies])
    latency = merged(tally.latency for tally in tallies)
    row = Standing(
        entrant=entrant,
        games=games,
        wins=wins,
        losses=games - wins - draws,
        draws=draws,
        forfeits=sum([tally.forfeits for tally in tallies]),
        faults=sum([tally.faults for tally in tallies]),
        byes=byes,
        points=byes * lineup.bye_points + points,
        error_rate=sum([tally.errors for tally in tallies]) / decisions if decisions else None,
        latency_p50=percentile(latency, 0.5),
        latency_p99=percentile(latency, 0.99),
    )
    best_moves = [tally.best_moves for tally in tallies if tally.best_moves is not None]
    if decisions and len(best_moves) == len(tallies):
        row.best_move_rate = sum(best_moves) / decisions
    if decisions:
        row.plays_like_solver = plays_like_solver(results.graded)
    if games:
        row.win_rate = points / games
        row.win_rate_interval = wilson_interval(points, games)
    if skill := estimate_skill([tally.pairs for tally in tallies], lineup.seats):
        row.skill, row.skill_interval = skill
    return row


def _tiebreak(
    lineup: Lineup,
    played: Sequence[Match],
    rank_by: RankBy,
    results: list[EntrantResults],
    rows: dict[int, Standing],
) -> Tiebreak:
    def head_to_head(entrant: int, tied: list[int]) -> float:
        return sum(results[entrant].won_from[opponent] for opponent in tied)

    def among_the_beaten(entrant: int, _: list[int]) -> float:
        """Those still in are level: one with a bye has had no chance to win anything."""
        row = rows[entrant]
        if row.lost_in_round is None:
            return 0.0
        if rank_by != "skill":
            return row.points
        return -inf if row.skill_rating is None else row.skill_rating

    if lineup.format == "swiss":
        opponents_points = formats.opponents_points(lineup, played)
        return Tiebreak("opponents_wins", lambda entrant, _: opponents_points[entrant])
    if lineup.format == "knockout":
        return Tiebreak("skill_rating" if rank_by == "skill" else "wins", among_the_beaten)
    return Tiebreak("head_to_head", head_to_head)


def _ranked(rows: dict[int, Standing], figure: Figure, tiebreak: Tiebreak) -> list[Standing]:
    without = {"lost_in_round": inf, "win_rate": 0.0}.get(figure, -inf)
    figures = {entrant: getattr(row, figure) for entrant, row in rows.items()}
    merit = {entrant: without if value is None else value for entrant, value in figures.items()}
    ranked: list[Standing] = []
    for level in _levels(list(rows), merit):
        for equals, value in _break_tie(level, tiebreak):
            rank = len(ranked) + 1
            for row in map(rows.__getitem__, equals):
                row.rank, row.tiebreak_value = rank, None if value == -inf else value
                row.tiebreak = None if value is None else tiebreak.name
                ranked.append(row)
    return ranked


def _set_ranges(ranked: list[Standing], rated: Rated | None) -> None:
    """A bot without a rating could be anywhere. A range always holds the rank that the format gave.

    A rating reads forfeits as bad luck, which takes many games to rule out. So a bot that has forfeited most
    of its games is also clearly below each that ranks above it and has not.
    """
    ranges = rated.rank_ranges(len(ranked)) if rated else {}
    failing = [row.rank for row in ranked if 2 * row.forfeits > row.games]
    playing = [row.rank for row in ranked if row.games and 2 * row.forfeits <= row.games]
    for row in ranked:
        best, worst = ranges.get(row.entrant, (1, len(ranked)))
        if 2 * row.forfeits > row.games:
            best = max(best, 1 + bisect_left(playing, row.rank))
        elif row.games:
            worst = min(worst, len(ranked) - len(failing) + bisect_right(failing, row.rank))
        row.rank_range = min(best, row.rank), max(worst, row.rank)


def _levels(entrants: list[int], merit: dict[int, float]) -> list[list[int]]:
    best_first = sorted(entrants, key=lambda entrant: -merit[entrant])
    return [list(equals) for _, equals in groupby(best_first, key=merit.__getitem__)]


def _break_tie(
    tied: list[int], tiebreak: Tiebreak, value: float | None = None
) -> Iterator[tuple[list[int], float | None]]:
    """Apply the rule again among those that it leaves tied, until it splits them no further.

    Each level comes with the value that last split it off, if any did.
    """
    values = {entrant: tiebreak.value(entrant, tied) for entrant in tied}
    levels = _levels(tied, values)
    if len(levels) == 1:
        yield tied, value
        return
    for level in levels:
        yield from _break_tie(level, tiebreak, values[level[0]])
