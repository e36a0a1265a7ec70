"""Each entrant's leaks, a record for each match. It is written in the save of the games that it counts."""

from typing import NamedTuple

import orjson

from farkle_arena.lab.leaks import FLAWS, STAGES, Leaks, Spot, Total
from farkle_arena.tournament.match import Match

from .database import Command, Database
from .records import Tournament


class Where(NamedTuple):
    """A decision in a stored game, and the better move, as an index among the legal ones."""

    match: int
    game: int
    step: int
    best: int


class MatchLeaks(NamedTuple):
    sides: list[int]
    exact: bool  # That of the coach that graded it.
    leaks: Leaks[Where]


def pack_leaks(sides: tuple[int, ...], exact: bool, leaks: Leaks[Where]) -> bytes:
    totals = [
        (
            *(FLAWS.index(spot.flaw), STAGES.index(spot.stage), spot.dice_left),
            *(total.count, total.cost, total.points, total.worst),
            *(total.example.game, total.example.step, total.example.best),
        )
        for spot, total in leaks.totals.items()
    ]
    return orjson.dumps({"sides": sides, "exact": exact, "games": leaks.games, "totals": totals})


def unpack_leaks(packed: bytes, match: int) -> MatchLeaks:
    record = orjson.loads(packed)
    totals = {
        Spot(FLAWS[flaw], STAGES[stage], dice): Total(
            count, cost, points, worst, Where(match, game, step, best)
        )
        for flaw, stage, dice, count, cost, points, worst, game, step, best in record["totals"]
    }
    return MatchLeaks(record["sides"], record["exact"], Leaks(record["games"], totals))


class StoredLeaks:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis

    def so_far(self, tournament: Tournament, match: Match) -> list[Leaks[Where]]:
        """By side, for a match that is about to be played or taken up again."""
        stored = [
            self._redis.hget(tournament.keys.leaks(entrant), match.number) if match.games else None
            for entrant in match.sides
        ]
        return [unpack_leaks(packed, match.number).leaks if packed else Leaks() for packed in stored]

    def keeping(
        self, tournament: Tournament, match: Match, exact: bool, by_side: list[Leaks[Where]]
    ) -> list[Command]:
        return [
            ("HSET", tournament.keys.leaks(entrant), match.number, pack_leaks(match.sides, exact, leaks))
            for entrant, leaks in zip(match.sides, by_side, strict=True)
        ]

    def of(self, tournament: Tournament, entrant: int) -> tuple[Leaks[Where], bool]:
        """The sum over an entrant's matches, and whether it is exact.

        As in the standings, a match against a disqualified bot does not count.
        """
        stored = {
            int(match): packed
            for match, packed in self._redis.hgetall(tournament.keys.leaks(entrant)).items()
        }
        struck = set(tournament.disqualified) - {entrant}
        whole: Leaks[Where] = Leaks()
        exact = True
        for match in sorted(stored):
            one = unpack_leaks(stored[match], match)
            if struck.isdisjoint(one.sides):
                whole.add_all(one.leaks)
                exact &= one.exact
        return whole, exact
