"""Standings, as JSON and as CSV."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

from farkle_arena.store import Store
from farkle_arena.store.records import Status, Tournament
from farkle_arena.system.pacing import give_way, let_go, paced
from farkle_arena.tournament.match import Match
from farkle_arena.tournament.ratings import Interval
from farkle_arena.tournament.standings import Figure, RankBy, Row, standings
from farkle_arena.wire.values import json_to_keep

from .sharing import cache_key, shared
from .spreadsheets import Cell, as_csv, high, low, never_a_formula
from .versions import versions_played

_ROW_BYTES = 2800  # In memory, in all three forms.


class LatencyView(TypedDict):
    p50: float | None
    p99: float | None


class RowView(TypedDict):
    rank: int
    bot_id: str
    name: str
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    faults: int
    byes: int
    points: float
    win_rate: float | None
    win_rate_interval: Interval | None
    skill: float | None
    skill_interval: Interval | None
    error_rate: float | None
    rating: float | None
    rating_interval: Interval | None
    latency_ms: LatencyView
    tiebreak: str | None
    tiebreak_value: float | None
    skill_rating: float | None
    skill_rating_interval: Interval | None
    rank_range: tuple[int, int]
    best_move_rate: float | None
    plays_like_solver: bool | None
    lost_in_round: int | None
    version: str | None
    versions: list[str] | None


class StandingsView(TypedDict):
    status: Status
    rank_by: RankBy
    ranked_by: Figure
    standings: list[RowView]
    disqualified: list[str]
    withdrawn: list[str]


class Standings(NamedTuple):
    """One reading of a tournament's standings, in each form that is served."""

    rows: list[RowView]
    json: bytes
    csv: bytes


def standings_of(store: Store, tournament: Tournament) -> Standings:
    """The latest reading. While a tournament runs, everyone who watches shares one a second at most."""

    def read() -> Standings:
        matches = store.results.matches(tournament)
        rows = row_views(tournament, matches)
        let_go(matches)
        view: StandingsView = {
            "status": tournament.status,
            "rank_by": tournament.rank_by,
            "ranked_by": tournament.ranked_by,
            "standings": rows,
            "disqualified": [tournament.entrants[entrant].id for entrant in tournament.disqualified],
            "withdrawn": [tournament.entrants[entrant].id for entrant in tournament.withdrawn],
        }
        return Standings(rows, json_to_keep(view), as_csv(CSV_COLUMNS, rows))

    return shared(
        tournament.id,
        ("standings", cache_key(tournament)),
        read,
        size=lambda reading: _ROW_BYTES * len(reading.rows),
        live=tournament.status == "running",
    )


def row_views(tournament: Tournament, matches: Sequence[Match]) -> list[RowView]:
    """The standings that these matches give, best first."""
    rows = standings(tournament.lineup, matches, tournament.rank_by, give_way)
    versions = versions_played(tournament, paced(matches))
    return [_row_view(tournament, row, versions[row.entrant]) for row in paced(rows)]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _rounded_ends(interval: Interval | None, digits: int) -> Interval | None:
    return interval and (round(interval[0], digits), round(interval[1], digits))


def _row_view(tournament: Tournament, row: Row, versions: list[str]) -> RowView:
    bot = tournament.entrants[row.entrant]
    return {
        "rank": row.rank,
        "bot_id": bot.id,
        "name": bot.name,
        "games": row.games,
        "wins": row.wins,
        "losses": row.losses,
        "draws": row.draws,
        "forfeits": row.forfeits,
        "faults": row.faults,
        "byes": row.byes,
        "points": row.points,
        "win_rate": row.win_rate,
        "win_rate_interval": _rounded_ends(row.win_rate_interval, 6),
        "skill": _rounded(row.skill, 6),
        "skill_interval": _rounded_ends(row.skill_interval, 6),
        "error_rate": _rounded(row.error_rate, 8),
        "rating": _rounded(row.rating, 1),
        "rating_interval": _rounded_ends(row.rating_interval, 1),
        "latency_ms": {"p50": row.latency_p50, "p99": row.latency_p99},
        "tiebreak": row.tiebreak,
        "tiebreak_value": _rounded(row.tiebreak_value, 6),
        "skill_rating": row.skill_rating,
        "skill_rating_interval": _rounded_ends(row.skill_rating_interval, 1),
        "rank_range": row.rank_range,
        "best_move_rate": _rounded(row.best_move_rate, 6),
        "plays_like_solver": False if bot.house else row.plays_like_solver,  # Theirs is no news.
        "lost_in_round": row.lost_in_round,
        "version": versions[0] if versions else None,
        "versions": versions or None,
    }


CSV_COLUMNS: dict[str, Callable[[RowView], Cell]] = {
    "rank": lambda row: row["rank"],
    "bot_id": lambda row: row["bot_id"],
    "name": lambda row: never_a_formula(row["name"]),
    "games": lambda row: row["games"],
    "wins": lambda row: row["wins"],
    "losses": lambda row: row["losses"],
    "draws": lambda row: row["draws"],
    "forfeits": lambda row: row["forfeits"],
    "faults": lambda row: row["faults"],
    "byes": lambda row: row["byes"],
    "points": lambda row: row["points"],
    "win_rate": lambda row: row["win_rate"],
    "win_rate_low": lambda row: low(row["win_rate_interval"]),
    "win_rate_high": lambda row: high(row["win_rate_interval"]),
    "skill": lambda row: row["skill"],
    "skill_low": lambda row: low(row["skill_interval"]),
    "skill_high": lambda row: high(row["skill_interval"]),
    "error_rate": lambda row: row["error_rate"],
    "rating": lambda row: row["rating"],
    "rating_low": lambda row: low(row["rating_interval"]),
    "rating_high": lambda row: high(row["rating_interval"]),
    "latency_p50_ms": lambda row: row["latency_ms"]["p50"],
    "latency_p99_ms": lambda row: row["latency_ms"]["p99"],
    "tiebreak": lambda row: row["tiebreak"],
    "tiebreak_value": lambda row: row["tiebreak_value"],
    "skill_rating": lambda row: row["skill_rating"],
    "skill_rating_low": lambda row: low(row["skill_rating_interval"]),
    "skill_rating_high": lambda row: high(row["skill_rating_interval"]),
    "rank_best": lambda row: row["rank_range"][0],
    "rank_worst": lambda row: row["rank_range"][1],
    "best_move_rate": lambda row: row["best_move_rate"],
    "plays_like_solver": lambda row: row["plays_like_solver"],
    "lost_in_round": lambda row: row["lost_in_round"],
    "version": lambda row: never_a_formula(row["version"] or ""),
    "later_versions": lambda row: never_a_formula(", ".join((row["versions"] or [])[1:])),
}
