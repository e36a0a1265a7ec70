from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.rating.verdict import Evidence
from farkle_arena.solver.thresholds import bank_at
from tests.benchmarks.duel import duels, false_winners, levelled, with_rare_forfeit
from tests.benchmarks.games_saved import CAUTIOUS, play_match


@pytest.fixture(scope="module")
def level():
    return levelled(play_match(DEFAULT_RULES, CAUTIOUS, partial(bank_at, 350), 200, "verdict").adjusted)


def evidence_of(results, margin=0.01):
    evidence = Evidence(margin)
    for result in results:
        evidence.add(result)
    return evidence


def test_equal_bots_seldom_get_a_winner_however_often_one_looks(level):
    assert false_winners(level, 200, margin=0, most_games=2000) <= 0.05


def test_a_lead_that_a_rare_forfeit_cancels_is_no_win():
    assert false_winners(with_rare_forfeit(np.array([0.5]), 50), 200, margin=0, most_games=1000) <= 0.05


@pytest.mark.parametrize(("edge", "verdict"), [(0.03, "better"), (-0.03, "worse"), (0, "equal")])
def test_the_truth_is_found_and_lies_in_the_interval(level, edge, verdict):
    ended = list(duels(level + edge, 40))
    assert sum(duel.verdict == verdict for duel in ended) >= 38
    assert sum(low <= 0.5 + edge <= high for low, high in map(Evidence.interval, ended)) >= 38


def test_the_interval_does_not_collapse_when_results_do_not_vary():
    evidence = evidence_of([0.51] * 100)
    assert evidence.verdict == "undecided"
    assert evidence.interval() == pytest.approx((0.51 - 0.0376, 0.51 + 0.0376), abs=1e-4)


def test_a_result_far_out_of_range_delays_a_verdict_but_does_not_bar_it():
    assert evidence_of([-2.0] + [0.6] * 50).verdict == "undecided"
    assert evidence_of([-2.0] + [0.6] * 100).verdict == "better"


def test_without_games_nothing_is_ruled_out():
    evidence = Evidence(0.01)
    assert (evidence.verdict, evidence.interval(), evidence.progress) == ("undecided", (0, 1), 0)


@given(st.floats(0.3, 0.7), st.floats(0, 0.3), st.integers(1, 300), st.floats(0, 0.2))
def test_the_verdict_agrees_with_the_interval_and_with_the_other_side(mean, spread, pairs, margin):
    results = np.random.default_rng(pairs).normal(mean, spread, pairs)
    evidence, mirrored = evidence_of(results, margin), evidence_of(1 - results, margin)
    low, high = evidence.interval()
    within = 0.5 - margin < low and high < 0.5 + margin
    expected = "better" if low > 0.5 else "worse" if high < 0.5 else "equal" if within else "undecided"
    assert evidence.verdict == expected
    assert (evidence.progress == 1) == (expected != "undecided")
    assert mirrored.verdict == {"better": "worse", "worse": "better"}.get(expected, expected)
    assert mirrored.interval() == pytest.approx((1 - high, 1 - low))
