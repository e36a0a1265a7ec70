"""A match and its totals. Games are added in their numbered order, so totals never depend on timing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from farkle_arena.game.game import RefereedGame
from farkle_arena.game.seating import seating
from farkle_arena.rating.skill import Moments
from farkle_arena.system.latency import Histogram

MAX_EXTRA_GAMES = 20  # How long a tied knockout match plays on.
LEVEL_SKILL = 1e-4  # Two perfect bots' skills differ by less, and only through that rounding.

Decider = Literal["skill", "wins", "seed"]


@dataclass
class Tally:
    """One bot's results in one match."""

    wins: int = 0
    draws: int = 0
    forfeits: int = 0
    faults: int = 0
    decisions: int = 0
    errors: float = 0.0  # Win probability given away.
    pairs: Moments = field(default_factory=Moments)  # Luck-adjusted results, by rotation of the seats.
    unpaired: float = 0.0  # Their sum in an unfinished rotation; after a whole one, the last game's.
    latency: Histogram = field(default_factory=dict)
    seats: int = 2  # The number of seats in its match.
    best_moves: int | None = 0  # Of the decisions. None if some were made before these were counted.
    versions: tuple[str, ...] = ()  # Those of a remote bot that answered, in order.

    @property
    def skill(self) -> float | None:
        """The mean luck-adjusted result, held to 0 to 1. None before a whole rotation."""
        return min(max(self.pairs.mean, 0.0), 1.0) if self.pairs.pairs else None

    @property
    def points(self) -> float:
        """Wins, with a draw as an even share of one."""
        return self.wins + self.draws / self.seats


@dataclass
class Match:
    """A series of games between the same entrants, its `sides`. `number` is its index in the schedule."""

    number: int
    round: int
    sides: tuple[int, ...]
    length: int
    plays_on: bool = False
    games: int = 0
    tallies: tuple[Tally, ...] = ()  # By side. Empty ones, unless given.
    by_skill: bool = False  # In a knockout: luck-adjusted results decide it, before wins do.

    def __post_init__(self) -> None:
        self.tallies = self.tallies or tuple([Tally(seats=len(self.sides)) for _ in self.sides])

    @property
    def games_wanted(self) -> int:
        """The match's length as far as is known: a tied knockout match plays on, two games at a time."""
        if not self.plays_on or self.games < self.length:
            return self.length
        if self.games % 2:
            return self.games + 1
        tied = self.decider == "seed"
        return self.games + 2 if tied and self.games < self.length + MAX_EXTRA_GAMES else self.games

    @property
    def finished(self) -> bool:
        return self.games >= self.games_wanted

    @property
    def decider(self) -> Decider:
        """What separates a knockout's sides so far. A side that forfeited every game cannot win by skill."""
        first, second = self.tallies
        both_played = max(first.forfeits, second.forfeits) < self.games
        if self.by_skill and both_played and abs(first.pairs.mean - second.pairs.mean) > LEVEL_SKILL:
            return "skill"
        return "seed" if first.points == second.points else "wins"

    @property
    def loser(self) -> int:
        """Who goes out of a knockout. If they are still tied it is the lower seed."""
        decider = self.decider
        first, second = (tally.pairs.mean if decider == "skill" else tally.points for tally in self.tallies)
        return max(self.sides) if decider == "seed" else self.sides[first > second]

    @property
    def winner(self) -> int | None:
        """The entrant with the most points in a finished match, if there is just one or it is a knockout."""
        if not self.finished:
            return None
        if self.plays_on:
            return sum(self.sides) - self.loser
        points = [tally.points for tally in self.tallies]
        return self.sides[points.index(max(points))] if points.count(max(points)) == 1 else None

    def add(
        self,
        game: RefereedGame,
        lucks: Sequence[float],
        errors: Sequence[float],
        decisions: Sequence[int],
        best_moves: Sequence[int] | None = None,
    ) -> None:
        """Count the next game. Its figures are by seat."""
        assert game.outcome is not None
        seats = len(self.sides)
        earlier = self.games % seats  # Games of this rotation.
        for seat, side in enumerate(seating(self.games, seats)):
            tally, points = self.tallies[side], game.outcome.points(seat)
            tally.wins += points == 1
            tally.draws += 0 < points < 1
            tally.forfeits += seat in game.outcome.forfeited
            tally.faults += game.faults[seat]
            tally.decisions += decisions[seat]
            tally.errors += errors[seat]
            if best_moves is None or tally.best_moves is None:
                tally.best_moves = None
            else:
                tally.best_moves += best_moves[seat]
            adjusted = points - lucks[seat]
            if earlier == seats - 1:
                tally.pairs = tally.pairs.plus((tally.unpaired + adjusted) / seats)
            tally.unpaired = tally.unpaired + adjusted if 0 < earlier < seats - 1 else adjusted
        self.games += 1
