"""Pairings, for any field and any results, forfeits and disqualifications included."""

import random
from collections import Counter
from dataclasses import replace
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from farkle_arena.tournament import formats
from farkle_arena.tournament.formats import FORMATS, Lineup, most_rounds, next_pairings
from farkle_arena.tournament.match import MAX_EXTRA_GAMES, Match, Tally
from farkle_arena.tournament.standings import standings

sizes, seeds = st.integers(2, 33), st.integers()


def run(field, seed, disqualify=0.0):
    """Play a tournament whose games are won, lost or forfeited by both at random."""
    chance, played = random.Random(seed), []
    while pairings := next_pairings(field, played):
        assert all(field.disqualified.isdisjoint(sides) for _, sides in pairings)
        if field.format in ("swiss", "knockout"):
            assert max(Counter(side for _, sides in pairings for side in sides).values()) == 1
        for round_number, sides in pairings:
            played.append(match := Match(len(played), round_number, sides, 2, field.format == "knockout"))
            both_down = chance.random() < 0.1
            while not match.finished:
                match.tallies[chance.randrange(2)].wins += not both_down
                match.games += 1
        if chance.random() < disqualify:
            field = replace(field, disqualified=field.disqualified | {chance.randrange(field.size)})
    return field, played


@given(sizes, seeds)
def test_in_a_round_robin_everyone_meets_once_and_plays_once_a_round(size, seed):
    _, played = run(Lineup("round_robin", size, 2), seed)
    assert sorted(match.sides for match in played) == list(combinations(range(size), 2))
    assert max(Counter((match.round, side) for match in played for side in match.sides).values()) == 1


@given(sizes, seeds)
def test_in_a_gauntlet_the_first_bot_meets_each_other(size, seed):
    _, played = run(Lineup("gauntlet", size, 2), seed)
    assert [match.sides for match in played] == [(0, other) for other in range(1, size)]


@given(sizes, seeds)
def test_a_swiss_of_any_length_has_full_rounds_no_rematch_and_no_second_bye(size, seed):
    for rounds in {None, (size + 1) // 2, (size + 1) // 2 + 1, most_rounds(size)}:
        field, played = run(Lineup("swiss", size, 2, rounds), seed)
        assert len({frozenset(match.sides) for match in played}) == len(played) == field.match_count
        assert max(formats.byes(field, played)) == size % 2


def test_in_a_swiss_winners_meet_and_the_lowest_without_a_bye_sits_out():
    field = Lineup("swiss", 5, 2, rounds=2)
    assert [sides for _, sides in next_pairings(field, [])] == [(0, 1), (2, 3)]
    played = [
        Match(n, 1, sides, 2, games=2, tallies=(Tally(), Tally(2)))
        for n, sides in enumerate([(0, 1), (2, 3)])
    ]
    assert [sides for _, sides in next_pairings(field, played)] == [(1, 3), (4, 0)]


@given(sizes, seeds)
def test_a_knockout_leaves_one_champion_and_its_byes_go_to_the_top_seeds(size, seed):
    field, played = run(Lineup("knockout", size, 2), seed)
    (champion,) = set(range(size)) - {match.loser for match in played}
    assert len(played) == field.match_count
    assert [row.entrant for row in standings(field, played) if row.rank == 1] == [champion]
    byes = 2 ** (size - 1).bit_length() - size
    assert {side for match in played if match.round == 1 for side in match.sides} == set(range(byes, size))


def test_the_top_two_seeds_can_meet_only_in_the_final():
    assert formats.bracket(8) == [0, 7, 3, 4, 1, 6, 2, 5]


def test_a_tied_knockout_match_plays_on_in_pairs_within_a_bound_and_then_the_higher_seed_wins():
    match = Match(0, 1, (2, 5), 4, plays_on=True, games=4, tallies=(Tally(2), Tally(2)))
    assert match.games_wanted == 6
    assert replace(match, games=5, tallies=(Tally(3), Tally(2))).games_wanted == 6
    at_the_bound = replace(match, games=4 + MAX_EXTRA_GAMES)
    assert (at_the_bound.finished, at_the_bound.loser) == (True, 5)


@given(st.sampled_from(FORMATS), sizes, seeds)
def test_with_disqualifications_every_format_ends_without_a_rematch_and_ranks_the_rest(kind, size, seed):
    field, played = run(Lineup(kind, size, 2, rounds=seed % size + 1), seed, disqualify=0.7)
    assert len({frozenset(match.sides) for match in played}) == len(played)
    assert sorted(row.entrant for row in standings(field, played)) == field.playing
