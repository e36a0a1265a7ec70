"""Standings, as JSON and as CSV."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypedDict

import orjson

from farkle_arena.rating.rounding import rounded, rounded_ends
from farkle_arena.store import Store
from farkle_arena.store.tournaments.records import Status, Tournament
from farkle_arena.tournament.formats import RankBy
from farkle_arena.tournament.match import Match
from farkle_arena.tournament.standings import Figure, Standing, standings
from farkle_arena.wire import dump_json

from .figures import ConfidenceInterval, ErrorRate, PlaysLikeSolver, Skill
from .sharing import cache_key, shared
from .spreadsheets import Columns, as_csv
from .versions import versions_played

_ROW_BYTES = 2800  # In memory, as a view, as JSON and as CSV.


class LatencyView(TypedDict):
    p50: float | None
    p99: float | None


class StandingView(TypedDict):
    rank: int
    bot_id: str
    name: str
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    faults: int
    byes: Annotated[int, "In a Swiss."]
    points: Annotated[float, "Wins, with a draw as 1 / players_per_game and a bye as a drawn match."]
    win_rate: float | None
    win_rate_interval: ConfidenceInterval
    skill: Skill
    skill_interval: ConfidenceInterval
    error_rate: ErrorRate
    rating: Annotated[
        float | None, "Bradley-Terry (at tables, Luce) on the Elo scale; the field's mean is 1500."
    ]
    rating_interval: ConfidenceInterval
    latency_ms: Annotated[LatencyView, Columns(("latency_p50_ms", "latency_p99_ms"), dict.values)]
    tiebreak: Annotated[
        str | None, "head_to_head, opponents_wins, wins or skill_rating, if one of them decided the rank."
    ]
    tiebreak_value: Annotated[
        float | None, "The bot's figure in that tie-break, where it last split the tie."
    ]
    skill_rating: Annotated[float | None, "As `rating`, from luck-adjusted results."]
    skill_rating_interval: ConfidenceInterval
    rank_range: Annotated[
        tuple[int, int],
        "The ranks that the evidence allows at 95%, as [best, worst].",
        Columns(("rank_best", "rank_worst")),
    ]
    best_move_rate: Annotated[float | None, "The share of unforced decisions in which it gave nothing away."]
    plays_like_solver: PlaysLikeSolver
    lost_in_round: Annotated[int | None, "In a knockout. Null for a bot that is unbeaten."]
    version: Annotated[str | None, "The first of `versions`."]
    versions: Annotated[
        list[str] | None,
        "Those that played: more than one if the bot changed meanwhile.",
        Columns(("later_versions",), lambda versions: [", ".join((versions or [])[1:])]),
    ]


class StandingsView(TypedDict):
    status: Status
    rank_by: RankBy
    ranked_by: Annotated[Figure, "The field that ranks a row, before any tie-break."]
    standings: list[StandingView]
    disqualified: Annotated[
        list[str],
        "These bots have no row, and their matches are struck out. In a Swiss, each such match becomes a "
        "bye for the opponent.",
    ]
    withdrawn: Annotated[
        list[str], "Those among `disqualified` whose owners took them off the ladder that lent them."
    ]


class CachedStandings(NamedTuple):
    """A tournament's standings at one moment, in each form that is served."""

    rows: list[StandingView]
    json: orjson.Fragment  # Of a StandingsView.
    csv: bytes


def standings_of(store: Store, tournament: Tournament) -> CachedStandings:
    """The result is cached for all readers. While a tournament runs, it is computed once a second at most."""

    def read() -> CachedStandings:
        rows = row_views(tournament, store.results.matches(tournament))
        view: StandingsView = {
            "status": tournament.status,
            "rank_by": tournament.rank_by,
            "ranked_by": tournament.ranked_by,
            "standings": rows,
            "disqualified": [tournament.entrants[entrant].id for entrant in tournament.disqualified],
            "withdrawn": [tournament.entrants[entrant].id for entrant in tournament.withdrawn],
        }
        return CachedStandings(rows, orjson.Fragment(dump_json(view)), as_csv(StandingView, rows))

    return shared(
        tournament.id,
        ("standings", cache_key(tournament)),
        read,
        size=lambda cached: _ROW_BYTES * len(cached.rows),
        live=tournament.status == "running",
    )


def row_views(tournament: Tournament, matches: Sequence[Match]) -> list[StandingView]:
    """The standings that these matches give, best first."""
    rows = standings(tournament.lineup, matches, tournament.rank_by)
    versions = versions_played(tournament, matches)
    return [_row_view(tournament, row, versions[row.entrant]) for row in rows]


def _row_view(tournament: Tournament, row: Standing, versions: list[str]) -> StandingView:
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
        "win_rate_interval": rounded_ends(row.win_rate_interval, 6),
        "skill": rounded(row.skill, 6),
        "skill_interval": rounded_ends(row.skill_interval, 6),
        "error_rate": rounded(row.error_rate, 8),
        "rating": rounded(row.rating, 1),
        "rating_interval": rounded_ends(row.rating_interval, 1),
        "latency_ms": {"p50": row.latency_p50, "p99": row.latency_p99},
        "tiebreak": row.tiebreak,
        "tiebreak_value": rounded(row.tiebreak_value, 6),
        "skill_rating": row.skill_rating,
        "skill_rating_interval": rounded_ends(row.skill_rating_interval, 1),
        "rank_range": row.rank_range,
        "best_move_rate": rounded(row.best_move_rate, 6),
        "plays_like_solver": False if bot.house else row.plays_like_solver,
        "lost_in_round": row.lost_in_round,
        "version": versions[0] if versions else None,
        "versions": versions or None,
    }
