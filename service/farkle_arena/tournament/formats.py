"""Who plays whom. Entrants are numbered from 0 in seed order; rounds are numbered from 1."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, get_args

from . import strength
from .match import Match
from .neighbours import Pair, pair_round
from .tables import table_count, table_rounds

Format = Literal["round_robin", "gauntlet", "swiss", "knockout"]
FORMATS: tuple[Format, ...] = get_args(Format)
RankBy = Literal["wins", "skill"]


class Pairing(NamedTuple):
    round: int
    sides: tuple[int, ...]


@dataclass(frozen=True)
class Lineup:
    """What pairings and standings depend on, besides the matches so far."""

    format: Format
    size: int
    games_per_match: int
    rounds: int | None = None  # As asked for, in a Swiss.
    disqualified: Set[int] = frozenset()
    seats: int = 2  # In each game. Only a round robin has more.

    @property
    def playing(self) -> list[int]:
        return [entrant for entrant in range(self.size) if entrant not in self.disqualified]

    @property
    def swiss_rounds(self) -> int:
        """The rounds of a Swiss: enough to find a winner unless asked, and too few for bots to meet twice."""
        return min(self.rounds or max(self.size - 1, 1).bit_length(), most_rounds(self.size))

    @property
    def match_count(self) -> int:
        if self.format == "round_robin":
            return self.size * (self.size - 1) // 2 if self.seats == 2 else table_count(self.size, self.seats)
        return self.swiss_rounds * (self.size // 2) if self.format == "swiss" else max(self.size - 1, 0)

    def most_matches_of(self, entrant: int) -> int:
        if self.format == "round_robin":
            return self.match_count * self.seats // self.size
        if self.format == "gauntlet":
            return 1 if entrant else self.size - 1
        return self.swiss_rounds if self.format == "swiss" else (self.size - 1).bit_length()

    @property
    def bye_points(self) -> float:
        """What a bye is worth: a drawn match, since a clean sweep would outweigh any real one."""
        return self.games_per_match / 2

    def counts(self, match: Match) -> bool:
        """Whether the match counts: none of its sides is disqualified."""
        return self.disqualified.isdisjoint(match.sides)


def most_rounds(size: int) -> int:
    return max(size - 1 + size % 2, 0)


def next_pairings(lineup: Lineup, played: Sequence[Match], rank_by: RankBy = "wins") -> list[Pairing]:
    """The matches to play once those so far have ended; none when the tournament is over."""
    if lineup.format == "round_robin":
        return round_robin(lineup, played)
    if lineup.format == "swiss":
        return swiss(lineup, played, rank_by)
    return gauntlet(lineup, played) if lineup.format == "gauntlet" else knockout(lineup, played)


def _circle(size: int) -> list[list[Pair]]:
    """Rounds in which everyone meets everyone once: one stays put while the others rotate."""
    around = size + size % 2  # With an odd number, whoever faces entrant `size` sits out.
    rounds = []
    for turn in range(around - 1):
        ring = [0, *range(turn + 1, around), *range(1, turn + 1)]
        facing = zip(ring[: around // 2], reversed(ring), strict=False)
        rounds.append(
            [(one, other) if one < other else (other, one) for one, other in facing if one != size != other]
        )
    return rounds


def round_robin(lineup: Lineup, played: Sequence[Match]) -> list[Pairing]:
    """The pairings of every round at once, so a slow bot delays only its own matches."""
    if played:
        return []
    rounds = _circle(lineup.size) if lineup.seats == 2 else table_rounds(lineup.size, lineup.seats)
    return [Pairing(number, sides) for number, tables in enumerate(rounds, 1) for sides in tables]


def gauntlet(lineup: Lineup, played: Sequence[Match]) -> list[Pairing]:
    return [] if played else [Pairing(other, (0, other)) for other in range(1, lineup.size)]


def byes(lineup: Lineup, played: Sequence[Match]) -> list[int]:
    """How many rounds of a Swiss each entrant sat out, or spent on an opponent since disqualified."""
    count = [_last_round(played) if lineup.format == "swiss" else 0] * lineup.size
    if lineup.format == "swiss":
        for match in filter(lineup.counts, played):
            for entrant in match.sides:
                count[entrant] -= 1
    return count


def points(lineup: Lineup, played: Sequence[Match]) -> list[float]:
    """Each entrant's wins, with a draw as a half, and its byes."""
    total = [count * lineup.bye_points for count in byes(lineup, played)]
    for match in filter(lineup.counts, played):
        for entrant, tally in zip(match.sides, match.tallies, strict=True):
            total[entrant] += tally.points
    return total


def opponents_points(lineup: Lineup, played: Sequence[Match]) -> list[float]:
    """A Swiss's tie-break. A bye counts as an opponent with the entrant's own points."""
    scores = points(lineup, played)
    total = [count * own for count, own in zip(byes(lineup, played), scores, strict=True)]
    for match in filter(lineup.counts, played):
        first, second = match.sides
        total[first] += scores[second]
        total[second] += scores[first]
    return total


def _last_round(played: Sequence[Match]) -> int:
    return max((match.round for match in played), default=0)


def swiss(lineup: Lineup, played: Sequence[Match], rank_by: RankBy = "wins") -> list[Pairing]:
    """Neighbours in the standings meet, never twice. The bye goes to the lowest bot that has had none."""
    done = _last_round(played)
    if done >= lineup.swiss_rounds:
        return []
    merit, tiebreak = dict(enumerate(points(lineup, played))), opponents_points(lineup, played)
    if rank_by == "skill":
        rated = strength.by_skill(list(filter(lineup.counts, played)))
        merit = rated.as_shown() if rated else {}
    order = sorted(lineup.playing, key=lambda entrant: (-merit.get(entrant, -inf), -tiebreak[entrant]))
    met = {frozenset(match.sides) for match in played}
    # Past half a round robin, pairing can paint itself into a corner. After a disqualification there may be
    # no full rounds to keep open.
    look_ahead = 2 * lineup.swiss_rounds > lineup.size + 1 and done + 1 < lineup.swiss_rounds
    pairs = pair_round(order, byes(lineup, played), met, look_ahead and not lineup.disqualified)
    return [Pairing(done + 1, pair) for pair in pairs]


def bracket(size: int) -> list[int]:
    """Seeds from the top of the bracket to the bottom. Those from `size` up are byes."""
    seeds = [0]
    while len(seeds) < size:
        seeds = [seed for high in seeds for seed in (high, 2 * len(seeds) - 1 - high)]
    return seeds


def knocked_out(played: Sequence[Match]) -> dict[int, int]:
    """The round in which each beaten entrant lost."""
    return {match.loser: match.round for match in played if match.finished}


def knockout(lineup: Lineup, played: Sequence[Match]) -> list[Pairing]:
    """Winners meet along a seeded bracket. Whoever has no opponent left goes through."""
    seeds, left = bracket(lineup.size), set(lineup.playing).difference(knocked_out(played))
    for number in range(_last_round(played) + 1, len(seeds).bit_length()):
        span = 2**number
        sections = [sorted(left.intersection(seeds[top : top + span])) for top in range(0, len(seeds), span)]
        if pairings := [Pairing(number, (both[0], both[1])) for both in sections if len(both) == 2]:
            return pairings
    return []
