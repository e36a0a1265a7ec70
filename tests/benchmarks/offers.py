"""The exact `five-dice`: what its offers cost to build and to use, and what they gain over the estimate."""

import json
import os
import subprocess
import sys
import time
from functools import partial

from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.solver.coach import built_coach, coach_for, warm_up
from farkle_arena.solver.grading import grade
from tests.benchmarks.games_saved import CAUTIOUS, play_game, play_match, skill_of
from tests.benchmarks.measuring import alternating, row, scratch

RULES = PRESETS["five-dice"].rules
_BUILD = """
import json, resource, sys, time
from farkle_arena.solver.exact.offers import build
size, seconds = len(build()), time.process_time()
build()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, time.process_time() - seconds, size / 1e6, peak / 1e6]))
"""


def _build_rows():
    """In a new process, with no cache and nothing compiled; then again with the kernels compiled."""
    with scratch() as folder:
        for name in "compiling", "compiled":
            caches = {"XDG_CACHE_HOME": str(folder / name), "NUMBA_CACHE_DIR": str(folder / "kernels")}
            child = subprocess.run(
                [sys.executable, "-c", _BUILD], env=os.environ | caches, capture_output=True, check=True
            )
            seconds, checking, megabytes, peak = json.loads(child.stdout)
            measured = f"{seconds:.1f} s of CPU, {peak:.0f} MB at most; {checking:.2f} s to check and map"
            yield row(f"Build the offers of five-dice, {name}", measured, "15 s", seconds / 15, at_most=1)
    yield row("The offers on disk", f"{megabytes:.0f} MB", "250 MB", megabytes / 250, at_most=1)


def _milliseconds_a_game(work, games):
    started = time.process_time()
    for game in games:
        work(game)
    return (time.process_time() - started) * 1000 / len(games)


def _cost_rows(count=100):
    warm_up()
    coaches = {"exact": built_coach(RULES), "estimate": coach_for(RULES)}
    dice = partial(GameDice, "cost", 0)
    games = [
        play_game(RULES, (coaches["exact"].max_score, CAUTIOUS), dice(number)) for number in range(count)
    ]
    works = {
        "Grade a game of five-dice": lambda coach, number: grade(coach, games[number].steps),
        "Play one, solver v cautious": lambda coach, number: play_game(
            RULES, (coach.best, CAUTIOUS), dice(number)
        ),
    }
    for name, work in works.items():
        runs = {
            kind: partial(_milliseconds_a_game, partial(work, one), range(count))
            for kind, one in coaches.items()
        }
        exact, estimate = alternating(3, **runs).values()
        yield row(
            name, f"{exact:.2f} ms", f"{estimate:.2f} ms by the estimate", exact / estimate, at_most=1.25
        )


def _strength_row(games=600):
    results = play_match(RULES, built_coach(RULES).best, coach_for(RULES).best, games, "exact")
    skill, (low, high) = skill_of(results.adjusted)
    measured = f"{skill:.2%} ({low:.2%} to {high:.2%})"
    work = f"Skill of the exact solver v one that plays by the estimate, {games} games"
    return row(work, measured, "50%", skill / 0.5, at_least=1)


def measure():
    return [*_build_rows(), *_cost_rows(), _strength_row()]
