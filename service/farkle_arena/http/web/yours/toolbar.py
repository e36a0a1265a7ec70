"""What a visitor can do on a tournament's page: run it, play it again, or enter it."""

from typing import NamedTuple

from flask import Response

from farkle_arena.actions.listing import unlistable
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.errors import find_tournament
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.formats import most_rounds
from farkle_arena.views.notifications import notification_view
from farkle_arena.views.rosters import tournament_roster
from farkle_arena.views.standings import standings_of
from farkle_arena.views.tournaments import view_with_presence
from farkle_arena.wire import Json
from farkle_arena.wire.rules import dump_rules
from farkle_arena.words import listed

from .finals import Final, final_of, name_with
from .visitor import Visitor, private_page, visitor

Options = list[tuple[str, str]]  # A select's values, each with its words.


class Rematch(NamedTuple):
    """The same tournament again, to create in one step."""

    terms: Json
    bot_ids: list[str]


class OrganisersView(NamedTuple):
    entry_code: str | None = None
    house_bots: Options | None = None  # That may be added.
    again: Rematch | None = None
    final: Final | None = None
    note: str = ""


def toolbar_part(tournament_id: str) -> Response:
    tournament = find_tournament(tournament_id)
    reader = visitor()
    view = view_with_presence(store(), tournament)
    waiting = tournament.status == "scheduled" and reader.owner_id is not None
    entered = [bot for bot in tournament.entrants if waiting and bot.owner_id == reader.owner_id]
    organises, own = reader.acts_for(tournament.owner_id), []
    if waiting and (not entered or reader.is_admin):  # Only the admin may enter several.
        own = store().bots.page(None, settings().max_bots_per_owner, reader.owner_id)
    return private_page(
        "toolbar",
        reader,
        tournament=view,
        organiser=_organisers_view(reader, tournament) if organises else None,
        roster=tournament_roster(store(), tournament) if organises else [],
        notification=notification_view(store(), tournament) if organises else None,
        entered=[{"id": bot.id, "name": bot.name} for bot in entered],
        own_bots=[(bot.id, bot.name) for bot in own if bot.id not in view["bots"]],
    )


def _organisers_view(reader: Visitor, tournament: Tournament) -> OrganisersView:
    if tournament.status == "scheduled" and tournament.entry == "open":
        absent = [(name, name) for name in HOUSE_BOTS if tournament.entrant_named(name) is None]
        return OrganisersView(None if tournament.has_roster else tournament.entry_code, absent)
    if not (tournament.ended and tournament.started_at):
        return OrganisersView()
    played = [tournament.entrants[entrant] for entrant in tournament.lineup.playing]
    existing = store().bots.many([bot.id for bot in played])
    if unlistable(store(), reader, list(existing.values())):
        return OrganisersView(
            note="To play again, set up an open tournament like it: other people's bots can be listed only "
            "for a week after the end."
        )
    deleted = [bot.name for bot in played if bot.id not in existing]
    return OrganisersView(
        again=_again(tournament, list(existing)),
        final=_final(tournament, set(existing)),
        note=f"Deleted since, and so left out of a rematch: {listed(deleted)}." if deleted else "",
    )


def _same_terms(tournament: Tournament, suffix: str) -> Json:
    """The seed is not among them, since everyone now knows its dice."""
    return {
        "name": name_with(tournament.name, suffix),
        "follows": tournament.id,
        "rules": dump_rules(tournament.rules),
        "players_per_game": tournament.players_per_game,
        "games_per_match": tournament.games_per_match,
        "timeout_ms": tournament.timeout_ms,
        "rank_by": tournament.rank_by,
    }


def _again(tournament: Tournament, bot_ids: list[str]) -> Rematch | None:
    lost_challenger = tournament.format == "gauntlet" and tournament.entrants[0].id not in bot_ids
    if len(bot_ids) < tournament.players_per_game or lost_challenger:
        return None
    rounds = tournament.rounds and min(tournament.rounds, most_rounds(len(bot_ids)))
    terms = _same_terms(tournament, ", again")
    return Rematch(terms | {"format": tournament.format, "rounds": rounds}, bot_ids)


def _final(tournament: Tournament, existing: set[str]) -> Final | None:
    """A final of all the bots would be the tournament again, so it leaves at least one out."""
    rows = [row for row in standings_of(store(), tournament).rows if row["bot_id"] in existing]
    return final_of(rows, _same_terms(tournament, ": final"), tournament.players_per_game, len(rows) - 1)
