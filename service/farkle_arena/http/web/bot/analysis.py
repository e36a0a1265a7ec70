"""Where a bot loses: the leaks and the worst mistakes of one version, so that mended ones are not shown."""

from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.game.seating import seating
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.words import ladder_title
from farkle_arena.rating.findings import cost_words
from farkle_arena.rating.leaks import LeakKind
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.views import ladder_mistakes
from farkle_arena.views.ladder_entries import LadderEntryView
from farkle_arena.views.leaks import LeakExampleView, LeaksView, leaks_view
from farkle_arena.views.mistakes import MistakeView, mistake_view, worst_mistakes
from farkle_arena.views.standings import StandingView

MISTAKES_SHOWN, FINDINGS_SHOWN = 6, 3


class Played(NamedTuple):
    """A tournament, and the bot's index among its entrants and its row. A disqualified bot has no row."""

    tournament: Tournament
    entrant: int
    row: StandingView | None

    @property
    def versions(self) -> list[str]:
        if self.row:
            return self.row["versions"] or []
        return [version] if (version := self.tournament.entrants[self.entrant].version) else []


class ShownMistake(LeakExampleView):
    tournament: str
    names: list[str]  # By seat.


class ShownFinding(NamedTuple):
    kind: LeakKind
    habit: str
    cost: str
    change: str
    example: ShownMistake


class ShownLeaks(NamedTuple):
    source: str  # The name of the tournament or the ladder,
    path: str  # and its place in the API.
    games: int
    cost: float  # In a game.
    exact: bool
    findings: list[ShownFinding]
    failed: bool  # The bot had faults or forfeits there.


class Analysis(NamedTuple):
    versions: list[str]  # Several only if it changed within a tournament; none before bots had versions.
    leaks: ShownLeaks | None
    mistakes: list[ShownMistake]
    from_ladder: bool
    failed: bool


def of_ladder(entry: LadderEntryView) -> Analysis | None:
    """None until the present version has made a move there."""
    ladder_id, bot_id, present = entry["ladder"], entry["bot_id"], entry["versions"][-1]
    if present["games"] <= present["forfeits"]:
        return None
    view, failed = (
        ladder_mistakes.leaks_view(store(), ladder_id, bot_id, with_items=False),
        present["forfeits"] > 0,
    )
    title = ladder_title(ladder_id, entry["ladder_name"])
    if not (leaks := _leaks(view, title, f"/v1/ladders/{ladder_id}", failed)):
        return None
    worst = ladder_mistakes.worst_mistakes(store(), ladder_id, bot_id, MISTAKES_SHOWN)
    return Analysis([present["version"]], leaks, list(map(_shown, worst)), True, failed)


def of_tournaments(newest_first: Sequence[Played], present: str | None) -> Analysis | None:
    """Of the present version if it has played alone, or else of whatever played last."""
    moved = [one for one in newest_first if _has_moved(one)]
    if not moved:
        return None
    versions = min(moved, key=lambda one: one.versions != [present]).versions
    chosen = [one for one in moved if one.versions == versions]
    return Analysis(
        versions, _latest_leaks(chosen), _worst_mistakes(chosen), False, any(map(_failed, chosen))
    )


def _has_moved(played: Played) -> bool:
    """A bot that only forfeited may have made no move to judge."""
    tournament, entrant, row = played
    return bool((row and row["games"] > row["forfeits"]) or worst_mistakes(store(), tournament, [entrant], 1))


def _failed(played: Played) -> bool:
    return bool(played.row and (played.row["faults"] or played.row["forfeits"]))


def _worst_mistakes(chosen: Sequence[Played]) -> list[ShownMistake]:
    kept = [
        (mistake, tournament)
        for tournament, entrant, _ in chosen
        for mistake in worst_mistakes(store(), tournament, [entrant], MISTAKES_SHOWN)
    ]
    worst = sorted(kept, key=lambda one: -one[0].cost)[:MISTAKES_SHOWN]
    return [_shown(mistake_view(store(), tournament, mistake)) for mistake, tournament in worst]


def _latest_leaks(chosen: Sequence[Played]) -> ShownLeaks | None:
    """Of one tournament, since the rules may differ in the next."""
    for one in chosen:
        view = leaks_view(store(), one.tournament, one.entrant, with_items=False)
        if leaks := _leaks(view, one.tournament.name, f"/v1/tournaments/{one.tournament.id}", _failed(one)):
            return leaks
    return None


def _leaks(view: LeaksView, source: str, path: str, failed: bool) -> ShownLeaks | None:
    if (cost := view["cost_per_game"]) is None:
        return None
    findings = [
        ShownFinding(one["kind"], one["habit"], cost_words(one), one["change"], _shown(one["example"]))
        for one in view["findings"][:FINDINGS_SHOWN]
    ]
    return ShownLeaks(source, path, view["games"], cost, view["exact"], findings, failed)


def _shown(view: MistakeView | LeakExampleView) -> ShownMistake:
    tournament, match = store().results.match(view["match_id"])
    seated = [match.sides[side] for side in seating(view["game"], len(match.sides))]
    names = [tournament.entrants[entrant].name for entrant in seated]
    return {**view, "tournament": tournament.name, "names": names}
