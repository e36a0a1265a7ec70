"""What a ladder remembers of each version of a bot. Every part is bounded."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from farkle_arena.rating.skill import Moments, pooled
from farkle_arena.tournament.match import Match

ANCHOR = "solver"
ANCHOR_RATING = 2000.0
# Each is rated by its games against those before it, so none depends on one that depends on it.
HOUSE_ORDER = (ANCHOR, "max-score", "cautious", "bold", "random")
HOUSE_LABEL = "1"
MAX_VERSIONS = 10  # Of one entry.
GAMES_TO_RANK = 200  # Against house bots.


class Totals(NamedTuple):
    """One side's results in some games."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    forfeits: int = 0
    decisions: int = 0
    errors: float = 0.0  # Win probability given away.
    pairs: Moments = Moments()  # Luck-adjusted results, by pair of games.

    @classmethod
    def of(cls, match: Match, side: int) -> "Totals":
        tally = match.tallies[side]
        return cls(
            match.games, tally.wins, tally.draws, tally.forfeits, tally.decisions, tally.errors, tally.pairs
        )

    def plus(self, other: "Totals") -> "Totals":
        return Totals(
            self.games + other.games,
            self.wins + other.wins,
            self.draws + other.draws,
            self.forfeits + other.forfeits,
            self.decisions + other.decisions,
            self.errors + other.errors,
            pooled([self.pairs, other.pairs]),
        )

    def minus(self, earlier: "Totals") -> "Totals":
        """What has been added since these totals were the `earlier` ones."""
        whole, first, rest = self.pairs, earlier.pairs, Moments()
        if pairs := whole.pairs - first.pairs:
            mean = whole.mean + (whole.mean - first.mean) * first.pairs / pairs
            between = (mean - first.mean) ** 2 * first.pairs * pairs / whole.pairs
            rest = Moments(pairs, mean, max(whole.squares - first.squares - between, 0.0))
        return Totals(
            self.games - earlier.games,
            self.wins - earlier.wins,
            self.draws - earlier.draws,
            self.forfeits - earlier.forfeits,
            self.decisions - earlier.decisions,
            self.errors - earlier.errors,
            rest,
        )

    @property
    def error_rate(self) -> float | None:
        return self.errors / self.decisions if self.decisions else None

    @property
    def skill(self) -> float | None:
        """The mean luck-adjusted result, held to 0 to 1."""
        return min(max(self.pairs.mean, 0.0), 1.0) if self.pairs.pairs else None


class Meeting(NamedTuple):
    """A version's results against one version of another bot."""

    opponent: str
    version: str
    totals: Totals


class Sample(NamedTuple):
    """Luck-adjusted results against one house bot, which a rating rests on: as a rule, one match's."""

    opponent: str
    pairs: Moments


class Rating(NamedTuple):
    """A strength on the Elo scale, its 95% interval, and the number of games that it rests on."""

    value: float
    interval: tuple[float, float]
    games: int


class Version(NamedTuple):
    """One version of a bot on one ladder."""

    label: str
    due_at: float  # When its rest ends, in seconds.
    totals: Totals = Totals()  # Of all its games.
    meetings: tuple[Meeting, ...] = ()  # The latest last.
    samples: tuple[Sample, ...] = ()  # The latest last.
    rating: Rating | None = None
    house_matches: int = 0  # Against house bots. They set its rest, and a silent change winds them back.
    since_neighbour: int = 0  # Such matches since it last met another entry.
    failing: bool = False  # It forfeited at least half of its last match.
    changes: int = 0  # Silent ones that were noticed.

    @property
    def status(self) -> Literal["provisional", "ranked"]:
        rating = self.rating
        known = rating is not None and (rating.games >= GAMES_TO_RANK or rating == FIXED)
        return "ranked" if known else "provisional"


FIXED = Rating(ANCHOR_RATING, (ANCHOR_RATING, ANCHOR_RATING), 0)

House = Mapping[str, Version]
"""The house bots of one ladder, by id."""


def new_house(now: float) -> dict[str, Version]:
    return {bot: Version(HOUSE_LABEL, now, rating=FIXED if bot == ANCHOR else None) for bot in HOUSE_ORDER}
