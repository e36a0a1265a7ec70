"""The cap on the Redis that `farkle up` runs."""

from farkle_arena.store.core.database import connect
from farkle_arena.system.machine import memory


def own_redis_of(running):
    return connect(f"unix://{running.data}/redis.sock")


def test_an_arena_that_is_full_starts_and_plays_once_room_is_made(up, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a")
    first = up(folder=folder, processes=1)
    redis = own_redis_of(first)
    assert redis.info()["maxmemory"] == memory() // 2
    path = first.user.create(["cautious", "bold"], entry="open")
    redis.setrange("filler", 30_000_000, "x")
    first.stop()

    second = up(folder=folder, processes=1, FARKLE_MAX_MEMORY="20MB")
    second.wait_for_output("no game can be played. Redis is out of memory")
    second.user.ok("POST", f"{path}/start")
    assert second.user.get(path)["progress"]["games_done"] == 0
    own_redis_of(second).delete("filler")
    assert second.user.wait_for_end(path)["status"] == "finished"
