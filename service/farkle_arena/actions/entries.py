"""Entering a bot in a tournament, and taking it out."""

from dataclasses import dataclass, field

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import Conflict, NotFound
from farkle_arena.store.rosters import saving_roster
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import Tournament

from .actors import Actor
from .bots import named_in
from .entry_codes import admits, wrong_code
from .limits import admit_size
from .pings import ping_entrants
from .rosters import claim
from .running import disqualify, require_status


@dataclass(frozen=True)
class EntryRequest:
    """A bot to enter, by its id or name."""

    bot: str
    entry_code: str | None = field(repr=False)


def enter(
    store: Store, settings: Settings, actor: Actor, tournament_id: str, wanted: EntryRequest
) -> Tournament:
    """An owner enters a bot of their own, and the creator house bots. Only an owner needs the code."""
    tournament, bot = store.results.tournament(tournament_id), named_in(store, "bot", wanted.bot)
    if bot.house:
        actor.require("the tournament's creator", tournament.owner_id)
    else:
        actor.require("the bot's owner", bot.owner_id)
    if tournament.entry != "open":
        raise Conflict("entry_closed", "This tournament's entry is closed: its creator listed the bots.")
    as_guest = not bot.house and not actor.is_admin
    if as_guest and not tournament.has_roster and not admits(tournament, wanted.entry_code):
        raise wrong_code()

    def edit(change: TournamentChange) -> None:
        current = change.tournament
        require_status(current, "scheduled", to="take entries")
        if current.has_roster and not bot.house and (as_guest or wanted.entry_code):
            _enter_by_roster(store, change, bot, wanted.entry_code)
        elif any(entrant.id == bot.id for entrant in current.entrants):
            raise _already_entered()
        elif as_guest and any(entrant.owner_id == bot.owner_id for entrant in current.entrants):
            raise Conflict("already_entered", "Each owner may enter one bot. Withdraw the other first.")
        else:
            change.set_entrants([*current.entrants, bot])
        admit_size(store, settings, change)

    tournament = store.tournaments.change(tournament_id, edit)
    ping_entrants(store, tournament, [bot])
    return tournament


def _enter_by_roster(store: Store, change: TournamentChange, bot: RegisteredBot, typed: str | None) -> None:
    """A personal code holds one bot, so an owner with several codes may enter several bots."""
    tournament = change.tournament
    before, entered = store.rosters.of(tournament), {entrant.id for entrant in tournament.entrants}
    roster, replaced = claim(before, typed, bot.id, entered)
    if bot.id in entered and roster == before:
        raise _already_entered()
    change.commands.append(saving_roster(tournament, roster))
    staying = [entrant for entrant in tournament.entrants if entrant.id != replaced]
    change.set_entrants(staying if bot.id in entered else [*staying, bot])


def _already_entered() -> Conflict:
    return Conflict("already_entered", "This bot is already entered.")


def remove(store: Store, actor: Actor, tournament_id: str, reference: str) -> None:
    """Withdraw a bot before the start. After it, the creator or the admin may disqualify the bot."""
    tournament = store.results.tournament(tournament_id)
    entrant = find_entrant(store, tournament, reference)
    if entrant is None:
        raise NotFound("entry", "the tournament's entrants")
    bot = tournament.entrants[entrant]
    actor.require("the bot's owner, the tournament's creator", bot.owner_id, tournament.owner_id)

    def edit(change: TournamentChange) -> None:
        current = change.tournament
        if not actor.acts_for(current.owner_id):
            require_status(current, "scheduled", to="withdraw from it; ask its creator to disqualify the bot")
        if current.status == "scheduled":
            change.even_if_full()
            change.set_entrants([other for other in current.entrants if other.id != bot.id])
        else:
            disqualify(store, change, bot.id)

    store.tournaments.change(tournament_id, edit)


def find_entrant(store: Store, tournament: Tournament, reference: str) -> int | None:
    """A bot's index among the entrants: by its id, the name that it entered under, or its name now."""
    entrant = tournament.entrant_named(reference)
    if entrant is None and (registered := store.bots.find(reference)):
        return tournament.entrant_named(registered.id)
    return entrant
