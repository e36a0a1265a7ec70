"""Ladders and their standings."""

from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple, TypedDict

import orjson

from farkle_arena.ladder import GAMES_TO_RANK, Row, Status, in_order, row
from farkle_arena.settings import Settings
from farkle_arena.store import Store

from .figures import ConfidenceInterval, ErrorRate
from .sharing import shared
from .spreadsheets import NO_COLUMN, as_csv

_ROW_BYTES = 1200


LadderRating = Annotated[
    float | None, "Bradley-Terry from luck-adjusted results, on the Elo scale. `solver` is 2000."
]


class LadderView(TypedDict):
    rules: Annotated[str, "Its preset."]
    entries: Annotated[int, "House bots apart."]
    games: Annotated[int, "All that it has counted."]


class LadderRowView(TypedDict):
    rank: Annotated[int | None, "Null until its present version is ranked. A paused bot keeps its rank."]
    bot_id: str
    name: str
    house: Annotated[bool, NO_COLUMN]
    version: str
    status: Annotated[
        Status, f"Ranked after {GAMES_TO_RANK} games against house bots; paused while it is away."
    ]
    games: int
    rating: LadderRating
    rating_interval: ConfidenceInterval
    error_rate: ErrorRate


class LadderStandingsView(LadderView):
    standings: Annotated[
        Sequence[LadderRowView | orjson.Fragment],
        "The bots that have a rank, then the others, each by rating.",
    ]
    next_cursor: Annotated[str | None, "Send it as `cursor` for the next page."]


class CachedLadder(NamedTuple):
    """A ladder's standings at one moment, best first."""

    ladder: LadderView
    rows: list[LadderRowView]
    roster: bytes | None


def ladder_summaries(store: Store, settings: Settings) -> list[LadderView]:
    summaries = {rules: store.ladders.summary(rules) for rules in settings.ladders}
    return [{"rules": rules, "entries": one.entries, "games": one.games} for rules, one in summaries.items()]


def standings_of(store: Store, rules: str) -> CachedLadder:
    """The result is cached for a second, unless a row's name, version or status changes."""
    summary = store.ladders.summary(rules)

    def read() -> CachedLadder:
        entries, house = store.ladders.entries(rules), store.ladders.house(rules)
        names = {entry.bot_id: entry.name for entry in entries}
        house_rows = [row(bot_id, kept.version) for bot_id, kept in house.items()]
        ordered, away = (
            in_order([*(entry.row for entry in entries), *house_rows]),
            store.ladders.away(entries),
        )
        rows = [
            row_view(one, names.get(one.bot_id, one.bot_id), one.bot_id in house, away) for one in ordered
        ]
        ladder: LadderView = {"rules": rules, "entries": len(entries), "games": summary.games}
        return CachedLadder(ladder, rows, summary.roster)

    return shared(
        subject_of(rules),
        ("standings", summary.roster),
        read,
        lambda one: _ROW_BYTES * len(one.rows),
        live=True,
    )


def standings_csv(store: Store, rules: str) -> bytes:
    """The whole ladder, since a CSV file has no pages."""
    standings = standings_of(store, rules)
    return shared(
        subject_of(rules),
        ("csv", standings.roster),
        lambda: as_csv(LadderRowView, standings.rows),
        len,
        live=True,
    )


def subject_of(rules: str) -> str:
    """The name under which a ladder's long reads are limited and cached."""
    return f"ladder {rules}"


def row_view(one: Row, name: str, house: bool, away: Collection[str] = ()) -> LadderRowView:
    """A bot whose id is in `away` is shown as paused, and keeps its rank and rating."""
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
