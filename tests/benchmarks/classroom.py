"""Rooms full of slow bots on `farkle up` with default settings, against the limit that their latency sets."""

import re
import time
from contextlib import closing, contextmanager, suppress

import psutil

from farkle_arena.bots.terms import DEFAULT_CONCURRENCY
from tests.benchmarks.measuring import row, running, scratch, seconds_of
from tests.support.distant_redis import DistantRedis
from tests.support.processes import Up
from tests.support.redis_server import RedisServer

GAMES_PER_MATCH = 20
SETTLING_SECONDS, STEADY_SECONDS = 10, 50


def _megabytes(arena):
    """Shared pages are counted once."""
    total = 0
    for process in (psutil.Process(arena.pid), *arena.descendants()):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def _calls(arena):
    return float(re.search(rb"latency_seconds_count (\S+)", arena.user.call("GET", "/metrics").body)[1])


def _peak_memory(arena, done):
    memory = _megabytes(arena)
    while not done():
        time.sleep(2)
        memory = max(memory, _megabytes(arena))
    return memory


@contextmanager
def _playing(bots, latency, environment=(), **options):
    with running("fast_bot", latency) as port, scratch() as folder:
        arena = Up(folder, **dict(environment))
        try:
            admin = arena.ready().user
            ids = [
                admin.register(f"bot {one}", f"http://127.0.0.1:{port}/{one}")["id"] for one in range(bots)
            ]
            terms = {"rules": "farkle", "games_per_match": GAMES_PER_MATCH, "seed": "class"}
            yield arena, admin.create(ids, **terms | options)
        finally:
            arena.kill()


def _rows(work, bots, latency, calls_a_second, share, memory, megabytes):
    limit = bots * DEFAULT_CONCURRENCY / latency
    return [
        row(
            work,
            f"{calls_a_second:,.0f} calls/s",
            f"{limit:,.0f}, the limit",
            calls_a_second / limit,
            at_least=share,
        ),
        row(f"{work}: memory", f"{memory:.0f} MB", f"{megabytes} MB", memory / megabytes, at_most=1),
    ]


def idle():
    with scratch() as folder:
        Up(folder).ready().stop()
        began, arena = time.monotonic(), Up(folder)
        try:
            arena.ready()
            ready = time.monotonic() - began
            time.sleep(3)
            memory = _megabytes(arena)
        finally:
            arena.kill()
    return [
        row("A second start", f"{ready:.1f} s", "5 s", ready / 5, at_most=1),
        row("`farkle up`, idle", f"{memory:.0f} MB", "450 MB", memory / 450, at_most=1),
    ]


def whole(bots=30, latency=0.05, **options):
    with _playing(bots, latency, **options) as (arena, path):
        memory = _peak_memory(arena, lambda: arena.user.get(path)["ended_at"])
        assert not any(standing["faults"] for standing in arena.user.results(path))
        seconds = seconds_of(arena.user.get(path))
        work = f"{bots} bots at {latency * 1000:.0f} ms, a whole round robin in {seconds:.0f} s"
        return _rows(work, bots, latency, _calls(arena) / seconds, 0.85, memory, 600)


def steady(bots, latency, share, megabytes):
    with _playing(bots, latency) as (arena, path):
        time.sleep(SETTLING_SECONDS)
        before, began = _calls(arena), time.monotonic()
        memory = _peak_memory(arena, lambda: time.monotonic() - began > STEADY_SECONDS)
        rate = (_calls(arena) - before) / (time.monotonic() - began)
        assert not any(standing["faults"] for standing in arena.user.standings(path).values())
    work = f"{bots} bots at {latency * 1000:.0f} ms, in steady play"
    return _rows(work, bots, latency, rate, share, memory, megabytes)


def _calls_a_second_with_redis_at(round_trip):
    with (
        closing(RedisServer(durable=True)) as redis,
        closing(DistantRedis(redis, round_trip)) as link,
        _playing(30, 0.05, {"FARKLE_REDIS_URL": link.url}) as (arena, _),
    ):
        time.sleep(SETTLING_SECONDS)
        before, began = _calls(arena), time.monotonic()
        time.sleep(STEADY_SECONDS)
        rate = (_calls(arena) - before) / (time.monotonic() - began)
        assert not arena.events("scheduler", "lease_expired")
        return rate


def distant():
    near, far = _calls_a_second_with_redis_at(0), _calls_a_second_with_redis_at(0.05)
    said = f"{far:,.0f} calls/s", f"{near:,.0f}, with no delay"
    return [
        row("30 bots at 50 ms, with Redis 50 ms away and no lease expired", *said, far / near, at_least=0.5)
    ]


def _scheduler_seconds(entrants):
    """Its CPU for a match, in round robins of short matches that follow one another for a while."""
    options = {"games_per_match": 2, "rules": "greed"}
    with _playing(entrants, 0.02, **options) as (arena, path):
        admin, scheduler = arena.user, arena.part("scheduler")
        bots, games = admin.get(path)["bots"], 0
        began, until = sum(scheduler.cpu_times()[:2]), time.monotonic() + 30
        while time.monotonic() < until:
            time.sleep(0.2)
            if (tournament := admin.get(path))["ended_at"]:
                games, path = games + tournament["progress"]["games_done"], admin.create(bots, **options)
        games += admin.get(path)["progress"]["games_done"]
        return (sum(scheduler.cpu_times()[:2]) - began) / (games / 2)


def scheduling():
    few, many = _scheduler_seconds(13), _scheduler_seconds(128)
    said = f"{many * 1000:.2f} ms", f"{few * 1000:.2f} ms, 13 entrants"
    return [row("Scheduler CPU for a match, 128 entrants", *said, many / few, at_most=2)]


PARTS = {
    "idle": idle,
    "30": whole,
    "64": lambda: steady(64, 0.1, 0.9, 600),
    "128": lambda: steady(128, 0.2, 0.85, 700),
    "distant": distant,
    "scheduling": scheduling,
}


def measure(*parts):
    for part in parts or PARTS:
        yield from PARTS[part]()
