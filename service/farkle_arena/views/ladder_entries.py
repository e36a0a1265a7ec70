"""One bot on a ladder: each of its versions, and whether the present one is better than its baseline."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Literal, TypedDict

from farkle_arena.ladder import GAMES_TO_RANK, Meeting, Row, baseline, compare, row
from farkle_arena.store import Store
from farkle_arena.store.bots import Bot
from farkle_arena.store.ladder_records import GameResult, KeptVersion
from farkle_arena.store.records import match_id_of
from farkle_arena.system.pacing import paced
from farkle_arena.tournament.ratings import Interval

from .ladders import RowView, row_view, standings_of
from .times import rfc3339


class OpponentView(TypedDict):
    bot_id: str
    name: str | None  # None once it has been deleted.
    version: str
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    skill: float | None


class GameView(TypedDict):
    match_id: str
    game: int
    opponent_id: str
    opponent: str | None
    result: GameResult


class VersionView(TypedDict):
    version: str
    present: bool
    status: Literal["provisional", "ranked"]
    since: str | None
    played_at: str | None
    games: int
    games_to_rank: int
    forfeits: int
    rating: float | None
    rating_interval: Interval | None
    error_rate: float | None
    silent_changes: int
    opponents: list[OpponentView]
    latest_matches: list[str]
    latest_games: list[GameView]


class ComparisonView(TypedDict):
    than: str
    verdict: Literal["better", "worse", "equal", "undecided"]
    difference: float
    interval: Interval


class EntryView(RowView):
    rules: str
    entered_at: str | None
    comparison: ComparisonView | None
    versions: list[VersionView]  # The present one last.


def entry_view(store: Store, rules: str, bot_id: str) -> EntryView:
    """Raises NotFound for a bot that is not on the ladder. `bot_id` may be a name."""
    bot = store.bots.get(bot_id)
    entry, versions = store.ladders.career(rules, bot)
    own, away = row(bot.id, versions[-1].version), store.ladders.away([entry] if entry else [])
    met = store.bots.many(list({one.opponent for kept in versions for one in kept.version.meetings}))
    return {
        **row_view(own._replace(rank=_rank(store, rules, own)), bot.name, bot.house, away),
        "rules": rules,
        "entered_at": rfc3339(entry.entered_at) if entry else None,
        "comparison": _comparison(versions),
        "versions": [_version_view(bot.id, kept, kept is versions[-1], met) for kept in paced(versions)],
    }


def _rank(store: Store, rules: str, own: Row) -> int | None:
    """The bot's own row is newer than the shared standings may be."""
    if own.status != "ranked":
        return None
    rows = standings_of(store, rules).rows
    ahead = takewhile(lambda one: one["rank"] and (one["rating"] or 0) > (own.rating or 0), rows)
    return 1 + sum(one["bot_id"] != own.bot_id for one in ahead)


def _comparison(versions: Sequence[KeptVersion]) -> ComparisonView | None:
    *earlier, latest = (kept.version for kept in versions)
    before = baseline(earlier)
    if before is None or (found := compare(latest, before)) is None:
        return None
    low, high = found.interval
    return {
        "than": before.label,
        "verdict": found.verdict,
        "difference": round(found.difference, 1),
        "interval": (round(low, 1), round(high, 1)),
    }


def _version_view(bot_id: str, kept: KeptVersion, present: bool, met: Mapping[str, Bot]) -> VersionView:
    version, figures = kept.version, row_view(row(bot_id, kept.version), "", False)
    matches = [match_id_of(tournament_id, 0) for tournament_id in reversed(kept.matches)]
    rated = version.rating.games if version.rating else 0
    opponent_id = kept.opponent or ""
    return {
        "version": version.label,
        "present": present,
        "status": version.status,
        "since": rfc3339(kept.since or None),
        "played_at": rfc3339(kept.played_at),
        "games": figures["games"],
        "games_to_rank": 0 if version.status == "ranked" else GAMES_TO_RANK - rated,
        "forfeits": version.totals.forfeits,
        "rating": figures["rating"],
        "rating_interval": figures["rating_interval"],
        "error_rate": figures["error_rate"],
        "silent_changes": version.changes,
        "opponents": [
            _opponent_view(meeting, met)
            for meeting in sorted(version.meetings, key=lambda meeting: -meeting.totals.games)
        ],
        "latest_matches": matches,
        "latest_games": [
            {
                "match_id": matches[0],
                "game": number,
                "opponent_id": opponent_id,
                "opponent": met[opponent_id].name if opponent_id in met else None,
                "result": result,
            }
            for number, result in reversed(kept.results)
        ],
    }


def _opponent_view(meeting: Meeting, met: Mapping[str, Bot]) -> OpponentView:
    totals = meeting.totals
    return {
        "bot_id": meeting.opponent,
        "name": met[meeting.opponent].name if meeting.opponent in met else None,
        "version": meeting.version,
        "games": totals.games,
        "wins": totals.wins,
        "draws": totals.draws,
        "losses": totals.games - totals.wins - totals.draws,
        "forfeits": totals.forfeits,
        "skill": totals.skill and round(totals.skill, 6),
    }
