"""One bot on a ladder: each of its versions, and whether the present one is better than its baseline."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Annotated, Literal, TypedDict

from farkle_arena.ladder import GAMES_TO_RANK, MAX_VERSIONS, Meeting, Row, baseline, compare, row
from farkle_arena.rating.fits import Interval
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.ladders.records import GameResult, KeptVersion
from farkle_arena.store.ladders.registry import not_entered
from farkle_arena.store.tournaments.records import match_id_of

from .figures import ConfidenceInterval, ErrorRate, Skill
from .ladders import (
    ClosingTime,
    LadderRating,
    LadderRowView,
    LadderRules,
    LadderStatus,
    Preparing,
    row_view,
    standings_of,
    summary_view,
)
from .times import Timestamp, rfc3339


class LadderOpponentView(TypedDict):
    bot_id: str
    name: Annotated[str | None, "Null once it has been deleted."]
    version: Annotated[str, "The opponent's. Empty once it has been deleted."]
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: Annotated[int, "Of the losses."]
    skill: Skill


class LadderGameView(TypedDict):
    match_id: str
    game: int
    opponent_id: str
    opponent: Annotated[str | None, "Its name. Null once it has been deleted."]
    result: GameResult


class LadderVersionView(TypedDict):
    version: str
    games: int
    rating: LadderRating
    rating_interval: ConfidenceInterval
    error_rate: ErrorRate
    present: bool
    counts: Annotated[bool, "The bot's row has this version's figures."]
    status: Literal["provisional", "ranked"]
    since: Annotated[Timestamp | None, "When it first came to the ladder."]
    played_at: Annotated[Timestamp | None, "When its latest match was counted."]
    games_to_rank: Annotated[int, "Those against house bots that it still needs."]
    forfeits: int
    silent_changes: Annotated[
        int, "How often its play changed under the same label, and its rating began again."
    ]
    opponents: Annotated[list[LadderOpponentView], "Most games first."]
    latest_matches: Annotated[list[str], "The ids of those that are kept, newest first."]
    latest_games: Annotated[list[LadderGameView], "Newest first."]


class LadderComparisonView(TypedDict):
    than: Annotated[str, "The baseline: the last earlier version that was ranked and seldom forfeited."]
    verdict: Annotated[Literal["better", "worse", "equal", "undecided"], "It holds however often it is read."]
    difference: Annotated[float, "In Elo."]
    interval: Annotated[Interval, "As [low, high]."]


class LadderEntryView(LadderRowView):
    ladder: Annotated[str, "Its id."]
    ladder_name: str
    ladder_status: LadderStatus
    rules: LadderRules
    closes_at: ClosingTime
    preparing: Preparing
    entered_at: Annotated[Timestamp | None, "Null for a house bot."]
    comparison: Annotated[
        LadderComparisonView | None, "Null until the present version has a rating and a baseline."
    ]
    versions: Annotated[list[LadderVersionView], f"Up to {MAX_VERSIONS}, the present one last."]


def entry_view(store: Store, ladder_id: str, reference: str) -> LadderEntryView:
    """Raises NotFound for a bot that is not on the ladder."""
    if (bot_id := store.ladders.bot_on(ladder_id, reference)) is None:
        raise not_entered(ladder_id)
    ladder = summary_view(store.ladders.summary(ladder_id))
    entry, versions = store.ladders.entry_and_versions(ladder_id, bot_id)
    own = entry.row if entry else row(bot_id, versions[-1].version)
    away = store.ladders.away([entry] if entry and ladder["status"] == "open" else [])
    met = store.bots.many(list({one.opponent for kept in versions for one in kept.version.meetings}))
    return {
        **row_view(own._replace(rank=_rank(store, ladder_id, own)), entry, away),
        "ladder": ladder_id,
        "ladder_name": ladder["name"],
        "ladder_status": ladder["status"],
        "rules": ladder["rules"],
        "closes_at": ladder["closes_at"],
        "preparing": ladder["preparing"],
        "entered_at": rfc3339(entry.entered_at) if entry else None,
        "comparison": _comparison(versions),
        "versions": [_version_view(own, kept, kept is versions[-1], met) for kept in versions],
    }


def _rank(store: Store, ladder_id: str, own: Row) -> int | None:
    """Places the bot by its newest rating, since the cached standings may have an older one."""
    if own.status != "ranked":
        return None
    rows = standings_of(store, ladder_id).rows
    ahead = takewhile(lambda one: one["rank"] and (one["rating"] or 0) > (own.rating or 0), rows)
    return 1 + sum(one["bot_id"] != own.bot_id for one in ahead)


def _comparison(versions: Sequence[KeptVersion]) -> LadderComparisonView | None:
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


def _version_view(
    counted: Row, kept: KeptVersion, present: bool, met: Mapping[str, RegisteredBot]
) -> LadderVersionView:
    version, figures = kept.version, row_view(row(counted.bot_id, kept.version), None)
    matches = [match_id_of(tournament_id, 0) for tournament_id in reversed(kept.matches)]
    rated = version.rating.games if version.rating else 0
    opponent_id = kept.opponent or ""
    return {
        "version": version.label,
        "present": present,
        "counts": version.label == counted.version,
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


def _opponent_view(meeting: Meeting, met: Mapping[str, RegisteredBot]) -> LadderOpponentView:
    totals = meeting.totals
    return {
        "bot_id": meeting.opponent,
        "name": met[meeting.opponent].name if meeting.opponent in met else None,
        "version": meeting.version if meeting.opponent in met else "",
        "games": totals.games,
        "wins": totals.wins,
        "draws": totals.draws,
        "losses": totals.games - totals.wins - totals.draws,
        "forfeits": totals.forfeits,
        "skill": totals.skill and round(totals.skill, 6),
    }
