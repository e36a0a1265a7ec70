"""The form for a new tournament, and for changing one that is scheduled."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from flask import Response, request

from farkle_arena.actions.listing import unlistable
from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS
from farkle_arena.http.serving.context import settings, store
from farkle_arena.http.web.errors import find_tournament
from farkle_arena.http.web.rendering import render
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.formats import FORMATS, Format, RankBy
from farkle_arena.views.times import rfc3339
from farkle_arena.views.tournaments import tournament_view
from farkle_arena.wire import BadValue, read_rules

from .house_rules import changes_to_preset, preset_choices, rule_options
from .visitor import Visitor, followed_fields, private_page, visitor

_FORMATS: dict[Format, str] = {
    "round_robin": "Everyone meets everyone. The fairest, and the longest.",
    "gauntlet": "One challenger meets each of the others.",
    "swiss": "A few rounds between neighbours in the standings. For a large field.",
    "knockout": "A bracket: the loser of a match is out.",
}
_RANKINGS: dict[RankBy, str] = {
    "skill": "Wins with the luck of the dice taken out. It needs far fewer games.",
    "wins": "Games won, lucky or not.",
}


class BotChoice(NamedTuple):
    id: str
    name: str
    about: str
    listed: bool


@dataclass(frozen=True)
class ShownTerms:
    """What the form's fields start as. `bots` is None where the form leaves the entrants alone."""

    bots: list[BotChoice] | None
    name: str = ""
    entry: str = "open"
    entry_code: str | None = None
    roster: Sequence[str] = ()
    expected: int = 10
    starts_at: str | None = None
    notify_url: str | None = None
    base: str = DEFAULT_RULES.base
    house_rules: dict[str, str] = field(default_factory=dict)
    format: Format = "round_robin"
    players_per_game: int = MIN_SEATS
    rounds: int | None = None
    games_per_match: int | None = None
    timeout_ms: int = DEFAULT_TIMEOUT_MS
    rank_by: RankBy = "skill"

    @property
    def challengers(self) -> list[tuple[str, str]]:
        return [("", "The first that is listed or enters"), *((bot.id, bot.name) for bot in self.bots or ())]


def new_page() -> Response:
    """`?like=` starts from a tournament's terms, and `?bot=` sets that bot against the house bots."""
    reader = visitor()
    if model := store().results.find(request.args.get("like", "")):
        playing = [model.entrants[entrant].id for entrant in model.lineup.playing]
        bots = _listable(reader, playing, house_only=model.entry == "open")
        terms, source = _terms_of(model, _choices(reader, bots)), model.id
        if reader.acts_for(model.owner_id):
            terms = replace(terms, entry_code=model.entry_code, roster=_labels(model))
    elif bot := store().bots.find(request.args.get("bot", "")):
        choices = _choices(reader, _listable(reader, [bot.id, *HOUSE_BOTS]))
        name = f"{bot.name} v the house"[: settings().max_name_length]
        terms, source = ShownTerms(choices, name, "closed", format="gauntlet"), bot.id
    else:
        terms, source = ShownTerms(_choices(reader, [])), "blank"
    return _page(reader, f"new-{source}", terms)


def edit_page(tournament_id: str) -> Response:
    tournament = find_tournament(tournament_id)
    reader, terms = visitor(), None
    if reader.acts_for(tournament.owner_id):
        # A list that was sent back would drop whoever had entered meanwhile.
        choices = None if tournament.entry == "open" else _choices(reader, tournament.entrants)
        terms = replace(
            _terms_of(tournament, choices),
            entry_code=tournament.entry_code,
            roster=_labels(tournament),
            starts_at=rfc3339(tournament.starts_at),
            notify_url=tournament.receiver.url if tournament.receiver else None,
        )
    return _page(reader, f"edit-{tournament.id}", terms, tournament)


def rules_part() -> str:
    try:
        return render("yours/rules_preview", rules=read_rules(followed_fields().get("rules")), problem=None)
    except BadValue as error:
        return render("yours/rules_preview", rules=None, problem=error)


def _page(
    reader: Visitor, form_name: str, terms: ShownTerms | None, edited: Tournament | None = None
) -> Response:
    return private_page(
        "tournament_form",
        reader,
        form_name=form_name,
        terms=terms,
        edited=edited and tournament_view(edited),
        presets=preset_choices(),
        rule_options=rule_options(),
        formats={name: _FORMATS[name] for name in FORMATS},
        rankings=_RANKINGS,
        seats=[(seats, seats) for seats in range(MIN_SEATS, min(MAX_SEATS, settings().max_entrants) + 1)],
    )


def _terms_of(tournament: Tournament, bots: list[BotChoice] | None) -> ShownTerms:
    return ShownTerms(
        bots=bots,
        name=tournament.name,
        entry=tournament.entry,
        expected=max(len(tournament.entrants), ShownTerms.expected),
        base=tournament.rules.base,
        house_rules=changes_to_preset(tournament.rules),
        format=tournament.format,
        players_per_game=tournament.players_per_game,
        rounds=tournament.rounds,
        games_per_match=tournament.games_per_match,
        timeout_ms=tournament.timeout_ms,
        rank_by=tournament.rank_by,
    )


def _labels(tournament: Tournament) -> list[str]:
    return [item.label for item in store().rosters.of(tournament)]


def _listable(reader: Visitor, bot_ids: Sequence[str], house_only: bool = False) -> list[RegisteredBot]:
    bots = list(store().bots.many(bot_ids).values())
    if house_only or reader.owner_id is None:
        return [bot for bot in bots if bot.house]
    refused = {bot.id for bot in unlistable(store(), reader, bots)}
    return [bot for bot in bots if bot.id not in refused]


def _choices(reader: Visitor, listed: Sequence[RegisteredBot]) -> list[BotChoice]:
    """Those that are listed, in their order; then the visitor's own, and the house's."""
    own = store().bots.page(None, settings().max_bots_per_owner, reader.owner_id) if reader.owner_id else []
    offered = {bot.id: bot for bot in (*listed, *own, *store().bots.many(list(HOUSE_BOTS)).values())}
    chosen = {bot.id for bot in listed}
    return [
        BotChoice(
            bot.id,
            bot.name,
            HOUSE_BOTS.get(bot.id, "Your bot." if bot.owner_id == reader.owner_id else ""),
            bot.id in chosen,
        )
        for bot in offered.values()
    ]
