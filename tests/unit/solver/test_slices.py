import subprocess
import sys
from itertools import zip_longest

import pytest

from farkle_arena.engine import PRESETS, legal_moves, new_game
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver import evaluator, throws
from farkle_arena.solver.coach import Coach, coach_for
from farkle_arena.solver.grading import grade, grading
from farkle_arena.solver.slices import Shared, finish
from farkle_arena.solver.tables.shipped import shipped_table
from farkle_arena.wire import read_rules
from tests.benchmarks.games_saved import CAUTIOUS, play_game


def counting(log):
    for number in range(3):
        log.append(number)
        yield
    return "done"


def test_shared_work_is_done_once_by_those_who_wait_for_it():
    log = []
    shared = Shared(lambda: counting(log))
    list(zip_longest(shared.making(), shared.making()))
    assert (shared.result, log) == ("done", [0, 1, 2])


def test_shared_work_outlives_the_one_who_began_it():
    log = []
    shared = Shared(lambda: counting(log))
    first = shared.making()
    next(first)
    first.close()
    assert (finish(shared.making()), log) == ("done", [0, 1, 2])


def test_shared_work_that_failed_is_begun_again():
    logs = [[], None]
    shared = Shared(lambda: counting(logs.pop()))
    with pytest.raises(AttributeError):
        finish(shared.making())
    assert shared.result == "done"


def test_games_graded_in_turns_get_the_grades_that_they_get_alone():
    coach = coach_for(PRESETS["five-dice"].rules)
    first, second = (play_game(coach.rules, (CAUTIOUS,) * 2, GameDice("turns", 0, n)).steps for n in (0, 1))
    interrupted = finish(grading(coach, first), lambda _: grade(coach, second))
    assert interrupted == grade(coach, first)


def test_one_long_turn_is_graded_in_many_slices(monkeypatch):
    rules = read_rules({"target": 1_000_000, "scoring": {"single": {"2": 20, "3": 30, "4": 40}}})
    game = RefereedGame(rules, GameDice("long", 0, 0))
    while len(game.steps) < 300:
        game.choose(next(move for move in game.moves if move.type == "roll"))
    valued, value = [0], evaluator.Turn.value

    def counted(turn, move):
        valued[-1] += 1
        return value(turn, move)

    monkeypatch.setattr(evaluator.Turn, "value", counted)
    finish(grading(coach_for(rules), game.steps), lambda _: valued.append(0))
    assert sum(valued) > 3000
    assert max(valued) < 256


def test_a_prepared_coach_needs_no_cache_to_keep_its_throws(monkeypatch):
    rules = read_rules({"target": 4350})
    coach, start = Coach(rules, None), new_game(rules, "AB")
    assert len(list(coach.preparing())) > 100
    throws.shared_throws.cache_clear()
    monkeypatch.delattr(throws, "_making_throws")
    assert coach.best(start, legal_moves(start)).type == "roll"


def test_a_table_is_packed_in_slices():
    table = shipped_table("farkle")
    assert len(list(table.packing())) > 3


def test_refereeing_and_the_simple_house_bots_do_not_load_numba():
    script = """
import importlib, pkgutil, sys
import farkle_arena.tournament as package, farkle_arena.solver.house, farkle_arena.solver.thresholds
for module in pkgutil.iter_modules(package.__path__, "farkle_arena.tournament."):
    importlib.import_module(module.name)
print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_warming_up_leaves_scipy_unloaded_but_importable():
    script = """
import sys
from farkle_arena.solver.coach import warm_up
warm_up()
print("scipy.linalg" in sys.modules)
import scipy.linalg
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_overlapping_warm_ups_leave_scipy_importable():
    script = """
from farkle_arena.solver.lanes import without_blas
with without_blas(), without_blas():
    pass
import scipy.linalg
"""
    subprocess.run([sys.executable, "-c", script], check=True)
