"""All that a stored game depends on. A change that fails here needs a new format and a migration."""

import hashlib

import pytest

from farkle_arena.engine import DEFAULT_RULES, PRESETS, distinct_throws, legal_moves, new_game
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import FAULT_KINDS, FAULTS_TO_FORFEIT_GAME, MAX_THROWS, MAX_TURNS, RefereedGame
from farkle_arena.game.seating import seating

# By preset, as first released: digests of its legal actions, and of four games.
RELEASED = {
    "farkle": ("6d73b3009c3b", "27fcfffc5127"),
    "five-dice": ("7bddeb6ec782", "8f33f6356e75"),
    "basic": ("4316bc6fc699", "f06ab933d961"),
    "playmonster": ("2ce4383ddd22", "088b9a64b0cb"),
    "greed": ("b2f38a9fa64f", "109cc65eb0a8"),
    "zilch": ("f66d3262adfb", "119c42e7e799"),
    "zonk": ("403a56da64eb", "c2bf184fe7e4"),
    "squelch": ("1c82d7521950", "d4f5d421e748"),
    "hot-dice": ("a19563b0f587", "c1f38ebaf888"),
    "dice-10000": ("0dbd9b094156", "d8eea76aa097"),
    "dice-5000": ("e730b73e4e67", "c0c32356891c"),
    "dice-1000": ("a3490e787a99", "b13eab699b43"),
    "kingdom-come": ("b24ebe385179", "bad9453b0d7a"),
    "thousand": ("32404b4ec9aa", "5ea9283a499b"),
    "dix-mille": ("e5d4a0008c2c", "0a0326efb14a"),
}


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def legal_actions(rules):
    """In order, for every throw."""
    state = new_game(rules, ["Ann", "Bob"])._replace(phase="keep", turn_points=200)
    return [
        [(move.type, move.keep, move.points) for move in legal_moves(state._replace(roll=throw))]
        for count in range(1, rules.dice + 1)
        for throw in distinct_throws(count)
    ]


def course_of_game(rules, number, seats=2):
    """Half of the choices are the first action, so that the game ends. Now and then one is a fault."""
    game = RefereedGame(rules, GameDice("kept", 3, number), seats=seats)
    while game.outcome is None:
        draw = game.dice.pick(game.decision, 100)
        if draw:
            game.choose(game.moves[0 if draw < 50 else draw % len(game.moves)])
        else:
            game.fault(FAULT_KINDS[game.decision % 7])
    stored = RefereedGame(rules, game.dice, bytes(game.choices), seats)
    steps = [(step.dice, step.lost, [player.score for player in step.after.players]) for step in stored.steps]
    return bytes(game.choices), stored.dice.game_id(), stored.outcome.ending, stored.outcome.winner, steps


@pytest.mark.parametrize("name", RELEASED)
def test_the_order_of_legal_actions(name):
    assert digest(legal_actions(PRESETS[name].rules)) == RELEASED[name][0]


@pytest.mark.parametrize("name", RELEASED)
def test_the_course_of_whole_games(name):
    assert digest([course_of_game(PRESETS[name].rules, number) for number in range(4)]) == RELEASED[name][1]


def test_the_byte_of_each_fault():
    games = [RefereedGame(DEFAULT_RULES, GameDice("kept", 0, 0), bytes([byte])) for byte in range(224, 231)]
    assert [game.last_fault[0] or game.last_fault[1] for game in games] == [
        "timeout", "unreachable", "bad_status", "bad_reply", "too_large", "illegal_action", "blocked_address"
    ]  # fmt: skip


def test_the_byte_of_each_forfeit():
    games = [RefereedGame(DEFAULT_RULES, GameDice("kept", 0, 0), bytes([byte])) for byte in (241, 242, 243)]
    assert [game.outcome.forfeited for game in games] == [(0,), (1,), (0, 1)]


def test_the_byte_of_a_forfeit_at_a_table():
    stored = (241, 242, 132, 136, 144, 160, 128 + 0b111101, 191)
    games = [RefereedGame(DEFAULT_RULES, GameDice("kept", 0, 0), bytes([byte]), seats=6) for byte in stored]
    assert [game.forfeited for game in games] == [
        (0,), (1,), (2,), (3,), (4,), (5,), (0, 2, 3, 4, 5), (0, 1, 2, 3, 4, 5)
    ]  # fmt: skip
    assert b"".join(game.choices for game in games) == bytes(stored)


def test_who_sits_where():
    assert [seating(number, 3) for number in range(7)] == [
        (0, 1, 2), (1, 2, 0), (2, 0, 1), (0, 2, 1), (1, 0, 2), (2, 1, 0), (0, 1, 2)
    ]  # fmt: skip
    assert digest([seating(number, seats) for seats in range(2, 7) for number in range(60)]) == "1e4147fc9503"


def test_the_course_of_whole_games_at_tables():
    rules = PRESETS["five-dice"].rules
    assert digest([course_of_game(rules, 0, seats) for seats in range(3, 7)]) == "43ac9408bbfa"


def test_the_limits():
    assert (MAX_TURNS, MAX_THROWS, FAULTS_TO_FORFEIT_GAME) == (500, 200, 3)
