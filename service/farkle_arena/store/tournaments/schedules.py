"""Who plays in each match of a tournament. A match gets a record of its own only once it is played.

A schedule is a string with one row for each match: its round and its sides, in two bytes each. A round robin
of 128 bots takes 49 kB this way, against 4 MB of records. A ladder's match, and one that was paired before
format 3, has a record from the start and no row.
"""

from collections.abc import Sequence
from struct import Struct

from farkle_arena.store.core.database import Command
from farkle_arena.tournament.formats import Pairing
from farkle_arena.tournament.match import Match

from .records import Tournament


def _row(tournament: Tournament) -> Struct:
    return Struct(f"<{1 + tournament.players_per_game}H")


def row_bytes(tournament: Tournament) -> int:
    return _row(tournament).size


def adding_pairings(tournament: Tournament, first: int, pairings: Sequence[Pairing]) -> Command:
    """The command that schedules these matches, numbered from `first`."""
    row = _row(tournament)
    rows = b"".join(row.pack(pairing.round, *pairing.sides) for pairing in pairings)
    return "SETRANGE", tournament.keys.schedule, first * row.size, rows


def read_pairings(tournament: Tournament, rows: bytes) -> list[Pairing]:
    return [Pairing(number, tuple(sides)) for number, *sides in _row(tournament).iter_unpack(rows)]


def unplayed_match(tournament: Tournament, number: int, pairing: Pairing) -> Match:
    plays_on = tournament.format == "knockout"
    by_skill = plays_on and tournament.rank_by == "skill"
    return Match(
        number, pairing.round, pairing.sides, tournament.games_per_match, plays_on, by_skill=by_skill
    )
