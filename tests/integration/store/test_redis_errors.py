"""Each thing that can be wrong with Redis is refused under its own name."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from redis.exceptions import RedisError

from farkle_arena.store.core import database
from farkle_arena.store.core.database import Database
from farkle_arena.store.core.errors import Unavailable
from tests.support.arena import Arena
from tests.support.distant_redis import DistantRedis
from tests.support.waiting import free_port, wait_for


def refusal_of(url, use=Database.check_writable):
    opened = Database(url)
    try:
        use(opened)
    except RedisError as error:
        return opened.explain(error)
    except Unavailable as refusal:
        return refusal
    return None


def write(opened):
    opened.commit([], [("SET", "farkle:test", 1)])


def become_a_replica(server):
    server.client.replicaof("127.0.0.1", free_port())


def lose_the_disk(server):
    (server.folder / "dump.rdb").mkdir()  # So that no snapshot can take its name.
    server.client.config_set("save", "3600 1")
    server.client.bgsave()
    wait_for(lambda: server.client.info("persistence")["rdb_last_bgsave_status"] == "err", "a failed save")


@pytest.mark.parametrize(
    ("spoil", "code"), [(become_a_replica, "storage_read_only"), (lose_the_disk, "storage_disk_full")]
)
def test_a_redis_that_takes_no_writes_says_why_and_is_not_ready(own_redis, spoil, code):
    assert refusal_of(own_redis.url) is None
    spoil(own_redis)
    assert refusal_of(own_redis.url).code == code
    assert refusal_of(own_redis.url, write).code == code
    assert refusal_of(own_redis.url, Database.ready) is None  # It can still be read.


def test_a_redis_out_of_memory_stays_ready_so_that_room_can_be_made(own_redis):
    Database(own_redis.url).ready()
    own_redis.client.config_set("maxmemory", 1)
    assert refusal_of(own_redis.url, write).code == "storage_full"
    assert refusal_of(own_redis.url) is None


def test_a_password_that_is_wrong_missing_or_unwanted_is_named_and_never_quoted(own_redis):
    assert refusal_of(f"{own_redis.url}?password=unwanted").code == "storage_password"
    own_redis.client.config_set("requirepass", "right")
    assert refusal_of(own_redis.url).code == "storage_password"
    refusal = refusal_of(f"{own_redis.url}?password=mistyped")
    assert refusal.code == "storage_password"
    assert "mistyped" not in refusal.detail
    assert refusal_of(f"{own_redis.url}?password=right") is None


def test_a_redis_that_is_too_old_is_named_and_left_empty(redis_server, monkeypatch):
    monkeypatch.setattr(database, "OLDEST_REDIS", (99, 2))
    assert "the arena needs 99.2 or later" in refusal_of(redis_server.url).detail
    assert redis_server.client.keys() == []


def test_more_callers_than_connections_wait_their_turn(redis_server, monkeypatch):
    monkeypatch.setattr(database, "MOST_CONNECTIONS", 2)
    redis = Database(redis_server.url).redis
    with ThreadPoolExecutor(20) as callers:
        assert len(set(callers.map(lambda _: redis.client_id(), range(200)))) <= 2


def test_a_caller_who_waits_too_long_for_a_connection_is_told_busy(redis_server, monkeypatch):
    monkeypatch.setattr(database, "MOST_CONNECTIONS", 1)
    monkeypatch.setattr(database, "TIMEOUT_SECONDS", 0.2)

    def write_beside_a_holder(opened):
        opened.redis.connection_pool.get_connection()
        write(opened)

    assert refusal_of(redis_server.url, write_beside_a_holder).code == "busy"


def test_requests_that_come_while_a_distant_redis_is_first_checked_wait_for_the_check(redis_server):
    with closing(DistantRedis(redis_server, round_trip=0.05)) as link, ThreadPoolExecutor(8) as threads:
        user = Arena(link.url).user
        assert set(threads.map(lambda _: user.call("GET", "/v1/bots").status, range(8))) == {200}
