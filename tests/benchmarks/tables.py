"""Tables of three to six: that the seats are fair, and that skill is the win rate with less noise.

Everything is seeded, so the figures do not depend on the machine.
"""

from functools import partial

import numpy as np

from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.game.seating import seating
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.solver.thresholds import bank_at
from tests.benchmarks.games_saved import CAUTIOUS, Results, agreement, coverage, faulting, seeded_row

MOST_ERRORS = 3.5  # Standard errors, for the furthest of up to six bots.


def games_of(rules, bots, rotations, seed):
    """Each game of a match, with the side in each seat. A bot that returns None commits a fault."""
    for number in range(rotations * len(bots)):
        game = RefereedGame(rules, GameDice(seed, 0, number), seats=len(bots))
        sides = seating(number, len(bots))
        while not game.outcome:
            if move := bots[sides[game.state.current]](game.state, game.moves):
                game.choose(move)
            else:
                game.fault("timeout")
        yield game, sides


def play_table(rules, bots, rotations, seed, coach=None):
    """Each side's results, one for each rotation of the seats."""
    coach, seats, results = coach or coach_for(rules), len(bots), []
    for game, sides in games_of(rules, bots, rotations, seed):
        lucks = grade(coach, game.steps, seats).lucks
        points = [(game.outcome.points(seat), lucks[seat]) for seat in map(sides.index, range(seats))]
        results.append([(won, won - luck) for won, luck in points])
    by_rotation = np.reshape(results, (rotations, seats, seats, 2)).mean(axis=1)
    return [Results(*by_rotation[:, side].T) for side in range(seats)]


def fair_shares(preset, seats, rotations):
    wins = np.zeros(seats)
    for game, sides in games_of(PRESETS[preset].rules, [CAUTIOUS] * seats, rotations, "fair"):
        wins[sides[game.outcome.winner]] += 1
    shares, even = wins / wins.sum(), 1 / seats
    errors = abs(shares - even).max() / (even * (1 - even) / wins.sum()) ** 0.5
    work = f"{seats} identical bots, {preset}, {rotations * seats} games"
    measured, target = f"{shares.min():.1%} to {shares.max():.1%}", f"within {MOST_ERRORS} standard errors"
    return seeded_row(work, measured, f"{even:.1%}", errors, target, errors < MOST_ERRORS)


def skill_rows(preset, seats, rotations, resamples=4000, saving=None):
    """`max-score` among bots that bank from 3% to 5% of the target; then faulting, so that it may leave."""
    rules, what = PRESETS[preset].rules, f"{preset}, {seats} seats"
    best = coach_for(rules).max_score
    rivals = [partial(bank_at, rules.target * (6 + step) // 200) for step in range(seats - 1)]
    sound = play_table(rules, [best, *rivals], rotations, "saved")
    flaky = play_table(rules, [faulting(best, 0.04, 0), *rivals], rotations // 3, "faults")
    first = sound[0]
    yield seeded_row(
        f"Games saved, {what}: max-score, {rotations * seats} games",
        f"variance {first.adjusted.var():.5f} adjusted",
        f"variance {first.raw.var():.5f} raw",
        first.saved,
        f"at least {saving}×" if saving else "above 1×",
        first.saved >= (saving or 1),
    )
    yield agreement(f"Same mean, {what}", first)
    yield agreement(f"Same mean, {what}, 4% of decisions faulted", flaky[0])
    worst = min(
        coverage(results.adjusted, games // seats, resamples, seats=seats)
        for results in (*sound[:2], *flaky[:2])
        for games in (24, 100, 1000)
    )
    work = f"Worst coverage, {what}: 24 to 1000 games; sound, faulting, and their rivals"
    yield seeded_row(work, f"{worst:.1%}", "95% nominal", worst / 0.95, "at least 93%", worst >= 0.93)


def measure():
    yield from (fair_shares("five-dice", seats, 600 // seats) for seats in (3, 4, 5, 6))
    yield from skill_rows("farkle", 4, 300, saving=5)
    yield from skill_rows("five-dice", 3, 150)
    yield from skill_rows("cosmic-wimpout", 6, 60)
