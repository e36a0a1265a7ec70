"""Each entrant's mistakes: the costliest ones, and the totals of all of them, which are its leaks.

Both hold only a pointer to a step of a stored game. The position and the move come from replaying that game.
"""

from typing import NamedTuple

import msgspec

from farkle_arena.engine import legal_moves
from farkle_arena.rating.leaks import FLAWS, STAGES, Leaks, Spot, Total
from farkle_arena.store.core.codec import decode, encode
from farkle_arena.store.core.database import Command, Database
from farkle_arena.tournament.counting import CountedGame
from farkle_arena.tournament.match import Match

from .records import Tournament

MISTAKES_KEPT = 100  # For each entrant.


class StepPointer(NamedTuple):
    """A step of a stored game, and the better move there, as an index among the legal moves."""

    match: int
    game: int
    step: int
    best: int | None  # None in a mistake from format 1, which did not store it.


class StoredMistake(NamedTuple):
    cost: float
    pointer: StepPointer
    entrant: int
    exact: bool  # Whether its cost is exact, and no estimate.


def _pack_mistake(mistake: StoredMistake) -> bytes:
    """A member of a sorted set, whose score is the cost."""
    match, game, step, best = mistake.pointer
    return b"%d:%d:%d %b" % (match, game, step, encode({"best": best, "exact": mistake.exact}))


def _unpack_mistake(member: bytes, cost: float, entrant: int) -> StoredMistake:
    numbers, _, grading = member.partition(b" ")
    match, game, step = map(int, numbers.split(b":"))
    fields = decode(grading or b"{}")
    pointer = StepPointer(match, game, step, fields.get("best"))
    return StoredMistake(cost, pointer, entrant, fields.get("exact", False))


class _LeakRow(NamedTuple):
    """A `Spot` and its `Total`. The flaw and the stage are indexes into `FLAWS` and `STAGES`."""

    flaw: int
    stage: int
    dice_left: int
    mistakes: int
    cost: int
    points: int
    worst: int
    game: int
    step: int
    best: int | None


class _LeaksRecord(msgspec.Struct):
    """One entrant's leaks in one match."""

    sides: tuple[int, ...]
    exact: bool
    games: int
    totals: list[_LeakRow]

    def leaks(self, match: int) -> Leaks[StepPointer]:
        totals = {
            Spot(FLAWS[row.flaw], STAGES[row.stage], row.dice_left): Total(
                row.mistakes,
                row.cost,
                row.points,
                row.worst,
                StepPointer(match, row.game, row.step, row.best),
            )
            for row in self.totals
        }
        return Leaks(self.games, totals)


def _leak_row(spot: Spot, total: Total[StepPointer]) -> _LeakRow:
    flaw, stage, (_, game, step, best) = FLAWS.index(spot.flaw), STAGES.index(spot.stage), total.example
    return _LeakRow(
        flaw, stage, spot.dice_left, total.count, total.cost, total.points, total.worst, game, step, best
    )


_unpack_leaks = msgspec.json.Decoder(_LeaksRecord).decode


class MatchMistakes:
    """Collects the mistakes of a match while it is played."""

    def __init__(self, match: Match, exact: bool, leaks: list[Leaks[StepPointer]]) -> None:
        self.match, self.exact = match, exact
        self.leaks = leaks  # By side, for all the match's games so far.
        self.unsaved: list[StoredMistake] = []

    def add(self, game: CountedGame) -> None:
        for leaks in self.leaks:
            leaks.games += 1
        for mistake in game.mistakes:
            best = legal_moves(mistake.state).index(mistake.best)
            pointer = StepPointer(self.match.number, game.number, mistake.step, best)
            self.leaks[mistake.side].add(mistake.slip, pointer)
            if mistake.played:  # A fault or a forfeit counts as a leak, but has no move to show.
                entrant = self.match.sides[mistake.side]
                self.unsaved.append(StoredMistake(mistake.cost, pointer, entrant, self.exact))


class Mistakes:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis

    def costing(self, tournament: Tournament, entrant: int, least: float) -> list[StoredMistake]:
        """An entrant's mistakes that cost `least` or more."""
        found = self._redis.zrevrangebyscore(
            tournament.keys.mistakes(entrant), "+inf", least, withscores=True
        )
        return [_unpack_mistake(member, cost, entrant) for member, cost in found]

    def leaks(self, tournament: Tournament, entrant: int) -> tuple[Leaks[StepPointer], bool]:
        """The sum over an entrant's matches, and whether it is exact.

        As in the standings, a match against a disqualified bot does not count.
        """
        stored = self._redis.hgetall(tournament.keys.leaks(entrant))
        disqualified = set(tournament.disqualified) - {entrant}
        whole: Leaks[StepPointer] = Leaks()
        exact = True
        for match in sorted(stored, key=int):
            record = _unpack_leaks(stored[match])
            if disqualified.isdisjoint(record.sides):
                whole.add_all(record.leaks(int(match)))
                exact &= record.exact
        return whole, exact

    def so_far(self, tournament: Tournament, match: Match, exact: bool) -> MatchMistakes:
        """For a match that is about to start or resume. `exact` is whether its grading will be."""
        stored = [
            self._redis.hget(tournament.keys.leaks(entrant), match.number) if match.games else None
            for entrant in match.sides
        ]
        leaks = [_unpack_leaks(packed).leaks(match.number) if packed else Leaks() for packed in stored]
        return MatchMistakes(match, exact, leaks)

    def keeping(self, tournament: Tournament, found: MatchMistakes) -> list[Command]:
        """Commands that store a match's leaks and unsaved mistakes. Commit them with the games they count."""
        commands: list[Command] = []
        for entrant, leaks in zip(found.match.sides, found.leaks, strict=True):
            rows = [_leak_row(spot, total) for spot, total in leaks.totals.items()]
            record = _LeaksRecord(found.match.sides, found.exact, leaks.games, rows)
            commands.append(("HSET", tournament.keys.leaks(entrant), found.match.number, encode(record)))
            if own := [mistake for mistake in found.unsaved if mistake.entrant == entrant]:
                commands += self._keeping_worst(tournament.keys.mistakes(entrant), own)
        return commands

    def _keeping_worst(self, key: str, mistakes: list[StoredMistake]) -> list[Command]:
        # Late in a tournament few are costly enough to stay, and Redis need not receive and log the rest.
        last = self._redis.zrevrange(key, MISTAKES_KEPT - 1, MISTAKES_KEPT - 1, withscores=True)
        least = last[0][1] if last else 0.0
        worst = sorted(mistake for mistake in mistakes if mistake.cost >= least)[-MISTAKES_KEPT:]
        commands: list[Command] = []
        # Trim after each one. A set that once passes 128 members stays in Redis's larger encoding.
        for mistake in worst:
            commands.append(("ZADD", key, mistake.cost, _pack_mistake(mistake)))
            commands.append(("ZREMRANGEBYRANK", key, 0, -MISTAKES_KEPT - 1))
        return commands
