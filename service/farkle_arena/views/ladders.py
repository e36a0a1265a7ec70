"""Ladders and their standings."""

from collections.abc import Collection, Hashable, Sequence
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict

import orjson

from farkle_arena.engine import is_preset
from farkle_arena.ladder import GAMES_TO_RANK, Row, Status, in_order, row
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.ladders.records import Entry, Ladder
from farkle_arena.store.ladders.registry import Summary
from farkle_arena.wire import RulesJson, rules_fragment

from .figures import ConfidenceInterval, ErrorRate, PlaysLikeSolver
from .sharing import shared
from .spreadsheets import NO_COLUMN, as_csv
from .times import Timestamp, rfc3339
from .tournaments import NotifySecret

_ROW_BYTES = 1200


LadderRating = Annotated[
    float | None, "Bradley-Terry from luck-adjusted results, on the Elo scale. `solver` is 2000."
]


LadderStatus = Literal["open", "closed"]
LadderRules = Annotated[
    str | RulesJson | orjson.Fragment, "A standing ladder's preset, or an organiser's rules in full."
]
ClosingTime = Annotated[Timestamp | None, "Nothing that is played from then on counts."]
Preparing = Annotated[
    Literal["solving_rules", "rating_house_bots"] | None,
    "What the first entry set off. Entries wait while house rules are solved, but not for the house bots.",
]


class LadderView(TypedDict):
    id: Annotated[str, "A standing ladder's is its preset."]
    name: str
    owner_id: Annotated[str | None, "Its creator. Null for a standing ladder."]
    status: LadderStatus
    rules: LadderRules
    rules_fixed: Annotated[bool, "Its rules can no longer change, because a bot has entered."]
    created_at: Timestamp | None
    closes_at: ClosingTime
    needs_entry_code: bool
    has_roster: Annotated[bool, "Only personal codes enter it."]
    preparing: Preparing
    entries: Annotated[int, "House bots apart."]
    games: Annotated[int, "All that it has counted."]
    notify_secret: NotRequired[NotifySecret]


class LadderRowView(TypedDict):
    rank: Annotated[int | None, "Null until `version` is ranked. A paused bot keeps its rank."]
    bot_id: str
    name: str
    house: Annotated[bool, NO_COLUMN]
    version: Annotated[
        str,
        "The one that counts, whose figures these are. On a standing ladder it is the present version. "
        "On an organiser's it is the latest that is ranked, or else the present one.",
    ]
    status: Annotated[
        Status, f"Ranked after {GAMES_TO_RANK} games against house bots; paused while it is away."
    ]
    games: int
    rating: LadderRating
    rating_interval: ConfidenceInterval
    error_rate: ErrorRate
    plays_like_solver: PlaysLikeSolver
    present_version: Annotated[str, "The one that plays, or that played when the ladder closed."]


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
    rows_revision: Hashable  # It changes with anything that readers should see at once.


def ladder_summaries(store: Store, settings: Settings) -> list[LadderView]:
    """The standing ladders."""
    return [summary_view(store.ladders.summary(preset)) for preset in settings.ladders]


def ladder_view(store: Store, ladder: Ladder) -> LadderView:
    return summary_view(store.ladders.summary(ladder.id))


def summary_view(summary: Summary) -> LadderView:
    ladder = summary.record
    return {
        "id": ladder.id,
        "name": ladder.name,
        "owner_id": ladder.owner_id,
        "status": "closed" if summary.closed else "open",
        "rules": ladder.id if ladder.standing else rules_fragment(ladder.rules),
        "rules_fixed": ladder.standing or summary.was_entered,
        "created_at": rfc3339(ladder.created_at or None),
        "closes_at": rfc3339(ladder.closes_at),
        "needs_entry_code": ladder.entry_code is not None or ladder.has_roster,
        "has_roster": ladder.has_roster,
        "preparing": _preparing(summary),
        "entries": summary.entries,
        "games": summary.games,
    }


def _preparing(summary: Summary) -> Preparing:
    if summary.closed or not summary.entries:
        return None
    if not (summary.games or summary.has_table or is_preset(summary.record.rules)):
        return "solving_rules"
    return "rating_house_bots" if summary.provisional_house else None


def standings_of(store: Store, ladder_id: str) -> CachedLadder:
    """The result is cached for a second, unless a row's name, version or status changes."""
    summary = store.ladders.summary(ladder_id)
    return shared(
        subject_of(ladder_id),
        ("standings", summary.rows_revision),
        lambda: read_standings(store, summary),
        lambda one: _ROW_BYTES * len(one.rows),
        live=True,
    )


def read_standings(store: Store, summary: Summary) -> CachedLadder:
    """Without the cache. On a closed ladder, no bot is shown as paused."""
    entries = {entry.bot_id: entry for entry in store.ladders.entries(summary.record.id)}
    house = [row(bot_id, kept.version) for bot_id, kept in store.ladders.house(summary.record.id).items()]
    away = set() if summary.closed else store.ladders.away(list(entries.values()))
    ordered = in_order([*(entry.row for entry in entries.values()), *house])
    rows = [row_view(one, entries.get(one.bot_id), away) for one in ordered]
    return CachedLadder(summary_view(summary._replace(entries=len(entries))), rows, summary.rows_revision)


def standings_csv(store: Store, ladder_id: str) -> bytes:
    """The whole ladder, since a CSV file has no pages."""
    standings = standings_of(store, ladder_id)
    return shared(
        subject_of(ladder_id),
        ("csv", standings.rows_revision),
        lambda: as_csv(LadderRowView, standings.rows),
        len,
        live=True,
    )


def subject_of(ladder_id: str) -> str:
    """The name under which a ladder's long reads are limited and cached."""
    return f"ladder {ladder_id}"


def row_view(one: Row, entry: Entry | None, away: Collection[str] = ()) -> LadderRowView:
    """A house bot has no entry. A bot whose id is in `away` is shown as paused, and keeps its figures."""
    return {
        "rank": one.rank,
        "bot_id": one.bot_id,
        "name": entry.name if entry else one.bot_id,
        "house": entry is None,
        "version": one.version,
        "status": "paused" if one.bot_id in away else one.status,
        "games": one.games,
        "rating": one.rating,
        "rating_interval": one.rating_interval,
        "error_rate": one.error_rate and round(one.error_rate, 8),
        "plays_like_solver": one.plays_like_solver and entry is not None,
        "present_version": entry.label if entry else one.version,
    }
