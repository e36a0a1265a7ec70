"""A bot's page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flask import request

from farkle_arena.bots.terms import DEFAULT_VERSION
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.bars import Axis
from farkle_arena.http.web.errors import Link, Missing
from farkle_arena.http.web.match.links import back_query
from farkle_arena.http.web.paging import cursor, split
from farkle_arena.http.web.rendering import render
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.views.bots import bot_view
from farkle_arena.views.standings import StandingView, standings_of
from farkle_arena.views.tournaments import TournamentView, tournament_view

from .analysis import Analysis, Played, of_ladder, of_tournaments
from .faults import FaultAdvice, fault_advice, ladder_fault_advice
from .ladders import BotOnLadder, bot_on_ladder

TOURNAMENTS_A_PAGE = 10
_NO_BOT = "No bot has this name or id. It may have been renamed, or deleted before it played."
_DELETED_SINCE = "This bot has been deleted. Its result stays in the standings."


class TournamentEntry(NamedTuple):
    """A tournament, and the bot's index among its entrants."""

    tournament: Tournament
    entrant: int


class TournamentResult(NamedTuple):
    """How the bot did in a tournament. `field` is how many bots have a row."""

    tournament: TournamentView
    row: StandingView | None
    field: int
    disqualified: bool
    name: str  # That it played under.

    @property
    def failed(self) -> bool:
        return bool(self.row and (self.row["faults"] or self.row["forfeits"]))


class Failing(NamedTuple):
    result: TournamentResult
    versions: list[str]  # That played in it.
    advice: list[FaultAdvice]


def bot_page(bot_id: str) -> str:
    """`?tournament=` narrows the page to one. A tournament's copy of its entrant outlives a deleted bot."""
    registered = store().bots.find(bot_id)
    bot_id = registered.id if registered else bot_id
    asked_for = store().results.find(request.args.get("tournament", ""))
    ladder = request.args.get("ladder", "")
    if registered and asked_for and asked_for.ladder:  # A ladder's match is no tournament to its readers.
        ladder, asked_for = asked_for.ladder, None
    narrowed = _entries([asked_for] if asked_for else [], bot_id)
    before, older = cursor("before"), None
    entries = narrowed
    if not narrowed and (registered or keys.is_id(bot_id)):
        played, older = split(
            store().results.page(before, TOURNAMENTS_A_PAGE + 1, bot_id), TOURNAMENTS_A_PAGE
        )
        entries = _entries(played, bot_id)
    if not (registered or entries):
        raise _missing(bot_id, ladder)
    bot = registered or entries[0].tournament.entrants[entries[0].entrant]
    results = [_result(entry) for entry in entries]
    on_ladder = None
    if registered and not narrowed and before is None:
        on_ladder = bot_on_ladder(registered, ladder)
    rows = [Played(*entry, result.row) for entry, result in zip(entries, results, strict=True)]
    failing = None if bot.house else _failing(bot, rows, results)
    # The faults of an earlier version may be mended, so they follow the results.
    outdated = registered and not narrowed and failing and failing.versions != [bot.version]
    return render(
        "bot/page",
        bot=bot_view(bot, store().presence.of([bot_id])[bot_id]),
        back=back_query([bot_id], on_ladder.entry["ladder"] if on_ladder else None),
        failing=None if outdated else failing,
        failed_earlier=failing if outdated else None,
        ladder_fault_advice=ladder_fault_advice(on_ladder.entry, bot) if on_ladder and not bot.house else [],
        deleted=registered is None,
        narrowed=bool(narrowed),
        results=results,
        axis=Axis.around(
            (result.row for result in results if result.row),
            (entry.tournament.players_per_game for entry in entries),
        ),
        on_ladder=on_ladder,
        has_ladders=bool(settings().ladders),
        analysis=_analysis(bot, on_ladder, rows),
        before=before,
        older=older,
    )


def _missing(bot_id: str, ladder_id: str) -> Missing:
    """An organiser's ladder may keep the row of a deleted bot, and the row still links here."""
    ladder = store().ladders.find(ladder_id)
    if ladder and store().ladders.bot_on(ladder.id, bot_id):
        return Missing(_DELETED_SINCE, [Link(ladder.name, f"/ladders/{ladder.id}")])
    return Missing(_NO_BOT, [])


def presence_part(bot_id: str) -> str:
    """The status line of a bot's page, which the page polls."""
    bot = store().bots.get(bot_id)
    return render("bot/presence", bot=bot_view(bot, store().presence.of([bot.id])[bot.id]))


def _entries(tournaments: Iterable[Tournament], bot_id: str) -> list[TournamentEntry]:
    return [
        TournamentEntry(tournament, entrant)
        for tournament in tournaments
        for entrant, bot in enumerate(tournament.entrants)
        if bot.id == bot_id
    ]


def _result(entry: TournamentEntry) -> TournamentResult:
    tournament, entrant = entry
    rows = standings_of(store(), tournament).rows if tournament.started_at else []
    own = next((row for row in rows if row["bot_id"] == tournament.entrants[entrant].id), None)
    disqualified, name = entrant in tournament.disqualified, tournament.entrants[entrant].name
    return TournamentResult(tournament_view(tournament), own, len(rows), disqualified, name)


def _failing(
    bot: RegisteredBot, played: Sequence[Played], results: Sequence[TournamentResult]
) -> Failing | None:
    """Of the latest tournament in which it played. Earlier faults may have been mended since."""
    for one, result in zip(played, results, strict=True):
        if one.tournament.started_at is None:
            continue
        if (found := fault_advice(one.tournament, one.entrant, bot, result.failed)) or result.failed:
            return Failing(result, one.versions or [DEFAULT_VERSION], found)
        if result.row and result.row["games"]:
            break
    return None


def _analysis(bot: RegisteredBot, on_ladder: BotOnLadder | None, played: Sequence[Played]) -> Analysis | None:
    return (on_ladder and of_ladder(on_ladder.entry)) or of_tournaments(played, bot.version)
