"""How often `farkle duel` names a false winner, and how soon it finds a one-point edge.

Duels are drawn from real graded games. Everything is seeded, so the figures do not depend on the machine.
"""

from functools import partial

import numpy as np

from farkle_arena.engine import PRESETS
from farkle_arena.lab.duel import MOST_GAMES
from farkle_arena.rating.verdict import Evidence
from farkle_arena.solver.thresholds import bank_at
from tests.benchmarks.games_saved import CAUTIOUS, play_match, seeded_row

DEFAULT_MARGIN = 0.01


def duels(population, count, margin=DEFAULT_MARGIN, most_games=MOST_GAMES, seed=0):
    """The evidence at the end of each duel, whose seat pairs are drawn from `population`."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        evidence = Evidence(margin)
        for result in random.choice(population, most_games // 2).tolist():
            evidence.add(result)
            if evidence.verdict != "undecided":
                break
        yield evidence


def levelled(population):
    """The same spread and skew, between bots that are exactly equal."""
    return population - population.mean() + 0.5


def with_rare_forfeit(population, one_in):
    """A bot that is ahead until it throws away a won game, and so is exactly equal."""
    repeated = np.tile(population, max(10 * one_in // len(population), 1))
    repeated[::one_in] -= 0.5
    return levelled(repeated)


def false_winners(population, count, **options):
    return np.mean([duel.verdict in ("better", "worse") for duel in duels(population, count, **options)])


def _median_games(ended):
    return np.median([2 * duel.moments.pairs for duel in ended])


def _edge_rows(results):
    ended = list(duels(results.adjusted, 1000))
    games, truth = _median_games(ended), results.adjusted.mean()
    right = np.mean([duel.verdict == "better" for duel in ended])
    # One look at raw wins, with a length fixed for 80% power at the same 5%.
    raw = 2 * results.raw.var() * ((1.96 + 0.84) / (truth - 0.5)) ** 2
    yield seeded_row(
        f"Duel: median games to a verdict, bank at 300 v 350 (skill {truth:.2%}), 1000 duels",
        f"{games:,.0f} games, {right:.1%} say better",
        f"{raw:,.0f} games of raw wins, at 80% power",
        raw / games,
        "under 1,000 games",
        games < 1000,
    )
    held = np.mean([low <= truth <= high for low, high in (duel.interval() for duel in ended)])
    work = "Duel: the interval at the stop holds the true skill"
    yield seeded_row(work, f"{held:.1%}", "95% nominal", held / 0.95, "at least 95%", held >= 0.95)


def _false_winner_row(title, population, count, margin, most_games=MOST_GAMES):
    rate = false_winners(population, count, margin=margin, most_games=most_games)
    work = f"Duel: false winners, {title}, margin {margin:.0%}, {count} duels of up to {most_games:,} games"
    return seeded_row(work, f"{rate:.1%}", "5% nominal", rate / 0.05, "at most 5%", rate <= 0.05)


def measure():
    edge = play_match(PRESETS["farkle"].rules, CAUTIOUS, partial(bank_at, 350), 4000, "edge")
    twins = play_match(PRESETS["five-dice"].rules, CAUTIOUS, CAUTIOUS, 1000, "twins")
    level = levelled(edge.adjusted)
    # With no margin a duel never stops as equal, so it has every chance to go wrong.
    return [
        *_edge_rows(edge),
        _false_winner_row("farkle", level, 1000, DEFAULT_MARGIN),
        _false_winner_row("five-dice", levelled(twins.adjusted), 600, 0),
        _false_winner_row("a forfeit in 100 games", with_rare_forfeit(level, 50), 600, 0, 2000),
    ]


if __name__ == "__main__":
    for row in measure():
        print(*(f"{value:.2f}" if key == "ratio" else value for key, value in row.items()), sep=" | ")
