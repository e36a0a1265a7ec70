"""Ranking by skill, what the evidence allows, and the places that byes and unfinished play give."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from farkle_arena.rating.skill import Moments
from farkle_arena.tournament.formats import Lineup, most_rounds, next_pairings
from farkle_arena.tournament.match import MAX_EXTRA_GAMES, Match, Tally
from farkle_arena.tournament.standings import standings
from tests.benchmarks.podium import Population, ranges, titles


def match(sides, wins, skill=None, round_number=1, **options):
    """A finished match. `skill` is the first side's, and by default its win rate."""
    games = sum(wins)
    skill, pairs = wins[0] / games if skill is None else skill, games // 2
    means = zip(wins, (skill, 1 - skill), strict=True)
    tallies = tuple(Tally(won, pairs=Moments(pairs, mean, 0.003 * (pairs - 1))) for won, mean in means)
    return Match(0, round_number, sides, games, games=games, tallies=tallies, **options)


def tie(wins, skill, sides=(2, 5), round_number=1):
    return match(sides, wins, skill, round_number, plays_on=True, by_skill=True)


def column(name, field, played, rank_by="wins"):
    """One field of each row, by entrant, in the order of the standings."""
    return {row.entrant: getattr(row, name) for row in standings(field, played, rank_by)}


def order(field, played, rank_by="wins"):
    return list(column("rank", field, played, rank_by))


class TestSkill:
    def test_a_round_robins_skill_ratings_fall_with_its_skills(self):
        chance = random.Random(1)
        played = [match(both, (10, 10), chance.uniform(0.2, 0.8)) for both in combinations(range(9), 2)]
        rated = list(column("skill_rating", Lineup("round_robin", 9, 20), played, "skill").values())
        assert rated == sorted(rated, reverse=True)

    def test_without_luck_the_two_ratings_are_the_same(self):
        played = [match((0, 1), (12, 8)), match((0, 2), (15, 5)), match((1, 2), (9, 11))]
        for row in standings(Lineup("round_robin", 3, 20), played):
            assert row.skill_rating == pytest.approx(row.rating, abs=0.06)

    def test_a_gauntlets_first_bot_stands_below_whoever_outplays_it(self):
        played = [match((0, 1), (50, 50), 0.45), match((0, 2), (50, 50), 0.95)]  # Its mean is 70%.
        assert order(Lineup("gauntlet", 3, 100), played, "skill") == [1, 0, 2]

    def test_a_swiss_allows_for_weak_opponents(self):
        even = (50, 50)
        played = [match((0, 1), even, 0.55), match((2, 3), even, 0.9)]
        played += [match((0, 2), even, 0.6, 2), match((1, 4), even, 0.6, 2)]
        skills = column("skill", Lineup("swiss", 5, 100), played, "skill")
        assert skills[2] > skills[0]
        assert list(skills)[:2] == [0, 1]

    def test_a_swiss_pairs_by_skill(self):
        played = [match((0, 1), (6, 4), 0.4), match((2, 3), (6, 4), 0.7)]
        assert next_pairings(Lineup("swiss", 4, 10), played, rank_by="skill") == [(2, (2, 1)), (2, (0, 3))]

    def test_results_beyond_all_or_nothing_give_the_rating_of_a_clean_sweep(self):
        row = standings(Lineup("round_robin", 2, 1000), [match((0, 1), (1000, 0), 1.05)])[0]
        assert row.skill_rating == pytest.approx(row.rating, abs=0.06)

    def test_games_that_both_forfeit_rate_nobody_apart(self):
        both_down = Match(0, 1, (0, 1), 4, games=4, tallies=(Tally(pairs=Moments(2)),) * 2)
        assert column("skill_rating", Lineup("swiss", 2, 4), [both_down], "skill") == {0: 1500, 1: 1500}

    @pytest.mark.parametrize(("seats", "rotations"), [(2, 1), (2, 50), (3, 30)])
    def test_skill_ratings_intervals_hold_the_truth_and_are_narrower(self, seats, rotations):
        chance, true, games = np.random.default_rng(3), np.linspace(-60, 60, 7), seats * rotations
        held, ratios = [], []
        for _ in range(30):
            played = []
            for sides in combinations(range(7), seats):
                odds, noise = 10 ** (true[list(sides)] / 400), chance.normal(0, 0.15, (seats, rotations))
                adjusted = (odds / odds.sum())[:, None] + noise - noise.mean(axis=0)
                moments = [Moments(rotations, own.mean(), rotations * own.var()) for own in adjusted]
                tallies = tuple(Tally(rotations, pairs=own, seats=seats) for own in moments)
                played.append(Match(0, 1, sides, games, games=games, tallies=tallies))
            for row in standings(Lineup("round_robin", 7, games, seats=seats), played):
                low, high = row.skill_rating_interval
                held.append(low < 1500 + true[row.entrant] < high)
                ratios.append((high - low) / (row.rating_interval[1] - row.rating_interval[0]))
        assert np.mean(held) >= 0.93
        if rotations > 1:  # In a dozen games, the allowance for an unseen blunder is most of the interval.
            assert np.mean(ratios) < 0.5


