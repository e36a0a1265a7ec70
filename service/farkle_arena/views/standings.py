"""Standings, as JSON and as CSV."""

import csv
import io
import time
from functools import lru_cache
from typing import Any

from farkle_arena.store import Store
from farkle_arena.store.records import Tournament
from farkle_arena.tournament.standings import Row, standings
from farkle_arena.wire import Json

CSV_COLUMNS = (
    "rank", "bot_id", "name", "games", "wins", "losses", "draws", "forfeits", "faults", "byes", "points",
    "win_rate", "win_rate_low", "win_rate_high", "skill", "skill_low", "skill_high", "error_rate",
    "rating", "rating_low", "rating_high", "latency_p50_ms", "latency_p99_ms", "tiebreak",
)  # fmt: skip
_INTERVALS = ("win_rate_interval", "skill_interval", "rating_interval")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # Some spreadsheets take the full-width forms too.


def standings_view(store: Store, tournament: Tournament) -> Json:
    """While a tournament runs, everyone who watches shares one reading a second."""
    return _standings(store, tournament.id, tournament.revision, 0 if tournament.ended else int(time.time()))


@lru_cache(maxsize=32)
def _standings(store: Store, tournament_id: str, revision: int, second: int) -> Json:
    tournament = store.results.tournament(tournament_id)
    rows = standings(tournament.lineup, store.results.matches(tournament), tournament.rank_by)
    return {
        "status": tournament.status,
        "rank_by": tournament.rank_by,
        "standings": [_row_view(tournament, row) for row in rows],
        "disqualified": [tournament.entrants[place].id for place in tournament.disqualified],
    }


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, tuple):
        return [round(end, digits) for end in value]
    return None if value is None else round(value, digits)


def _row_view(tournament: Tournament, row: Row) -> Json:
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
        "win_rate_interval": _rounded(row.win_rate_interval, 6),
        "skill": _rounded(row.skill, 6),
        "skill_interval": _rounded(row.skill_interval, 6),
        "error_rate": _rounded(row.error_rate, 8),
        "rating": _rounded(row.rating, 1),
        "rating_interval": _rounded(row.rating_interval, 1),
        "latency_ms": {"p50": row.latency_p50, "p99": row.latency_p99},
        "tiebreak": row.tiebreak,
    }


def standings_csv(rows: list[Json]) -> bytes:
    """UTF-8 with a BOM, without which Excel garbles accents."""
    text = io.StringIO()
    writer = csv.DictWriter(text, CSV_COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(map(_flat, rows))
    return text.getvalue().encode("utf-8-sig")


def _flat(row: Json) -> Json:
    flat = dict(row)
    for interval in _INTERVALS:
        stem = interval.removesuffix("_interval")
        flat[f"{stem}_low"], flat[f"{stem}_high"] = flat.pop(interval) or (None, None)
    flat |= {f"latency_{name}_ms": value for name, value in flat.pop("latency_ms").items()}
    if row["name"].startswith(_FORMULA_STARTS):
        flat["name"] = "'" + row["name"]
    return flat
