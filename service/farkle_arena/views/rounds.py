"""The rounds of a contest: tournaments that follow one another, as a rematch or a final does."""

from typing import NamedTuple

from farkle_arena.store import Store
from farkle_arena.store.tournaments.records import Status, Tournament

from .sharing import shared

_MOST_SEARCHED = 100  # Of an owner's tournaments, those created next after the earlier round.
_ID_BYTES = 100


class RoundLink(NamedTuple):
    id: str
    name: str
    status: Status


class Rounds(NamedTuple):
    earlier: RoundLink | None
    later: tuple[RoundLink, ...]  # Oldest first.


def rounds_around(store: Store, tournament: Tournament) -> Rounds:
    """The round that a tournament follows and the rounds that follow it, unless they have been deleted."""
    earlier = store.results.find(tournament.follows) if tournament.follows else None
    later = sorted(store.results.tournaments(_followers(store, tournament)), key=lambda one: one.created_at)
    return Rounds(_link(earlier) if earlier else None, tuple(map(_link, later)))


def _link(tournament: Tournament) -> RoundLink:
    return RoundLink(tournament.id, tournament.name, tournament.status)


def _followers(store: Store, tournament: Tournament) -> list[bytes]:
    """What a tournament follows never changes, so the same candidates always give the same answer."""
    candidates = store.results.created_after(tournament, _MOST_SEARCHED)
    if not candidates:
        return []

    def search() -> list[bytes]:
        found = store.results.tournaments(candidates)
        return [one.id.encode() for one in found if one.follows == tournament.id]

    return shared(tournament.id, ("followers", *candidates), search, lambda _: _ID_BYTES * len(candidates))