class TestKnockout:
    def test_skill_beats_wins(self):
        assert (tie((8, 2), 0.49).winner, tie((8, 2), 0.49).decider) == (5, "skill")

    def test_level_wins_need_no_more_games_once_skill_has_decided(self):
        assert tie((5, 5), 0.49).games_wanted == 10

    def test_two_perfect_bots_are_not_parted_by_rounding(self):
        assert (tie((4, 6), 0.500001).winner, tie((4, 6), 0.500001).decider) == (5, "wins")

    def test_level_on_both_they_play_on_and_then_the_higher_seed_wins(self):
        assert tie((5, 5), 0.5).games_wanted == 12
        assert replace(tie((5, 5), 0.5), games=10 + MAX_EXTRA_GAMES).winner == 2

    def test_bad_dice_do_not_carry_a_bot_that_forfeited_every_game(self):
        forfeited = tie((2, 0), 0.4)
        forfeited.tallies[1].forfeits = 2
        assert forfeited.winner == 2

    def test_those_beaten_in_a_round_stand_by_skill_rating(self):
        played = [tie((5, 5), 0.6, (0, 3)), tie((9, 1), 0.52, (1, 2)), tie((5, 5), 0.52, (0, 1), 2)]
        rows = standings(Lineup("knockout", 4, 10), played, "skill")
        assert [(row.entrant, row.lost_in_round) for row in rows] == [(0, None), (1, 2), (2, 1), (3, 1)]
        assert (rows[2].tiebreak, rows[2].tiebreak_value) == ("skill_rating", rows[2].skill_rating)

    def test_one_whose_only_match_was_struck_out_has_no_rating_to_break_a_tie(self):
        played = [tie((5, 5), 0.6, (0, 3)), tie((9, 1), 0.52, (1, 2))]
        rows = standings(Lineup("knockout", 4, 10, disqualified=frozenset({0})), played, "skill")
        assert (rows[-1].entrant, rows[-1].tiebreak, rows[-1].tiebreak_value) == (3, "skill_rating", None)

    @pytest.mark.parametrize("rank_by", ["wins", "skill"])
    def test_seeds_with_a_bye_are_level_with_all_who_are_still_in(self, rank_by):
        played = [match((3, 4), (7, 3), plays_on=True)]
        assert column("rank", Lineup("knockout", 5, 10), played, rank_by) == {0: 1, 1: 1, 2: 1, 3: 1, 4: 5}


