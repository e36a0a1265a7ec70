import json
from functools import reduce

import numpy as np
import pytest
from scipy import stats

from farkle_arena.rating.skill import Moments, estimate_skill
from tests.benchmarks.games_saved import coverage


def moments(values):
    return reduce(Moments.plus, map(float, values), Moments())


def test_moments_match_numpy_and_survive_json():
    values = np.random.default_rng(0).normal(0.5, 0.1, 50)
    summary = moments(values)
    assert summary == pytest.approx((50, values.mean(), 50 * values.var()))
    assert Moments(*json.loads(json.dumps(summary))) == summary


def test_no_pairs_say_nothing_and_one_pair_little():
    assert estimate_skill([]) is estimate_skill([Moments()]) is None
    assert estimate_skill([Moments(), moments([0.6])]) == (0.6, (0, 1))


@pytest.mark.parametrize("pairs", [4, 5, 6, 10, 400])
def test_the_interval_is_students_widened_for_the_unseen(pairs):
    values = np.random.default_rng(0).normal(0.5, 0.1, pairs)
    skill, (_, high) = estimate_skill([moments(values)])
    expected = np.hypot(stats.t.ppf(0.975, pairs - 1) * stats.sem(values), 3 / (2 * pairs))
    assert high - skill == pytest.approx(expected, rel=1e-3)


def test_differences_between_opponents_are_not_noise():
    skill, interval = estimate_skill([moments([0.9] * 50), moments([0.3] * 100)])
    assert (skill, *interval) == pytest.approx((0.5, 0.49, 0.51))


def test_only_the_final_figures_are_clipped():
    assert estimate_skill([moments([1.3, 0.5] * 20)])[0] == pytest.approx(0.9)
    skill, (low, high) = estimate_skill([moments([1.1, 1.0] * 20)])
    assert low < skill == high == 1


@pytest.mark.parametrize("sizes", [[1] * 8, [1, 30], [1, 1, 2, 40], [10] * 5])
def test_intervals_cover_across_matches_of_any_size(sizes):
    random, means = np.random.default_rng(0), np.linspace(0.3, 0.7, len(sizes))
    truth, covered = np.average(means, weights=sizes), 0
    for _ in range(1000):
        matches = [moments(random.normal(mean, 0.3, size)) for mean, size in zip(means, sizes, strict=True)]
        low, high = estimate_skill(matches)[1]
        covered += low <= truth <= high
    assert covered >= 930


@pytest.mark.parametrize("pairs", [10, 50, 150, 300, 600])
def test_intervals_cover_a_flawless_bot_that_forfeits_one_game_in_a_hundred(pairs):
    assert coverage(np.array([0.9] * 49 + [0.45]), pairs, 600) >= 0.93
