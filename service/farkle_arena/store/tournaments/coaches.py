"""The solver that a tournament's games are played and graded with."""

from functools import lru_cache

from farkle_arena.solver.coach import Coach, available_coach, awaiting_coach, coach_for
from farkle_arena.solver.tables.shipped import Table, preset_like
from farkle_arena.store import Store
from farkle_arena.store.core.errors import NotFound

from .records import Tournament


def coach_of(store: Store, tournament: Tournament) -> Coach:
    """For playing and counting its games: the same values on every machine, from first game to last."""
    if takes_offers(tournament):
        return awaiting_coach(tournament.rules, tournament.players_per_game)
    return coach_for_showing(store, tournament)


def coach_for_showing(store: Store, tournament: Tournament) -> Coach:
    """For showing its games. A request cannot wait for exact offers, so it may get an estimate."""
    if takes_offers(tournament):
        return available_coach(tournament.rules, tournament.players_per_game)
    if preset_like(tournament.rules) or not store.results.has_table(tournament.table_key):
        return coach_for(tournament.rules)
    return coach_for(tournament.rules, _table_of(store, tournament.table_key))


def takes_offers(tournament: Tournament) -> bool:
    """Whether it is played with any exact offers that its preset has."""
    return tournament.exact_offers and preset_like(tournament.rules) is not None


@lru_cache(maxsize=8)  # A table takes up to 8 MB.
def _table_of(store: Store, table_key: str) -> Table:
    if (stored := store.results.table(table_key)) is None:
        raise NotFound("tournament", "/v1/tournaments")
    return Table.from_bytes(stored)