class TestSwiss:
    @pytest.mark.parametrize("rank_by", ["wins", "skill"])
    @pytest.mark.parametrize(("size", "rounds", "runs"), [(9, 7, 10), (5, 5, 10), (9, 9, 10), (15, 15, 2)])
    def test_the_bye_always_goes_to_the_lowest_without_one(self, size, rounds, runs, rank_by):
        field, chance = Lineup("swiss", size, 10, rounds), random.Random(size)
        for _ in range(runs):
            played = []
            while pairings := next_pairings(field, played, rank_by=rank_by):
                due = [row.entrant for row in standings(field, played, rank_by) if not row.byes][-1]
                assert set(range(size)).difference(*(sides for _, sides in pairings)) == {due}
                for number, sides in pairings:
                    won = chance.randint(0, 10)
                    played.append(match(sides, (won, 10 - won), chance.random(), number))
            assert len({frozenset(one.sides) for one in played}) == len(played) == rounds * (size // 2)

    def test_the_leaders_meet_in_the_longest_swiss_too(self):
        field = Lineup("swiss", 9, 10, most_rounds(9))
        first = [
            match(sides, (6 + sides[0] // 2, 4 - sides[0] // 2)) for _, sides in next_pairings(field, [])
        ]
        assert next_pairings(field, first)[0].sides == (6, 4)

    def test_a_bye_counts_in_the_tie_break_as_an_opponent_with_ones_own_points(self):
        played = [match((0, 1), (5, 5)), match((2, 3), (8, 2)), match((2, 0), (4, 6), None, 2)]
        played.append(match((1, 4), (4, 6), None, 2))  # 0 and 4 have 11 points; 1 has 9, and 2 has 12.
        field = Lineup("swiss", 5, 10)
        assert column("tiebreak_value", field, played) == {2: None, 0: 9 + 12, 4: 11 + 9, 1: None, 3: None}


def test_a_running_round_robin_ranks_by_win_rate():
    played = [match((0, 1), (6, 4)), match((0, 2), (5, 5)), match((1, 3), (1, 9))]
    assert order(Lineup("round_robin", 4, 10), played) == [3, 0, 2, 1]


class TestRankRange:
    def test_close_bots_are_level_and_a_clear_loser_is_not(self):
        played = [match((0, 1), (52, 48)), match((0, 2), (90, 10)), match((1, 2), (90, 10))]
        assert column("rank_range", Lineup("round_robin", 3, 100), played) == {
            0: (1, 2),
            1: (1, 2),
            2: (3, 3),
        }

    @pytest.mark.parametrize("rank_by", ["wins", "skill"])
    def test_a_bot_that_loses_nearly_all_is_clearly_last(self, rank_by):
        played = [match(both, (5, 5)) for both in combinations(range(4), 2)]
        played += [match((other, 4), (10, 0), 1.0) for other in range(4)]
        for one in played:
            for tally in one.tallies:
                tally.pairs = tally.pairs._replace(squares=0.2)
        assert column("rank_range", Lineup("round_robin", 5, 10), played, rank_by)[4] == (5, 5)

    def test_skill_parts_what_wins_cannot(self):
        field, played = Lineup("round_robin", 2, 100), [match((0, 1), (55, 45))]
        assert [column("rank_range", field, played, by)[0] for by in ("wins", "skill")] == [(1, 2), (1, 1)]

    def test_a_bot_that_has_not_played_could_be_anywhere(self):
        played = [match((0, 1), (90, 10))]
        assert column("rank_range", Lineup("round_robin", 3, 100), played) == {
            0: (1, 2),
            1: (2, 3),
            2: (1, 3),
        }

    def test_equal_bots_are_seldom_parted(self):
        chance, level = np.random.default_rng(4), []
        for _ in range(150):
            wins = zip(combinations(range(4), 2), chance.binomial(100, 0.5, 6).tolist(), strict=True)
            played = [match(both, (won, 100 - won)) for both, won in wins]
            level += [
                best == 1 for best, _ in column("rank_range", Lineup("round_robin", 4, 100), played).values()
            ]
        assert np.mean(level) >= 0.95


@pytest.fixture(scope="module")
def population():
    return Population(games=30, size=4)


@pytest.mark.parametrize("rank_by", ["wins", "skill"])
def test_ranges_from_real_games_hold_the_true_rank_and_are_of_use(population, rank_by):
    held, span = ranges(population, "round_robin", 400, rank_by, runs=60)
    assert held >= 0.95
    assert span < 2.5


def test_the_best_bot_wins_more_knockouts_by_skill(population):
    assert titles(population, 40, "skill", runs=100) > titles(population, 40, "wins", runs=100)


@pytest.mark.parametrize(("best", "rate"), [(495, 0.99), (None, None)])
def test_the_best_move_rate_is_unknown_for_older_matches(best, rate):
    played = Match(0, 1, (0, 1), 2, games=2, tallies=(Tally(2, decisions=500, best_moves=best), Tally()))
    assert standings(Lineup("round_robin", 2, 2), [played])[0].best_move_rate == rate
