"""What a process of its own costs a bot, and how `farkle tournament` grows with its jobs and its entrants."""

import gc
import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil

import farkle_arena as farkle
from tests.benchmarks.measuring import alternating, row, scratch
from tests.support.bots import example
from tests.support.commands import report
from tests.support.programs import written
from tests.support.specs import ROOT

STARTER = ROOT / "examples" / "bot.py"


def duel_row(games=1000, rounds=5):
    """Both run in this process, so neither pays for loading the solver. The files' start-up is counted."""

    def games_a_second(play):
        began = time.perf_counter()
        play()
        return games / (time.perf_counter() - began)

    def files():
        usual = gc.get_threshold()
        _, result = report("duel", STARTER, STARTER, "--games", games, "--seed", "s")
        gc.unfreeze()  # The command tunes the collector, and the library does not.
        gc.set_threshold(*usual)
        assert not any(bot["faults"] for bot in result["bots"])

    farkle.duel(example, example, 20)
    speeds = alternating(
        rounds,
        files=lambda: games_a_second(files),
        functions=lambda: games_a_second(lambda: farkle.duel(example, example, games, "s")),
    )
    return row(
        "A duel of two Python files",
        f"{speeds['files']:,.0f} games/s",
        f"{speeds['functions']:,.0f} games/s as functions, with `farkle.duel`",
        speeds["files"] / speeds["functions"],
        at_least=0.6,
    )


def _memory_of(command):
    """Of the command and all its descendants. Pages that they share count once."""
    total = 0
    with suppress(psutil.Error):
        for process in [command, *command.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def graded(submissions, games, jobs, watch_memory=False):
    """The seconds that the whole command takes, and its peak memory in MB if that is watched."""
    with scratch() as folder:
        for number in range(submissions):
            source = STARTER.read_text().replace("3: 400,", f"3: {300 + number},")
            written(folder / "class" / f"student {number}" / "bot.py", source)
        options = [
            "--against",
            "solver",
            "--games",
            games,
            "--jobs",
            jobs,
            "--seed",
            "s",
            "--out",
            folder / "out",
        ]
        words = [sys.executable, "-m", "farkle_cli", "tournament", folder / "class", "--json", *options]
        began, peak = time.perf_counter(), 0
        with (folder / "json").open("wb") as output:
            command = psutil.Popen(list(map(str, words)), stdout=output, stderr=subprocess.DEVNULL)
            while watch_memory and command.poll() is None:
                peak = max(peak, _memory_of(command))
                time.sleep(0.2)
            assert command.wait() == 0
        seconds = time.perf_counter() - began
        standings = json.loads((folder / "json").read_text())["standings"]
    assert [(one["games"], one["faults"]) for one in standings] == [(games, 0)] * submissions
    return seconds, peak / 1e6


def jobs_row(submissions=60, games=200):
    (one, _), (two, _) = (graded(submissions, games, jobs) for jobs in (1, 2))
    work = f"{submissions} Python submissions, {games} games each against `solver`"
    return row(work, f"{two:.0f} s with two jobs", f"{one:.0f} s with one", one / two, at_least=1.6)


def memory_row(few=60, games=20):
    (_, small), (_, large) = (graded(count, games, 2, watch_memory=True) for count in (few, 10 * few))
    work = f"Peak memory for {10 * few} submissions, {games} games each"
    return row(work, f"{large:.0f} MB", f"{small:.0f} MB for {few}", large / small, at_most=1.5)


def measure(*parts):
    rows = {"duel": duel_row, "jobs": jobs_row, "memory": memory_row}
    return (rows[part]() for part in parts or rows)
