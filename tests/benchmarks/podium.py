"""Whether `rank_range` holds the true rank, and how often the best bot wins a knockout.

Eight close bots play real, graded games against each other once. Tournaments are then drawn from those
games, whose means are the truth. Everything is seeded, so the figures do not depend on the machine.
"""

from itertools import combinations

import numpy as np

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.rating.skill import Moments
from farkle_arena.solver.coach import coach_for
from farkle_arena.tournament.formats import FORMATS, Lineup, knocked_out, next_pairings
from farkle_arena.tournament.match import Match, Tally
from farkle_arena.tournament.standings import RANK_BY, standings
from tests.benchmarks.games_saved import CAUTIOUS, play_match, seeded_row

BOTS = 8


def lapsing(share, seed):
    """`max-score`, but for a share of its moves, which `cautious` makes."""
    chance, best = np.random.default_rng(seed), coach_for(DEFAULT_RULES).max_score
    return lambda state, moves: (CAUTIOUS if chance.random() < share else best)(state, moves)


class Population:
    """The luck-adjusted seat pairs of every two bots."""

    def __init__(self, games, size=BOTS):
        bots = [lapsing(number / (size - 1), number) for number in range(size)]
        self.size, self.adjusted = size, {}
        for one, other in combinations(range(size), 2):
            pairs = play_match(DEFAULT_RULES, bots[one], bots[other], games, f"{one} v {other}").adjusted
            self.adjusted[one, other], self.adjusted[other, one] = pairs, 1 - pairs
        self.chances = {both: pairs.mean() for both, pairs in self.adjusted.items()}
        self.skills = np.array(
            [
                np.mean([self.chances[one, other] for other in range(size) if other != one])
                for one in range(size)
            ]
        )
        self.true_ranks = 1 + (-self.skills).argsort().argsort()

    def play(self, match, bots, chance):
        """Wins are drawn at the same rate as the adjusted results, so that both have one truth."""
        both = tuple(bots[side] for side in match.sides)
        drawn, wins = np.empty(0), 0
        while more := match.games_wanted - match.games:
            drawn = np.append(
                drawn, self.adjusted[both][chance.integers(len(self.adjusted[both]), size=more // 2)]
            )
            wins += int(chance.binomial(more, self.chances[both]))
            match.games += more
            mean, squares = float(drawn.mean()), float(len(drawn) * drawn.var())
            match.tallies = (
                Tally(wins, pairs=Moments(len(drawn), mean, squares)),
                Tally(match.games - wins, pairs=Moments(len(drawn), 1 - mean, squares)),
            )
        return match

    def tournaments(self, kind, games, rank_by, runs):
        """Each run's field, its matches, and which bot each entrant is. Seeding is at random."""
        chance, field, knockout = np.random.default_rng(0), Lineup(kind, self.size, games), kind == "knockout"
        for _ in range(runs):
            bots, played = chance.permutation(self.size).tolist(), []
            while pairings := next_pairings(field, played, rank_by=rank_by):
                for number, sides in pairings:
                    match = Match(
                        len(played), number, sides, games, knockout, by_skill=knockout and rank_by == "skill"
                    )
                    played.append(self.play(match, bots, chance))
            yield field, played, bots


def ranges(population, kind, games, rank_by, runs):
    """The share of ranges that hold the true rank, and how many ranks a range spans on average."""
    held, spans = [], []
    for field, played, bots in population.tournaments(kind, games, rank_by, runs):
        for row in standings(field, played, rank_by):
            best, worst = row.rank_range
            held.append(best <= population.true_ranks[bots[row.entrant]] <= worst)
            spans.append(worst - best + 1)
    return np.mean(held), np.mean(spans)


def titles(population, games, rank_by, runs):
    """The share of knockouts that the best bot wins."""
    best = population.skills.argmax()
    knockouts = population.tournaments("knockout", games, rank_by, runs)
    return np.mean([bots.index(best) not in knocked_out(played) for _, played, bots in knockouts])


def measure():
    population = Population(games=200)
    skills = ", ".join(f"{skill:.1%}" for skill in sorted(population.skills, reverse=True))
    for kind in FORMATS:
        for rank_by in RANK_BY:
            held, spans = zip(
                *(ranges(population, kind, games, rank_by, 125) for games in (2, 20, 100, 1000)), strict=True
            )
            yield seeded_row(
                f"rank_range, {kind} by {rank_by}: 2, 20, 100 and 1000 games a match",
                "holds " + ", ".join(f"{share:.1%}" for share in held),
                "spans " + ", ".join(f"{span:.1f}" for span in spans) + f" of {BOTS} ranks",
                min(held) / 0.95,
                "at least 95%",
                min(held) >= 0.95,
            )
    for games in (20, 100, 1000):
        by_skill, by_wins = (titles(population, games, rank_by, 1000) for rank_by in ("skill", "wins"))
        yield seeded_row(
            f"The best bot wins a knockout of {games} games a match, among skills of {skills}",
            f"{by_skill:.0%} by skill",
            f"{by_wins:.0%} by wins",
            by_skill / by_wins,
            "more often",
            by_skill > by_wins,
        )


if __name__ == "__main__":
    for row in measure():
        print(*(f"{value:.2f}" if key == "ratio" else value for key, value in row.items()), sep=" | ")
