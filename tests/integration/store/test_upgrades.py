"""An upgrade gives the same data however it is interrupted, repeated or raced."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from redis.exceptions import ConnectionError

from farkle_arena.store.bots.faults import Faults
from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Database
from farkle_arena.store.core.redis_errors import WrongFormat
from farkle_arena.store.core.upgrades import FORMAT_VERSION
from tests.support.kept import KEPT, load


def fill(redis):
    """Two arenas' data in one, so that several bots have faults to move."""
    redis.flushall()
    for name in ("redis-1.json", "killed-1.json"):
        load(KEPT / name, redis)


def contents(redis):
    readers = {
        b"string": redis.get,
        b"hash": redis.hgetall,
        b"set": redis.smembers,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
    }
    return {key.decode(): readers[redis.type(key)](key) for key in redis.scan_iter()}


class Meddled(Database):
    """Calls `meddle` before its commit of this number."""

    def __init__(self, url, number, meddle):
        super().__init__(url)
        self.meddled, self._numbers, self._number, self._meddle = False, count(), number, meddle

    def commit(self, guards, commands):
        if next(self._numbers) == self._number:
            self.meddled = True
            self._meddle()
        super().commit(guards, commands)


@pytest.fixture
def upgraded(redis_server):
    """What an undisturbed upgrade leaves. Redis itself has the old data."""
    fill(redis_server.client)
    Database(redis_server.url).check_format()
    after = contents(redis_server.client)
    fill(redis_server.client)
    return after


COMMITS = pytest.mark.parametrize("number", range(11))


def test_an_upgrade_changes_only_what_it_must(redis_server, upgraded):
    before = contents(redis_server.client)
    changed = {key for key in before | upgraded if before.get(key) != upgraded.get(key)}
    lists = {}
    for waiting, _ in before[keys.SCHEDULED]:
        for bot in json.loads(before[keys.TournamentKeys(waiting.decode()).head][b"record"])["entrants"]:
            lists.setdefault(keys.bot_tournaments(bot["id"]), set()).add(waiting)
    owners = [owner.decode() for owner in before[keys.OWNERS]] + ["admin"]
    changed -= {
        index(owner) for owner in owners for index in (keys.owner_bots, keys.owner_tournaments)
    } - set(before)
    for owner in owners:  # Each gains a count of their storage, and keeps the other counts.
        assert before.get(keys.owner(owner), {}).items() <= upgraded.get(keys.owner(owner), {}).items()
        changed -= {keys.owner(owner), keys.owner_storage(owner)}
    assert {key for key in changed if ":fault" not in key} == {keys.FORMAT, "farkle:pools", *lists}
    for key, entered in lists.items():
        assert dict(upgraded[key]).keys() == {*entered, *dict(before.get(key, []))}
    assert upgraded[keys.FORMAT] == b"%d" % FORMAT_VERSION
    old = [fault for key in before if key.endswith(":faults") for fault in before[key]]
    new = [fault for key in upgraded if ":faults:" in key for fault, _ in upgraded[key]]
    assert sorted(new) == sorted(old)


def test_the_tests_below_reach_every_commit(redis_server, upgraded):
    database = Meddled(redis_server.url, len(COMMITS.args[1]), lambda: None)
    database.check_format()
    assert not database.meddled


@COMMITS
def test_an_upgrade_that_is_cut_off_is_finished_by_the_next_start(redis_server, upgraded, number):
    def cut_off():
        raise ConnectionError

    with pytest.raises(ConnectionError):
        Meddled(redis_server.url, number, cut_off).check_format()
    assert redis_server.client.get(keys.FORMAT) in (b"1", b"2")
    Database(redis_server.url).check_format()
    assert contents(redis_server.client) == upgraded


@COMMITS
def test_a_process_that_is_overtaken_undoes_nothing_that_came_after(redis_server, upgraded, number):
    redis, after = redis_server.client, {}

    def overtake():
        Database(redis_server.url).check_format()
        redis.unlink(*redis.keys("farkle:bot:*:fault*"))
        redis.set(keys.FORMAT, FORMAT_VERSION + 1)
        after.update(contents(redis))

    with pytest.raises(WrongFormat):
        Meddled(redis_server.url, number, overtake).check_format()
    assert contents(redis) == after


def test_several_may_upgrade_at_once(redis_server, upgraded):
    with ThreadPoolExecutor(8) as parts:
        list(parts.map(Database.check_format, [Database(redis_server.url) for _ in range(8)]))
    assert contents(redis_server.client) == upgraded


def test_a_full_redis_is_upgraded_so_that_room_can_be_made(own_redis, upgraded):
    fill(own_redis.client)
    own_redis.client.config_set("maxmemory", 1)
    Database(own_redis.url).check_format()
    assert contents(own_redis.client) == upgraded


def test_faults_keep_their_order_where_their_times_disagree_with_it(redis_server):
    redis = redis_server.client
    fill(redis)
    key = redis.keys("farkle:bot:*:faults")[0]
    fault = json.loads(redis.lindex(key, 0))
    redis.delete(key)
    for game, at in enumerate((5.0, 7.0, 7.0, 1.0)):
        redis.rpush(
            key, json.dumps(fault | {"game": game, "at": at, "tournament_id": f"tournament_{game % 2}"})
        )
    database = Database(redis_server.url)
    database.check_format()
    assert [fault.game for fault in Faults(database).latest(key.decode().split(":")[2])] == [0, 1, 2, 3]
