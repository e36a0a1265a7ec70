"""Three to six to a game: who sits where, who meets whom, who leaves, and the standings."""

import json
from collections import Counter
from functools import partial
from itertools import combinations, pairwise, permutations
from math import comb, log

import choix
import numpy as np
import pytest

from farkle_arena.engine import DEFAULT_RULES, PRESETS, check_state
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import MAX_TURNS, RefereedGame, leaver
from farkle_arena.game.replays import result_facts, step_facts
from farkle_arena.game.seating import seat_of, seating, usual_games
from farkle_arena.lab.exports import ExportedGame
from farkle_arena.lab.replaying import play_again
from farkle_arena.rating.fits import MEAN_RATING, PRIOR_SPREAD
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.tournament.formats import Lineup, next_pairings
from farkle_arena.tournament.match import Match, Tally
from farkle_arena.tournament.standings import standings
from farkle_arena.wire import read_rules
from tests.benchmarks.tables import fair_shares, skill_rows
from tests.support.fits import table_ratings

GAMES = 8  # Under each set of rules.
ELO = 400 / log(10)
SEATS = pytest.mark.parametrize("seats", [2, 3, 4, 5, 6])
cautious = partial(bank_at, 300)


def new(seats, rules=DEFAULT_RULES, number=0):
    return RefereedGame(rules, GameDice("table", 0, number), seats=seats)


def played_out(game, choose=cautious):
    while game.outcome is None:
        game.choose(choose(game.state, game.moves))
    return game


def table(sides, wins, draws=0):
    games, seats = sum(wins) + draws, len(sides)
    return Match(
        0, 1, sides, games, games=games, tallies=tuple(Tally(won, draws, seats=seats) for won in wins)
    )


def ranks(field, played):
    return [(row.entrant, row.rank, row.tiebreak) for row in standings(field, played)]


@SEATS
def test_in_each_rotation_every_side_has_every_seat(seats):
    for first in range(0, 10 * seats, seats):
        for side in range(seats):
            assert {seat_of(side, first + game, seats) for game in range(seats)} == set(range(seats))


@SEATS
def test_every_side_follows_every_other_equally_often(seats):
    orders = [seating(number, seats) for number in range(seats * (seats - 1))]
    follows = Counter(pair for order in orders for pair in pairwise(order + order[:1]))
    assert follows == dict.fromkeys(permutations(range(seats), 2), seats)


def test_a_match_is_the_whole_rotations_nearest_100_games():
    assert [usual_games(seats) for seats in range(2, 7)] == [100, 99, 100, 100, 102]


@pytest.mark.parametrize(("size", "seats"), [(3, 3), (6, 3), (11, 3), (8, 4), (9, 5), (9, 6), (3, 4)])
def test_up_to_200_tables_every_one_is_played(size, seats):
    pairings = next_pairings(Lineup("round_robin", size, 60, seats=seats), [])
    assert sorted(pairing.sides for pairing in pairings) == list(combinations(range(size), seats))


