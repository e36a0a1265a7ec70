"""Ranks, tie-breaks, intervals and ratings."""

from math import isfinite, log

import choix
import numpy as np
import pytest
from scipy.stats import binomtest

from farkle_arena.rating.fits import MEAN_RATING, PRIOR_SPREAD, wilson_interval
from farkle_arena.rating.skill import Moments
from farkle_arena.system import latency
from farkle_arena.tournament.formats import Lineup
from farkle_arena.tournament.match import Match, Tally
from farkle_arena.tournament.standings import standings
from tests.support.fits import ratings

ELO = 400 / log(10)


def match(sides, wins, round_number=1, draws=0):
    games = sum(wins) + draws
    return Match(0, round_number, sides, games, games=games, tallies=tuple(Tally(won, draws) for won in wins))


def ranks(field, played, rank_by="wins"):
    return [(row.entrant, row.rank, row.tiebreak) for row in standings(field, played, rank_by)]


def test_equal_wins_are_split_by_head_to_head():
    played = [match((0, 1), (4, 6)), match((0, 2), (8, 2)), match((1, 2), (6, 4))]
    assert ranks(Lineup("round_robin", 3, 10), played) == [
        (1, 1, "head_to_head"),
        (0, 2, "head_to_head"),
        (2, 3, None),
    ]


def test_bots_still_equal_share_a_rank_and_the_first_listed_gains_nothing():
    played = [match((0, 1), (5, 5)), match((0, 2), (7, 3)), match((1, 2), (7, 3))]
    assert ranks(Lineup("round_robin", 3, 10), played) == [(0, 1, None), (1, 1, None), (2, 3, None)]


def test_a_draw_counts_as_half_a_win():
    top, bottom = standings(Lineup("round_robin", 2, 10), [match((0, 1), (3, 5), draws=2)])
    assert (top.win_rate, top.wins, top.draws, top.losses, bottom.win_rate) == (0.6, 5, 2, 3, 0.4)


def test_a_swiss_splits_by_opponents_wins():
    played = [
        match((0, 1), (6, 4)),
        match((2, 3), (8, 2)),
        match((0, 2), (5, 5), 2),
        match((1, 3), (7, 3), 2),
    ]
    assert ranks(Lineup("swiss", 4, 10), played)[1:3] == [(0, 2, "opponents_wins"), (1, 3, "opponents_wins")]


def test_a_gauntlet_ranks_by_win_rate_since_the_first_bot_plays_more():
    played = [match((0, 1), (4, 6)), match((0, 2), (6, 4))]
    assert [entrant for entrant, *_ in ranks(Lineup("gauntlet", 3, 10), played)] == [1, 0, 2]


def test_rank_by_skill_puts_the_unlucky_better_bot_first():
    played = [match((0, 1), (6, 4))]
    played[0].tallies[0].pairs, played[0].tallies[1].pairs = Moments().plus(0.45), Moments().plus(0.55)
    assert ranks(Lineup("round_robin", 2, 10), played, "skill") == [(1, 1, None), (0, 2, None)]


def test_a_disqualified_bots_matches_count_for_nobody():
    played = [match((0, 1), (4, 6)), match((0, 2), (10, 0)), match((1, 2), (1, 9))]
    rows = standings(Lineup("round_robin", 3, 10, disqualified={2}), played)
    assert [(row.entrant, row.games, row.wins) for row in rows] == [(1, 10, 6), (0, 10, 4)]


def test_before_any_game_every_figure_is_null():
    row = standings(Lineup("round_robin", 2, 10), [Match(0, 1, (0, 1), 10)])[1]
    assert (row.rank, row.win_rate, row.skill, row.rating, row.error_rate) == (1, None, None, None, None)


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (7, 20), (100, 100)])
def test_the_win_rates_interval_agrees_with_scipy(wins, games):
    expected = binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson_interval(wins, games) == pytest.approx(tuple(expected), abs=1e-6)


def test_ratings_agree_with_choix():
    won = np.random.default_rng(1).integers(0, 12, (5, 5)) * (1 - np.eye(5, dtype=int))
    games = [(winner, loser) for (winner, loser), count in np.ndenumerate(won) for _ in range(count)]
    expected = choix.opt_pairwise(5, games, alpha=(ELO / PRIOR_SPREAD) ** 2 / 2, tol=1e-9)
    assert [rating for rating, _ in ratings(won.tolist())] == pytest.approx(
        MEAN_RATING + expected * ELO, abs=0.05
    )


def test_a_bot_that_won_or_lost_everything_has_a_finite_rating():
    rated = ratings([[0, 500_000, 500_000], [0, 0, 500_000], [0, 0, 0]])
    assert all(isfinite(low) and low < rating < high for rating, (low, high) in rated)
    assert rated[0][0] > rated[1][0] > rated[2][0]


def test_rating_intervals_cover_the_true_ratings():
    chance, true = np.random.default_rng(2), np.array([-150, -50, 60, 140])
    beats, covered = 1 / (1 + 10 ** ((true[None, :] - true[:, None]) / 400)), []
    for _ in range(400):
        upper = np.triu(chance.binomial(40, beats), 1)
        rated = ratings((upper + np.tril(40 - upper.T, -1)).tolist())
        covered += [low < MEAN_RATING + own < high for own, (_, (low, high)) in zip(true, rated, strict=True)]
    assert 0.93 < np.mean(covered) < 0.97


def test_latency_percentiles_are_within_three_percent():
    histogram = latency.merged({latency.bucket_of(milliseconds): 1} for milliseconds in range(1, 1001))
    assert [latency.percentile(histogram, share) for share in (0.5, 0.99)] == pytest.approx(
        [500, 990], rel=0.03
    )
