"""`import farkle_arena`, as docs/reference/python.md has it."""

import copy
import doctest
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import farkle_arena as farkle
from farkle_arena import engine
from farkle_arena.library import duels, games
from tests.support.bots import example, first_action
from tests.support.specs import ROOT

GAME = farkle.new_game(["Ann", "Bob"])


@pytest.mark.parametrize("module", [farkle, games, duels], ids=lambda module: module.__name__)
def test_the_doctests(module):
    failed, tried = doctest.testmod(module)
    assert (failed, tried > 0) == (0, True)


def test_the_page_of_the_docs():
    failed, tried = doctest.testfile(
        str(ROOT / "docs/reference/python.md"), module_relative=False, optionflags=doctest.ELLIPSIS
    )
    assert (failed, tried > 0) == (0, True)


def test_importing_loads_nothing_and_refereeing_nothing_heavy():
    script = """
import sys, farkle_arena as farkle
print([name for name in sys.modules if name.startswith("farkle_arena.")])
farkle.score([1, 5, 5])
farkle.advance(farkle.new_game(["Ann", "Bob"]), "roll")
print(sys.modules.keys() & {"numba", "numpy", "redis", "flask", "gymnasium"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\nset()\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: farkle.score([1, 7]), "dice: must be a whole number from 1 to 6, not 7"),
        (lambda: farkle.score([True]), "not true"),
        (lambda: farkle.score({1, 5}), "dice: must be made of"),
        (lambda: farkle.score([]), "dice"),
        (lambda: farkle.score([1] * 6, "five-dice"), "not 6"),
        (lambda: farkle.score([1], "fivedize"), "did you mean five-dice"),
        (lambda: farkle.score([1], sun_die=2), "sun_die: must be left out"),
        (lambda: farkle.new_game(["Ann"]), "players: must be a list of 2 to 20"),
        (lambda: farkle.new_game("Ann"), "players: must be a list"),
        (lambda: farkle.new_game(["Ann", 2]), "players.1: must be text"),
        (lambda: farkle.new_game(["Ann", "Bob"], first=2), "first: must be a whole number from 0 to 1"),
        (lambda: farkle.advance(GAME, "roll", [1, 2]), "throws 6 dice, not 2"),
        (lambda: farkle.advance(GAME, "roll", [1, 2, 3, 4, 5, 7]), "not 7"),
        (lambda: farkle.advance(None, "roll"), "state: must be an object"),
        (lambda: farkle.advise(GAME, "fun"), "objective: must be one of"),
        (lambda: farkle.from_json("{"), "state: is not JSON"),
        (lambda: farkle.duel(example, "careful"), "b: must be a function or a house bot"),
        (lambda: farkle.duel(example, "bold", games=3), "try 4"),
        (lambda: farkle.duel(example, "bold", margin=1), "margin: must be from 0 to under 0.5"),
        (lambda: farkle.duel(example, "bold", seed=""), "seed: must be"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises((farkle.BadValue, farkle.IllegalMove), match=words):
        call()


def test_pythons_own_spellings_are_read():
    rules = {"scoring": {"single": {1: 150}}, "toxic": ((2, 2, 2, 2),)}
    assert farkle.score(np.array([1, 5]), rules).points == farkle.score((5, np.int64(1)), rules).points == 200


def test_the_library_answers_as_the_api_does(stateless):
    game = farkle.advance(GAME, "roll", "1 5 5 2 3 3")
    asked = {"state": GAME.state, "action": {"type": "roll"}, "dice": [1, 5, 5, 2, 3, 3]}
    assert game == stateless.ok("POST", "/v1/games/advance", asked)
    assert farkle.advise(game) == stateless.ok("POST", "/v1/advice", {"state": game.state})
    assert farkle.score("155") == {"points": 200, **stateless.get("/v1/score?dice=155")}


@pytest.mark.parametrize("preset", engine.PRESETS)
def test_every_preset_is_played_stored_advised_and_duelled(preset):
    game = farkle.new_game(["Ann", "Bob", "Cy"], preset)
    for _ in range(12):
        if game.legal_actions:
            game = farkle.advance(farkle.from_json(json.dumps(game)), farkle.advise(game).actions[0])
    report = farkle.duel(first_action, "bold", 2, "s", preset)
    assert json.loads(json.dumps(report)) == report
    assert report.bots[0].faults == 0
    assert sum(leak.share for leak in report.leaks) == pytest.approx(1 if report.cost_per_game else 0)


def test_any_ordered_collection_is_a_list():
    for dice in (range(1, 6, 4), map(int, "15"), np.array([1, 2, 5])[::2]):
        assert farkle.score(dice).points == 150
    assert farkle.new_game({"Ann": 0, "Bob": 0}.keys()) == GAME


def test_a_hand_is_advised_as_by_the_api(stateless):
    hand = {"points": 600, "dice_left": 3}
    served = stateless.ok("POST", "/v1/advice", {"state": GAME.state, "hand": hand})
    assert farkle.advise(GAME, hand=hand) == served


def test_a_report_is_shown_as_its_summary():
    report = farkle.duel("bold", "cautious", np.int64(2), "s", margin=np.float64(0.02))
    assert report.margin == 0.02
    assert repr(report).startswith("bold against cautious: undecided, after 2 games.")


def test_a_result_is_the_callers_own():
    game = farkle.new_game(["Ann", "Bob"])
    assert pickle.loads(pickle.dumps(game)) == copy.deepcopy(game) == GAME
    game.state.rules.target = 1
    assert farkle.new_game(["Ann", "Bob"]).state.rules.target == 10_000


def test_a_function_cannot_spoil_a_later_request():
    def vandal(request):
        action = dict(example(request))
        request["state"]["rules"].clear()
        request["legal_actions"].clear()
        return action

    assert farkle.duel(vandal, "bold", 4, 7).leaks == farkle.duel(example, "bold", 4, "7").leaks


def test_what_a_function_raises_reaches_the_caller():
    with pytest.raises(KeyError, match="scores"):
        farkle.duel(lambda request: request["scores"], "bold")


@pytest.mark.parametrize(
    ("reply", "words"),
    [(None, "not an action"), ({"type": "bank", "keep": [2]}, "not legal"), ({1, 5}, "not JSON")],
)
def test_a_function_that_always_fails_gets_no_verdict(reply, words):
    with pytest.raises(farkle.CannotJudge, match=f"A failed 10 decisions in a row.*{words}"):
        farkle.duel(lambda request: reply, "bold")
