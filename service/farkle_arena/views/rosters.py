"""A roster with each person's bot and figures, which is the grade book. Only its creator may see it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from farkle_arena.store import Store
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.store.rosters import RosterItem
from farkle_arena.store.tournaments.records import Tournament

from .figures import ConfidenceInterval, ErrorRate, PlaysLikeSolver
from .ladders import LadderRowView, read_standings
from .standings import StandingView, standings_of


class RosterRowView(TypedDict):
    label: str
    code: Annotated[str, "Give it as `entry_code`. Case, spacing and dashes do not count."]
    status: Literal["absent", "entered"]
    bot_id: str | None
    name: Annotated[str | None, "The bot's."]
    version: Annotated[str | None, "The one that counts."]
    rank: Annotated[int | None, "As in the standings, where house bots have ranks too."]
    games: int | None
    rating: Annotated[float | None, "As in the standings."]
    rating_interval: ConfidenceInterval
    error_rate: ErrorRate
    plays_like_solver: PlaysLikeSolver


class RosterView(TypedDict):
    items: Annotated[list[RosterRowView], "One for each label, in the order given."]


def ladder_roster(store: Store, ladder: Ladder) -> list[RosterRowView]:
    standings = read_standings(store, store.ladders.summary(ladder.id))
    return _with_figures(store.rosters.of(ladder), {row["bot_id"]: row for row in standings.rows})


def tournament_roster(store: Store, tournament: Tournament) -> list[RosterRowView]:
    """A bot has no figures before the start, or once it is disqualified."""
    standings = standings_of(store, tournament).rows if tournament.started_at else []
    roster, entrants = store.rosters.of(tournament), {bot.id: bot for bot in tournament.entrants}
    rows = _with_figures(roster, {row["bot_id"]: row for row in standings})
    for item, row in zip(roster, rows, strict=True):
        if row["status"] == "absent" and (bot := entrants.get(item.bot_id or "")):
            row.update({"status": "entered", "bot_id": bot.id, "name": bot.name, "version": bot.version})
    return rows


def _with_figures(
    roster: Sequence[RosterItem], standings: Mapping[str, LadderRowView | StandingView]
) -> list[RosterRowView]:
    return [_row_view(item, standings.get(item.bot_id or "")) for item in roster]


def _row_view(item: RosterItem, row: LadderRowView | StandingView | None) -> RosterRowView:
    return {
        "label": item.label,
        "code": item.code,
        "status": "entered" if row else "absent",
        "bot_id": row["bot_id"] if row else None,
        "name": row["name"] if row else None,
        "version": row["version"] if row else None,
        "rank": row["rank"] if row else None,
        "games": row["games"] if row else None,
        "rating": row["rating"] if row else None,
        "rating_interval": row["rating_interval"] if row else None,
        "error_rate": row["error_rate"] if row else None,
        "plays_like_solver": row["plays_like_solver"] if row else None,
    }
