"""Seeded dice, and the referee of an arena game."""

import hashlib
import hmac
from collections import Counter
from math import ceil

import pytest

from farkle_arena.engine import DEFAULT_RULES, legal_moves
from farkle_arena.game.dice import GameDice, seed_hash
from farkle_arena.game.game import MAX_THROWS, MAX_TURNS, THROW_LIMIT, Outcome, RefereedGame
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.wire import read_rules
from tests.support.positions import position


def played(choose, rules=DEFAULT_RULES, dice=None):
    game = RefereedGame(rules, dice or GameDice("seed", 0, 0))
    while game.outcome is None:
        assert len(game.moves) > 1
        game.choose(choose(game))
    return game


def test_dice_follow_the_documented_derivation():
    for throw in range(300):
        digest = hmac.digest(b"farkle", f"3:7:dice:{throw}:0".encode(), "sha256")
        assert (
            GameDice("farkle", 3, 7).throw(throw, 6)
            == tuple(byte % 6 + 1 for byte in digest if byte < 252)[:6]
        )
    assert seed_hash("farkle") == hashlib.sha256(b"farkle").hexdigest()


@pytest.mark.parametrize("seed", ["", "x" * 64, "x" * 65, "é" * 200])
def test_a_seed_of_any_length_is_an_hmac_key(seed):
    assert GameDice(seed, 3, 7).game_id() == hmac.digest(seed.encode(), b"3:7:id", "sha256")[:12].hex()


def test_every_face_shows_equally_often():
    dice = GameDice("fair", 0, 0)
    counts = Counter(face for throw in range(10_000) for face in dice.throw(throw, 6))
    assert sorted(counts) == [1, 2, 3, 4, 5, 6]
    assert sum((count - 10_000) ** 2 / 10_000 for count in counts.values()) < 20.5  # Chi-square at 99.9%.


def test_every_game_has_fresh_dice():
    games = [GameDice(seed, match, game) for seed in "ab" for match in (1, 11) for game in (1, 11, 0)]
    assert len({tuple(dice.throw(throw, 6) for throw in range(4)) for dice in games}) == len(games)


def test_a_game_is_rebuilt_from_its_choices():
    game = RefereedGame(read_rules("five-dice"), GameDice("seed", 0, 0))
    while game.outcome is None:
        game.fault("timeout") if game.decision == 9 else game.choose(bank_at(400, game.state, game.moves))
    again = RefereedGame(game.state.rules, GameDice("seed", 0, 0), bytes(game.choices))
    assert (again.steps, again.outcome, again.faults) == (game.steps, game.outcome, game.faults)


def test_steps_are_the_same_read_during_play_or_in_slices_after_it():
    game = RefereedGame(read_rules("five-dice"), GameDice("seed", 0, 0))
    while game.outcome is None:
        assert game.steps[-1].after == game.state
        game.fault("timeout") if game.decision == 9 else game.choose(bank_at(400, game.state, game.moves))
    again, slices = RefereedGame(game.state.rules, game.dice, bytes(game.choices)), 1
    while not again.build_steps(10):
        slices += 1
    assert slices == ceil(len(game.steps) / 10)
    assert again.steps == game.steps


def test_a_fault_loses_the_turn_and_the_third_forfeits():
    game = RefereedGame(DEFAULT_RULES, GameDice("seed", 0, 0))
    while game.outcome is None:
        if game.state.current == 1:
            game.fault("bad_reply")
        else:
            game.choose(game.moves[0])
    assert (game.outcome, game.faults, game.state.players[1].score) == (
        Outcome("forfeit", 0, (1,)),
        [0, 3],
        0,
    )


def test_when_both_forfeit_both_lose():
    game = RefereedGame(DEFAULT_RULES, GameDice("seed", 0, 0))
    game.forfeit((1, 0))
    assert (game.outcome.points(0), game.outcome.points(1)) == (0, 0)


def test_two_bots_that_never_bank_draw_after_500_turns_each():
    game = played(lambda game: game.moves[-1])
    assert (game.outcome, game.outcome.points(0)) == (Outcome("turn_limit", None), 0.5)
    assert [player.farkles for player in game.state.players] == [MAX_TURNS, MAX_TURNS]


def test_at_the_turn_limit_the_higher_score_wins():
    game = played(lambda game: game.moves[-1 + game.state.current], read_rules({"target": 1_000_000}))
    assert game.outcome == Outcome("turn_limit", 1)


def test_a_turn_is_lost_after_200_throws():
    class Ones(GameDice):
        def throw(self, number, dice, *_):
            return (1,) * dice

    game = played(lambda game: game.moves[-1 if game.decision < 250 else 0], dice=Ones("", 0, 0))
    assert [step.lost for step in game.steps[: MAX_THROWS + 1]] == [None] * MAX_THROWS + [THROW_LIMIT]
    assert (game.faults, game.steps[MAX_THROWS].after.current) == ([0, 0], 1)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (position(600, 0, roll="1523", points=100), ("roll", (1, 5), None)),
        (position(600, 0, roll="1523", points=150), ("bank", (1, 5), None)),
        (position(600, 0, roll="15", points=900), ("roll", (1, 5), None)),
        (position(9950, 0, roll="523346"), ("bank", (5,), None)),
        (position(9000, 10_000, roll="1234", points=900), ("roll", (1,), None)),
        (position(9000, 10_000, roll="1", points=950), ("bank", (1,), None)),
        (
            position(600, 600, rules="five-dice", offer={"points": 300, "dice_left": 1}),
            ("piggyback", (), None),
        ),
        (position(600, 600, rules="five-dice", offer={"points": 250, "dice_left": 4}), ("roll", (), None)),
        (position(5000, 600, 900, rules="five-dice", phase="cross"), ("cross", (), 2)),
    ],
)
def test_cautious_plays_as_documented(state, expected):
    assert bank_at(300, state, legal_moves(state)).action == expected
