"""Which version of a bot played in a tournament. Nothing can stop its owner changing it meanwhile."""

from collections.abc import Iterable

from farkle_arena.bots.terms import MOST_VERSIONS_NOTED
from farkle_arena.store import Store
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.tournament.match import Match


def versions_played(tournament: Tournament, matches: Iterable[Match]) -> list[list[str]]:
    """For each entrant, the versions that answered in these matches, with its starting version first.

    An entrant that answered nothing has its starting version. An entrant with no version has an empty list.
    """
    answered: list[dict[str, None]] = [{} for _ in tournament.entrants]
    for match in matches:
        for entrant, tally in zip(match.sides, match.tallies, strict=True):
            answered[entrant].update(dict.fromkeys(tally.versions))
    return [
        _in_order(bot.version, versions) for bot, versions in zip(tournament.entrants, answered, strict=True)
    ]


def _in_order(first: str | None, answered: Iterable[str]) -> list[str]:
    if first is None:
        return []
    return sorted(answered, key=lambda version: version != first)[:MOST_VERSIONS_NOTED] or [first]


def version_in_match(store: Store, tournament: Tournament, match: int, entrant: int) -> str | None:
    """None if the version changed during that match, since two versions may then have played one game."""
    versions = versions_played(tournament, store.results.some_matches(tournament, match, 1))[entrant]
    return versions[0] if len(versions) == 1 else None
