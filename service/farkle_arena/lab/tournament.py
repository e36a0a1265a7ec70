"""A tournament with no arena: its schedule and its standings. The caller plays the matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypedDict

from farkle_arena.engine import Rules
from farkle_arena.ladder.ratings import rating_for
from farkle_arena.ladder.records import ANCHOR, ANCHOR_RATING
from farkle_arena.rating.fits import Interval
from farkle_arena.rating.rounding import rounded, rounded_ends
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.tournament.formats import Format, Lineup, next_pairings
from farkle_arena.tournament.match import Match
from farkle_arena.tournament.standings import Standing, standings
from farkle_arena.words import counted

from .errors import CannotJudge
from .feedback import Feedback
from .submissions import Entrant

OPPONENT_RATING = 1500.0  # Of any common opponent but `solver`, which has its rating on the ladder.


class LocalTerms(NamedTuple):
    rules: Rules
    seed: str
    games: int  # In each match.
    format: Format = "round_robin"
    seats: int = 2
    opponent: Entrant | None = None  # If there is one, each entrant plays only this bot.


class ResultRow(TypedDict):
    name: str
    status: Literal["played", "failed"]
    reason: str | None  # Why it failed.
    rank: int | None
    games: int
    skill: float | None
    skill_interval: Interval | None
    rating: float | None
    rating_interval: Interval | None
    error_rate: float | None
    faults: int
    version: str | None
    same_code_as: list[str]
    plays_like_solver: bool


class LocalTournament:
    """Give each entrant to `admit`. Then play `next_matches` and `add` them, until there are no more."""

    def __init__(self, terms: LocalTerms, exact: bool) -> None:
        """`exact` is that of the coach: whether `solver` plays these rules perfectly."""
        self.terms, self._exact = terms, exact
        self.players: list[Entrant] = []  # A match's sides are places in this list.
        self.failed: list[Entrant] = []
        self.feedback: dict[str, Feedback] = {}  # By the entrant's name.
        self._played: list[Match] = []

    def admit(self, entrant: Entrant, feedback: Feedback) -> None:
        """An entrant with a `reason` has failed, and plays nobody."""
        (self.failed if entrant.reason else self.players).append(entrant)
        self.feedback[entrant.name] = feedback

    @property
    def match_count(self) -> int:
        return len(self.players) if self.terms.opponent else self._lineup.match_count

    def obstacle(self, first: Entrant) -> str | None:
        """Why those who were admitted cannot play the tournament. `first` was named first."""
        terms, count = self.terms, len(self.players)
        if count < (fewest := 1 if terms.opponent else terms.seats):
            return f"It needs at least {counted(fewest, 'entrant')} that can play, and has {count}."
        if terms.format == "gauntlet" and self.players[0].name != first.name:
            return f"In a gauntlet the first entrant plays all the others, and {first.name} failed."
        return None

    def next_matches(self) -> list[Match]:
        """Those that can be played side by side."""
        terms, count = self.terms, len(self.players)
        if terms.opponent:
            # The dice follow from a match's number. With one number, equal bots get exactly equal marks.
            return [] if self._played else [Match(0, 1, (side, count), terms.games) for side in range(count)]
        pairings, knockout = next_pairings(self._lineup, self._played, "skill"), terms.format == "knockout"
        return [
            Match(number, pairing.round, pairing.sides, terms.games, plays_on=knockout, by_skill=knockout)
            for number, pairing in enumerate(pairings, len(self._played))
        ]

    def sides_of(self, match: Match) -> list[Entrant]:
        if opponent := self.terms.opponent:
            return [self.players[match.sides[0]], opponent]
        return [self.players[side] for side in match.sides]

    def add(self, match: Match, feedback: Sequence[Feedback]) -> None:
        """Matches must come in the order that `next_matches` gave, so that timing has no say in any sum."""
        if (opponent := self.terms.opponent) and feedback[1].was_out and (fault := feedback[1].last_fault):
            raise CannotJudge(
                f"No marks can be given, because the opponent {opponent.name} stopped playing. "
                f"{fault['detail']} {fault['quote']}".rstrip()
            )
        self._played.append(match)
        for side, its in zip(match.sides, feedback, strict=True):
            if side < len(self.players):
                self.feedback[self.players[side].name].add(its)

    def rows(self) -> list[ResultRow]:
        """Best first, and then those that failed."""
        ranked = self._against_opponent() if self.terms.opponent else self._among_themselves()
        rows = [_played_row(self.players[standing.entrant], standing) for standing in ranked]
        rows += [_failed_row(entrant, entrant.reason) for entrant in self.failed]
        if not self._played:
            rows += [_failed_row(entrant, "It had nobody to play.") for entrant in self.players]
        names_by_version = defaultdict(list)
        for row in rows:
            names_by_version[row["version"]].append(row["name"])
        for row in rows:
            if row["version"]:
                row["same_code_as"] = [
                    name for name in names_by_version[row["version"]] if name != row["name"]
                ]
        return rows

    @property
    def _lineup(self) -> Lineup:
        return Lineup(self.terms.format, len(self.players), self.terms.games, seats=self.terms.seats)

    def _among_themselves(self) -> list[Standing]:
        return standings(self._lineup, self._played, "skill") if self._played else []

    def _against_opponent(self) -> list[Standing]:
        """Each match is taken alone, so that only the rank depends on the other entrants."""
        pair, ranked = Lineup("gauntlet", 2, self.terms.games), []
        for match in self._played:
            both = standings(pair, [replace(match, sides=(0, 1))], "skill")
            (standing,) = (one for one in both if one.entrant == 0)
            assert standing.skill is not None
            assert standing.skill_interval is not None
            low, high = map(self._rating_for, standing.skill_interval)
            standing.entrant, standing.skill_rating_interval = match.sides[0], (low, high)
            standing.skill_rating = self._rating_for(standing.skill)
            ranked.append(standing)
        ranked.sort(key=lambda standing: -(standing.skill or 0))
        first_with: dict[float | None, int] = {}
        for rank, standing in enumerate(ranked, 1):
            standing.rank = first_with.setdefault(standing.skill, rank)
        return ranked

    def _rating_for(self, skill: float) -> float:
        if not (self.terms.opponent and self.terms.opponent.bot == ANCHOR):
            return rating_for(skill, OPPONENT_RATING)
        # As on the ladder, a figure above that of perfect play is noise.
        return rating_for(min(skill, 0.5) if self._exact else skill, ANCHOR_RATING)


def _failed_row(entrant: Entrant, reason: str) -> ResultRow:
    return {
        "name": entrant.name,
        "status": "failed",
        "reason": reason,
        "rank": None,
        "games": 0,
        "skill": None,
        "skill_interval": None,
        "rating": None,
        "rating_interval": None,
        "error_rate": None,
        "faults": 0,
        "version": entrant.version,
        "same_code_as": [],
        "plays_like_solver": False,
    }


def _played_row(entrant: Entrant, standing: Standing) -> ResultRow:
    return {
        "name": entrant.name,
        "status": "played",
        "reason": None,
        "rank": standing.rank,
        "games": standing.games,
        "skill": rounded(standing.skill, 6),
        "skill_interval": rounded_ends(standing.skill_interval, 6),
        "rating": rounded(standing.skill_rating, 1),
        "rating_interval": rounded_ends(standing.skill_rating_interval, 1),
        "error_rate": rounded(standing.error_rate, 8),
        "faults": standing.faults,
        "version": entrant.version,
        "same_code_as": [],
        "plays_like_solver": bool(standing.plays_like_solver) and entrant.bot not in HOUSE_BOTS,
    }
