"""A class's tournament on `farkle up` with default settings: 30 bots at 50 ms, 20 games a match."""

import re
import time
from contextlib import suppress
from statistics import median, quantiles

import psutil

from farkle_cli.arena.starting import DEFAULT_WORKERS
from tests.benchmarks.measuring import row, running, scratch, seconds_of
from tests.support.processes import Up

BOTS, SLOTS, LATENCY = 30, 4, 0.05


def _scoring_ms(user):
    began = time.perf_counter()
    user.get("/v1/score?dice=155")
    return (time.perf_counter() - began) * 1000


def _megabytes(arena):
    """Shared pages are counted once."""
    total = 0
    for process in (psutil.Process(arena.pid), *arena.descendants()):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def _watch(arena, path):
    """Until the tournament ends: scoring times, and the peak of memory."""
    scoring, memory = [], 0
    while not arena.user.get(path)["ended_at"]:
        for _ in range(50):
            scoring.append(_scoring_ms(arena.user))
            time.sleep(0.1)
        memory = max(memory, _megabytes(arena))
    return scoring, memory


def _measure_on(arena, port):
    admin = arena.user
    idle = median(time.sleep(0.1) or _scoring_ms(admin) for _ in range(50))
    bots = [
        admin.register(f"bot {number}", f"http://127.0.0.1:{port}/{number}")["id"] for number in range(BOTS)
    ]
    path = admin.create(bots, games_per_match=20, seed="class")
    scoring, memory = _watch(arena, path)
    seconds, rows = seconds_of(admin.get(path)), admin.results(path)
    assert not any(standing["faults"] for standing in rows)
    calls = float(re.search(rb"latency_seconds_count (\S+)", admin.call("GET", "/metrics").body)[1]) / seconds
    scoring += _watch(arena, admin.create(["cautious", "bold", "solver"], games_per_match=2000))[0]
    limit, slowest = BOTS * SLOTS / LATENCY, quantiles(scoring, n=100)[-1]
    return [
        row(
            "30 bots at 50 ms, round robin",
            f"{calls:,.0f} calls/s",
            f"{limit:,.0f}, the limit",
            calls / limit,
            at_least=0.7,
        ),
        row(
            "That tournament of 8,700 games: time",
            f"{seconds:.0f} s",
            "ten minutes",
            seconds / 600,
            at_most=1,
        ),
        row("That tournament: all of `farkle up`", f"{memory:.0f} MB", "2 GB", memory / 2000, at_most=1),
        row(
            "Scoring while workers are busy",
            f"{median(scoring):.1f} ms, {slowest:.1f} ms at p99",
            f"{idle:.1f} ms, idle",
            median(scoring) / idle,
            at_most=2,
        ),
    ]


def measure():
    with running("fast_bot", LATENCY) as port, scratch() as folder:
        Up(folder).ready().stop()
        began = time.monotonic()
        arena = Up(folder, workers=DEFAULT_WORKERS)
        try:
            arena.ready()
            ready = time.monotonic() - began
            return [
                row("A second start", f"{ready:.1f} s", "5 s", ready / 5, at_most=1),
                *_measure_on(arena, port),
            ]
        finally:
            arena.kill()
