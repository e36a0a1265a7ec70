"""What a tournament of 200 games keeps in Redis, and how large its export is with and without gzip."""

import gzip
from contextlib import closing

from tests.benchmarks.measuring import row
from tests.support.arena import Arena
from tests.support.redis_server import RedisServer

GAMES = 200


def measure():
    with closing(RedisServer()) as server:
        arena, redis = Arena(server.url), server.client
        path = arena.play(["cautious", "bold"], rules="farkle", games_per_match=GAMES, seed="storage")
        tournament_id = path.rpartition("/")[2]
        kept = sum(redis.memory_usage(key, samples=0) for key in redis.keys(f"*{tournament_id}*"))
        counted = arena.user.admin.get("/v1/owners")["items"][0]["storage"]
        sent = arena.app.test_client().get(f"{path}/games", headers={"Accept-Encoding": "gzip"}).data
    plain = len(gzip.decompress(sent))
    return [
        row(
            f"Redis memory of a tournament of {GAMES} games between `cautious` and `bold`",
            f"{kept / 1000:.0f} kB",
            f"{counted / 1000:.0f} kB, as its owner's quota counts it",
            kept / counted,
            at_most=1.25,
        ),
        row(
            "A game of its export, with gzip",
            f"{len(sent) / GAMES / 1000:.1f} kB",
            f"{plain / GAMES / 1000:.1f} kB, without",
            len(sent) / plain,
            at_most=0.2,
        ),
    ]
