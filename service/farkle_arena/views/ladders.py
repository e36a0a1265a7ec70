"""Ladders and their standings."""

from collections.abc import Callable, Collection
from typing import NamedTuple, TypedDict

from farkle_arena.ladder import Row, Status, in_order, row
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.system.pacing import paced
from farkle_arena.tournament.ratings import Interval
from farkle_arena.wire.values import json_to_keep

from .sharing import shared
from .spreadsheets import Cell, as_csv, high, low, never_a_formula

_ROW_BYTES = 1200


class LadderView(TypedDict):
    rules: str
    entries: int  # House bots apart.
    games: int


class RowView(TypedDict):
    rank: int | None
    bot_id: str
    name: str
    house: bool
    version: str
    status: Status
    games: int
    rating: float | None
    rating_interval: Interval | None
    error_rate: float | None


class Standings(NamedTuple):
    """One reading of a ladder, best first."""

    ladder: LadderView
    rows: list[RowView]
    json: list[bytes]  # Of each row.
    roster: bytes | None


def ladder_summaries(store: Store, settings: Settings) -> list[LadderView]:
    summaries = {rules: store.ladders.summary(rules) for rules in settings.ladders}
    return [{"rules": rules, "entries": one.entries, "games": one.games} for rules, one in summaries.items()]


def standings_of(store: Store, rules: str) -> Standings:
    """The latest reading, shared for a second unless a row's name, version or status changes."""
    summary = store.ladders.summary(rules)

    def read() -> Standings:
        entries, house = store.ladders.entries(rules), store.ladders.house(rules)
        names = {entry.bot_id: entry.name for entry in entries}
        house_rows = [row(bot_id, kept.version) for bot_id, kept in house.items()]
        ordered, away = (
            in_order([*(entry.row for entry in entries), *house_rows]),
            store.ladders.away(entries),
        )
        rows = [
            row_view(one, names.get(one.bot_id, one.bot_id), one.bot_id in house, away)
            for one in paced(ordered)
        ]
        ladder: LadderView = {"rules": rules, "entries": len(entries), "games": summary.games}
        return Standings(ladder, rows, list(map(json_to_keep, paced(rows))), summary.roster)

    return shared(
        subject_of(rules),
        ("standings", summary.roster),
        read,
        lambda one: _ROW_BYTES * len(one.rows),
        live=True,
    )


def standings_csv(store: Store, rules: str) -> bytes:
    """Every row."""
    standings = standings_of(store, rules)
    return shared(
        subject_of(rules),
        ("csv", standings.roster),
        lambda: as_csv(CSV_COLUMNS, standings.rows),
        len,
        live=True,
    )


def subject_of(rules: str) -> str:
    """What a ladder's long computations are counted under."""
    return f"ladder {rules}"


def row_view(one: Row, name: str, house: bool, away: Collection[str] = ()) -> RowView:
    """Being among the `away` changes a row's status and nothing else."""
    return {
        "rank": one.rank,
        "bot_id": one.bot_id,
        "name": name,
        "house": house,
        "version": one.version,
        "status": "paused" if one.bot_id in away else one.status,
        "games": one.games,
        "rating": one.rating,
        "rating_interval": one.rating_interval,
        "error_rate": one.error_rate and round(one.error_rate, 8),
    }


CSV_COLUMNS: dict[str, Callable[[RowView], Cell]] = {
    "rank": lambda one: one["rank"],
    "bot_id": lambda one: one["bot_id"],
    "name": lambda one: never_a_formula(one["name"]),
    "version": lambda one: never_a_formula(one["version"]),
    "status": lambda one: one["status"],
    "games": lambda one: one["games"],
    "rating": lambda one: one["rating"],
    "rating_low": lambda one: low(one["rating_interval"]),
    "rating_high": lambda one: high(one["rating_interval"]),
    "error_rate": lambda one: one["error_rate"],
}
