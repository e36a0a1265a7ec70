"""Changes a bot's name in results, which otherwise keep the name that it played under.

Each tournament and ladder is a commit of its own. After an interruption, doing it again finishes the work.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.tournaments.change import TournamentChange
from farkle_arena.store.tournaments.searching import tournaments_holding

from . import ladders


def rename_in_results(store: Store, bot_id: str, name: str) -> None:
    """The bot may have been deleted."""
    _edit_entrants(store, bot_id, lambda bot: replace(bot, name=name) if bot.id == bot_id else bot)
    ladders.rename_entries(store, bot_id, name)
    store.bots.note_renaming()


def anonymise_in_tournaments(store: Store, owner_id: str) -> None:
    """An owner's deleted bots keep their figures, and lose names, versions, URLs, secrets and owner."""

    def anonymised(bot: RegisteredBot) -> RegisteredBot:
        if bot.owner_id != owner_id:
            return bot
        url = bot.url and ""  # None would make an HTTP bot a house bot.
        bot = replace(bot, name=neutral_name(bot.id), version=None, url=url)
        return replace(bot, owner_id=None, signing_secret=None, old_secret=None)

    _edit_entrants(store, owner_id, anonymised)
    store.bots.note_renaming()


def anonymise_on_ladders(store: Store, owner_id: str) -> None:
    """Do this before the owner's bots are deleted, because that takes a bot off each open ladder."""
    for bot_id in store.ladders.bots_of_owner(owner_id):
        ladders.disown_entries(store, bot_id, neutral_name(bot_id))


def neutral_name(bot_id: str) -> str:
    """It has digits of the id, since two such bots may be in one tournament."""
    return f"Deleted bot {bot_id[-6:]}"


def deleted_bot(store: Store, bot_id: str) -> RegisteredBot | None:
    """A deleted bot as a ladder or a tournament still shows it, if any does."""
    for ladder_id in store.ladders.entered_anywhere(bot_id):
        if entry := store.ladders.read(ladder_id).entries.get(bot_id):
            owner_id, url = entry.candidate.owner, None if entry.connected else ""
            return RegisteredBot(
                bot_id,
                entry.name,
                owner_id,
                url,
                created_at=entry.entered_at,
                connected=entry.connected,
                version=entry.label,
            )
    tournaments = filter(None, map(store.results.find, tournaments_holding(store.database, bot_id)))
    return next((bot for one in tournaments for bot in one.entrants if bot.id == bot_id), None)


def _edit_entrants(store: Store, held_id: str, edited: Callable[[RegisteredBot], RegisteredBot]) -> None:
    """Saving raises a tournament's revision, so no process serves a cached page with the old name."""

    def edit(change: TournamentChange) -> None:
        tournament = change.tournament
        change.even_if_full()
        for entrant, old in enumerate(tournament.entrants):
            tournament.entrants[entrant] = new = edited(old)
            if tournament.reason:  # It may quote a bot that had too many games.
                tournament.reason = tournament.reason.replace(repr(old.name), repr(new.name))
            if new.owner_id != old.owner_id:
                change.unlist_from(old.id)

    for tournament_id in tournaments_holding(store.database, held_id):
        with suppress(NotFound):  # It has just been deleted.
            store.tournaments.change(tournament_id, edit)
