"""More workers, and more games."""

import time

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.tournament.standings import standings
from tests.benchmarks.measuring import alternating, deployed, played, row

BOTS = ["cautious", "bold", "max-score", "solver", "random"]
MATCHES = 10


def _workers():
    with deployed(workers=1) as one, deployed(workers=2) as two:
        runs = {
            name: lambda arena=arena: played(arena.user.admin, BOTS, games_per_match=100, seed="s")[1]
            for name, arena in (("one", one), ("two", two))
        }
        rate = {name: 100 * MATCHES / seconds for name, seconds in alternating(3, **runs).items()}
    said = (f"{rate['two']:.0f} games/s", f"{rate['one']:.0f} games/s, one")
    return [row("Two worker processes, house bots", *said, rate["two"] / rate["one"], at_least=1.7)]


def _time_to_read(store, path):
    """Straight from Redis, past the cache that the API keeps."""
    began = time.perf_counter()
    tournament = store.results.tournament(path.rpartition("/")[2])
    standings(tournament.lineup, store.results.matches(tournament))
    return time.perf_counter() - began


def _size():
    with deployed(workers=2) as arena:
        admin, redis, runs = arena.user.admin, arena.redis.client, []
        for games in (100, 100, 1000):  # The first fills the workers' caches.
            path, seconds = played(admin, BOTS, games_per_match=games)
            memory = max(worker.memory_info().rss for worker in arena.pool.descendants()) / 2**20
            runs.append((path, seconds, memory))
        (small, small_seconds, small_memory), (large, seconds, memory) = runs[1:]
        store = Store(Settings(redis_url=arena.redis.url))
        read = alternating(
            201, small=lambda: _time_to_read(store, small), large=lambda: _time_to_read(store, large)
        )
        keys = redis.keys(f"farkle:tournament:{large.rpartition('/')[2]}*")
        stored = sum(redis.memory_usage(key, samples=0) for key in keys) / (1000 * MATCHES)
    return [
        row(
            "10,000 games: time",
            f"{seconds:.1f} s",
            f"{small_seconds:.1f} s, 1,000 games",
            seconds / small_seconds,
            at_most=11,
        ),
        row(
            "10,000 games: a worker's memory",
            f"{memory:.0f} MB",
            f"{small_memory:.0f} MB",
            memory / small_memory,
            at_most=1.05,
        ),
        row(
            "10,000 games: reading the standings",
            f"{read['large'] * 1000:.2f} ms",
            f"{read['small'] * 1000:.2f} ms",
            read["large"] / read["small"],
            at_most=1.1,
        ),
        row("Redis memory for a stored game", f"{stored:.0f} bytes", "1 KB", stored / 1000, at_most=1),
    ]


def measure():
    return _workers() + _size()
