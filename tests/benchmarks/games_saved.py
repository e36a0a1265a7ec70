"""What taking the luck out of results saves, whether its intervals hold, and how well `solver` plays.

Everything is seeded, so the figures do not depend on the machine.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.rating.skill import Moments, estimate_skill
from farkle_arena.solver.coach import built_coach, coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.solver.points import expected_points
from farkle_arena.solver.thresholds import bank_at

CAUTIOUS = partial(bank_at, 300)


class Results(NamedTuple):
    """The first bot's, one for each seat pair."""

    raw: np.ndarray
    adjusted: np.ndarray

    @property
    def saved(self):
        return self.raw.var() / self.adjusted.var()


def play_game(rules, bots, dice):
    """A bot that returns None commits a fault."""
    game = RefereedGame(rules, dice)
    while not game.outcome:
        if move := bots[game.state.current](game.state, game.moves):
            game.choose(move)
        else:
            game.fault("timeout")
    return game


def play_match(rules, bot, rival, games, seed):
    coach, results = built_coach(rules), []
    for number in range(games):
        seat = number % 2
        game = play_game(rules, (rival, bot) if seat else (bot, rival), GameDice(seed, 0, number))
        points, luck = game.outcome.points(seat), grade(coach, game.steps).lucks[0]
        results.append((points, points + luck if seat else points - luck))
    return Results(*np.reshape(results, (-1, 2, 2)).mean(axis=1).T)


def faulting(bot, rate, seed):
    random = np.random.default_rng(seed)
    return lambda state, moves: None if random.random() < rate else bot(state, moves)


def piggybacker(threshold):
    """Banks from `threshold`, and takes exactly those offers that beat a fresh turn on average."""

    def choose(state, moves):
        if state.phase != "start":
            return bank_at(threshold, state, moves)
        return max(moves, key=lambda move: expected_points(state.rules, True, move.turn_points, move.throws))

    return choose


def skill_of(values):
    moments = Moments()
    for value in values:
        moments = moments.plus(value)
    return estimate_skill([moments])


def coverage(population, pairs, matches, seed=0, seats=2):
    """The share of matches drawn from `population` whose interval holds the population's mean."""
    draws, truth = np.random.default_rng(seed).choice(population, (matches, pairs)), population.mean()
    summaries = zip(draws.mean(axis=1).tolist(), (pairs * draws.var(axis=1)).tolist(), strict=True)
    intervals = [estimate_skill([Moments(pairs, mean, squares)], seats)[1] for mean, squares in summaries]
    return np.mean([low <= truth <= high for low, high in intervals])


def with_forfeits(population, rate, seed=0):
    """A game forfeited before its first throw scores 0, which halves its pair."""
    repeated = np.tile(population, 10)
    return repeated * (1 - np.random.default_rng(seed).binomial(2, rate, len(repeated)) / 2)


def seeded_row(work, measured, baseline, ratio, target, met):
    keys = ("work", "measured", "baseline", "ratio", "target", "met")
    return dict(zip(keys, (work, measured, baseline, float(ratio), target, bool(met)), strict=True))


def _rate(values):
    return f"{values.mean():.2%} ± {values.std(ddof=1) / len(values) ** 0.5:.2%}"


def agreement(work, results):
    luck = results.raw - results.adjusted
    errors = abs(luck.mean()) / (luck.std(ddof=1) / len(luck) ** 0.5)
    adjusted, raw = f"{_rate(results.adjusted)} adjusted", f"{_rate(results.raw)} raw"
    return seeded_row(work, adjusted, raw, errors, "within 3 standard errors", errors < 3)


def _luck_rows(preset, target, games):
    rules = PRESETS[preset].rules
    bot = coach_for(rules).max_score
    results = play_match(rules, bot, CAUTIOUS, games, "saved")
    yield seeded_row(
        f"Games saved, {preset}: max-score v cautious, {games} games",
        f"variance {results.adjusted.var():.5f} adjusted",
        f"variance {results.raw.var():.5f} raw",
        results.saved,
        f"at least {target}×",
        results.saved >= target,
    )
    yield agreement(f"Same mean, {preset}", results)
    flaky = play_match(rules, faulting(bot, 0.03, 0), CAUTIOUS, games // 2, "faults")
    yield agreement(f"Same mean, {preset}, 3% of decisions faulted", flaky)
    populations = (results.adjusted, with_forfeits(results.adjusted, 0.01), flaky.adjusted)
    worst = min(coverage(values, pairs, 10_000) for values in populations for pairs in (10, 50, 200, 500))
    work = f"Worst coverage, {preset}: 20 to 1000 games; sound, forfeiting 1 in 100, faulting"
    yield seeded_row(work, f"{worst:.1%}", "95% nominal", worst / 0.95, "at least 93%", worst >= 0.93)


def _strength_row(games):
    rules = PRESETS["five-dice"].rules
    thresholds = (100, 150, 200, 250, 300, 400, 600, 1000)
    rivals = {f"bank at {points}": partial(bank_at, points) for points in thresholds}
    rivals |= {f"piggybacker at {points}": piggybacker(points) for points in thresholds}
    skills = {
        name: skill_of(play_match(rules, built_coach(rules).best, rival, games, name).adjusted)
        for name, rival in rivals.items()
    }
    closest = min(skills, key=skills.get)
    skill, (low, high) = skills[closest]
    return seeded_row(
        f"five-dice: solver v the best of {len(rivals)} threshold bots, {games} games each",
        f"{skill:.1%} ({low:.1%} to {high:.1%}) v {closest}",
        "50%",
        skill / 0.5,
        "every interval above 50%",
        all(interval[0] > 0.5 for _, interval in skills.values()),
    )


def measure():
    return [*_luck_rows("farkle", 25, 3000), *_luck_rows("five-dice", 5, 3000), _strength_row(300)]


if __name__ == "__main__":
    for row in measure():
        print(*(f"{value:.2f}" if key == "ratio" else value for key, value in row.items()), sep=" | ")
