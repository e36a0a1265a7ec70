"""Entering a bot in a tournament, and taking it out."""

from dataclasses import dataclass, field

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import matches_digest
from farkle_arena.store.bots.registry import folded
from farkle_arena.store.core import keys
from farkle_arena.store.core.errors import Conflict, NotFound
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.records import Tournament

from .actors import Actor
from .bots import named_in
from .errors import Forbidden
from .limits import admit_size
from .pings import ping_entrants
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
    if as_guest and not _admits(tournament, wanted.entry_code):
        raise Forbidden("The entry_code is missing or wrong. Ask the organiser for it.", "wrong_entry_code")

    def edit(change: TournamentChange) -> None:
        require_status(change.tournament, "scheduled", to="take entries")
        entrants = change.tournament.entrants
        if any(entrant.id == bot.id for entrant in entrants):
            raise Conflict("already_entered", "This bot is already entered.")
        if as_guest and any(entrant.owner_id == bot.owner_id for entrant in entrants):
            raise Conflict("already_entered", "Each owner may enter one bot. Withdraw the other first.")
        change.set_entrants([*entrants, bot])
        admit_size(store, settings, change)

    tournament = store.tournaments.change(tournament_id, edit)
    ping_entrants(store, tournament, [bot])
    return tournament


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


def code_digest(code: str) -> str:
    """The digest that is stored beside an entry code."""
    return keys.digest(folded(code) or code)


def _without_spacing(code: str) -> str:
    return "".join(folded(code).split())


def _admits(tournament: Tournament, typed: str | None) -> bool:
    """A code is copied from a board, so case and spacing do not count."""
    if not (digest := tournament.entry_code_digest):
        return True
    if typed is None:
        return False
    code = tournament.entry_code
    if code and matches_digest(_without_spacing(typed), keys.digest(_without_spacing(code))):
        return True
    # Format 1 stored only a digest, of the code exactly as its creator typed it.
    return any(matches_digest(spelling, digest) for spelling in (folded(typed), typed.strip(), typed))