@pytest.mark.parametrize(("size", "seats"), [(12, 3), (10, 4), (10, 5), (10, 6), (30, 4), (128, 3), (128, 6)])
def test_beyond_that_all_play_equally_often_and_pairs_meet_within_one_of_each_other(size, seats):
    field = Lineup("round_robin", size, 60, seats=seats)
    tables = [pairing.sides for pairing in next_pairings(field, [])]
    assert len(tables) == len(set(tables)) == field.match_count < comb(size, seats)
    plays = Counter(entrant for sides in tables for entrant in set(sides))
    assert plays == dict.fromkeys(range(size), len(tables) * seats // size)
    meetings = Counter(pair for sides in tables for pair in combinations(sides, 2))
    assert len(meetings) == comb(size, 2)
    assert max(meetings.values()) - min(meetings.values()) <= 1


def test_the_third_fault_puts_a_bot_out_and_the_others_play_on():
    game = new(3)
    while game.outcome is None:
        game.fault("timeout") if game.state.current == 1 else game.choose(cautious(game.state, game.moves))
    assert (game.outcome.ending, game.outcome.forfeited, game.faults) == ("won", (1,), [0, 3, 0])
    assert game.state.players[game.outcome.winner].score >= DEFAULT_RULES.target
    assert [leaver(step) for step in game.steps if step.lost == "forfeit"] == [1]


def test_the_last_one_in_wins_and_nobody_does_if_it_forfeits_too():
    game = new(4)
    game.forfeit((2,))
    game.forfeit((0, 3))
    assert [game.outcome.points(seat) for seat in range(4)] == [0, 1, 0, 0]
    game.forfeit((1,))
    assert [game.outcome.points(seat) for seat in range(4)] == [0, 0, 0, 0]


def test_a_closer_that_forfeits_does_not_win():
    game = new(3)
    while game.state.closer is None:
        game.choose(cautious(game.state, game.moves))
    closer = game.state.closer
    game.forfeit((closer,))
    assert played_out(game).outcome.winner not in (None, closer)


def test_at_the_turn_limit_those_tied_at_the_top_draw_and_each_has_had_500_turns():
    game = new(4)
    game.forfeit((3,))
    played_out(game, lambda state, moves: moves[-1])
    assert [game.outcome.points(seat) for seat in range(4)] == [0.25, 0.25, 0.25, 0]
    assert [player.farkles for player in game.state.players] == [MAX_TURNS] * 3 + [0]


HOUSE_RULES = [
    {"base": "five-dice", "ending": "last_licks", "crosses": {"turn_points": 100}},
    {"base": "five-dice", "ending": "equal_turns", "finish": "exact"},
    {"base": "basic", "instant_win": [[1, 1, 1, 1]], "toxic": [[2, 2, 2]], "full_farkle_penalty": 100},
]


def troubled(game):
    """Played out at random, with faults, and forfeits by one seat or two at any decision."""
    while game.outcome is None:
        check_state(game.state)
        draw = game.dice.pick(game.decision, 600)
        if draw < 12:
            game.forfeit(tuple({game.still_in[draw % len(game.still_in)], game.still_in[draw % 2]}))
        elif draw < 80:
            game.fault("timeout")
        else:
            game.choose(game.moves[0 if draw % 2 else draw // 2 % len(game.moves)])
    return game


@pytest.mark.parametrize("given", [*({"base": preset} for preset in PRESETS), *HOUSE_RULES], ids=str)
def test_any_faults_and_forfeits_leave_a_game_that_is_rebuilt_from_its_choices_and_from_its_record(given):
    off = {"pits": False, "barrel": False, "dump_truck": False}
    rules = read_rules(given | off | {"target": PRESETS[given["base"]].rules.target // 5})
    for number in range(GAMES):
        game = troubled(new(3 + number % 4, rules, number))
        assert game.outcome.winner not in game.outcome.forfeited
        again = RefereedGame(rules, game.dice, bytes(game.choices), game.seats)
        assert (again.steps[-1].after, again.outcome) == (game.state, game.outcome)
        bots, winner = tuple("abcdef"[: game.seats]), game.outcome.winner
        record = result_facts(game) | {
            "steps": list(map(step_facts, game.steps)),
            "game_id": game.dice.game_id(),
            "winner_id": None if winner is None else bots[winner],
        }
        exported = ExportedGame(
            None, None, 0, number, "", None, bots, bots, rules, json.loads(json.dumps(record))
        )
        assert play_again(exported, "table").outcome == game.outcome


def test_skill_is_summed_over_whole_rotations():
    match, adjusted = Match(0, 1, (4, 7, 9), 9), []
    for number in range(7):
        game, lucks = played_out(new(3, read_rules({"target": 1000}), number)), (0.3, -0.1, -0.2 + number)
        match.add(game, lucks, (0, 0, 0), (0, 0, 0))
        adjusted.append(game.outcome.points(seat := seat_of(1, number, 3)) - lucks[seat])
    means = np.reshape(adjusted[:6], (2, 3)).mean(axis=1)
    assert match.tallies[1].pairs == pytest.approx((2, means.mean(), 2 * means.var()))


def test_a_draw_is_an_even_share_of_a_win():
    rows = standings(Lineup("round_robin", 4, 12, seats=4), [table((0, 1, 2, 3), (5, 3, 0, 0), draws=4)])
    assert [row.win_rate for row in rows] == [6 / 12, 4 / 12, 1 / 12, 1 / 12]


def test_a_tie_is_split_by_the_tables_that_both_sat_at():
    played = [table((0, 1, 2), (2, 4, 0)), table((0, 2, 3), (5, 1, 0)), table((1, 2, 3), (3, 1, 2))]
    assert ranks(Lineup("round_robin", 4, 6, seats=3), played)[:2] == [
        (1, 1, "head_to_head"),
        (0, 2, "head_to_head"),
    ]


def test_a_bot_does_not_fall_for_having_shared_more_tables_with_a_disqualified_one():
    played = [table((0, 1, 2), (3, 2, 1)), table((0, 3, 4), (0, 0, 6)), table((1, 2, 3), (2, 2, 2))]
    rows = standings(Lineup("round_robin", 5, 6, disqualified={4}, seats=3), played)
    assert [(row.entrant, row.games, row.wins) for row in rows] == [
        (0, 6, 3),
        (1, 12, 4),
        (3, 6, 2),
        (2, 12, 3),
    ]


def test_ratings_agree_with_choix():
    tables = list(combinations(range(6), 4))
    won = np.random.default_rng(1).integers(0, 6, (len(tables), 4))
    games = [
        (tables[index][side], [other for other in tables[index] if other != tables[index][side]])
        for (index, side), count in np.ndenumerate(won)
        for _ in range(count)
    ]
    expected = choix.opt_top1(6, games, alpha=(ELO / PRIOR_SPREAD) ** 2 / 2, tol=1e-9)
    rated = table_ratings(6, tables, won)
    assert [rating for rating, _ in rated] == pytest.approx(MEAN_RATING + expected * ELO, abs=0.05)


def test_rating_intervals_cover_the_true_ratings():
    chance, true = np.random.default_rng(2), np.array([-150, -50, 0, 60, 140])
    tables, covered = np.array(list(combinations(range(5), 4))), []
    odds = 10 ** (true[tables] / 400)
    for _ in range(300):
        rated = table_ratings(5, tables, chance.multinomial(60, odds / odds.sum(axis=1, keepdims=True)))
        covered += [low < MEAN_RATING + own < high for own, (_, (low, high)) in zip(true, rated, strict=True)]
    assert 0.93 < np.mean(covered) < 0.97


def test_identical_bots_each_win_their_share():
    assert fair_shares("five-dice", 4, 50)["met"]


def test_skill_agrees_with_the_win_rate_and_its_intervals_cover():
    assert [row["work"] for row in skill_rows("greed", 3, 36, resamples=600) if not row["met"]] == []
