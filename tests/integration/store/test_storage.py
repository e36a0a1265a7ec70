"""Jobs that run twice, late or badly, a full Redis, and the stored format's version."""

import errno
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvloop

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Stale
from farkle_arena.store.work.leased_task import LeasedTask
from farkle_arena.store.work.leases import JOB, Grant
from farkle_arena.store.work.tasks import Task
from farkle_workers.runner.tasks import MAX_ATTEMPTS
from tests.support.arena import Arena
from tests.support.processes import run_farkle

TWO = ["cautious", "bold"]


def test_a_job_that_is_queued_twice_plays_once(arena):
    path = arena.user.admin.create(TWO)
    arena.schedule()
    (lease,) = arena.store.leases.all()[1]
    arena.store.workers.queue(lease.worker_id).enqueue(JOB, *lease.task, lease.token)
    arena.work()
    assert len(arena.user.games(path)) == arena.user.get(path)["progress"]["games_done"] == 4


def test_a_holder_whose_lease_ran_out_can_write_nothing(arena):
    path, leases = arena.user.admin.create(TWO), arena.store.leases
    arena.schedule()
    (granted,) = leases.all()[1]
    stalled = LeasedTask(arena.store.database, leases, leases.claim(granted.task, granted.token, "stalled"))
    leases.release(*leases.all()[1])  # As the scheduler does with a lease that has run out.
    arena.schedule()
    with pytest.raises(Stale):
        stalled.commit()
    arena.finish()
    assert len(arena.user.games(path)) == 4


def test_of_two_schedulers_with_the_same_view_only_one_grants(arena):
    leases = arena.store.leases
    count, _ = leases.all()
    leases.grant(count, [Grant(Task("tournament_a", 0), "one", {"bot": 4})], 0)
    with pytest.raises(Stale):
        leases.grant(count, [Grant(Task("tournament_b", 0), "one", {"bot": 4})], 0)
    assert len(leases.all()[1]) == arena.store.workers.queue("one").count == 1


def test_writers_who_race_lose_no_entry_and_share_no_name(arena, new_bot):
    path, url = arena.user.admin.create([], entry="open"), new_bot().url

    def join(seat):
        student = arena.user.with_token(arena.user.register(f"bot {seat}", url)["token"])
        student.ok("POST", f"{path}/entries", {"bot": f"bot {seat}"})
        return student.call("POST", "/v1/bots", {"name": "wanted", "url": url}).status

    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(join, range(24))) == [201] + [409] * 23
    assert len(arena.user.get(path)["bots"]) == 24


def test_a_job_that_keeps_failing_fails_its_tournament_alone_with_the_reason(arena, redis_server):
    broken, sound = arena.user.admin.create(TWO), arena.user.admin.create(TWO)
    redis_server.client.hset(keys.TournamentKeys(broken.rpartition("/")[2]).checkpoints, "0", "damaged")
    arena.finish()
    assert [arena.user.get(path)["status"] for path in (broken, sound)] == ["failed", "finished"]
    assert f"Match 0 failed {MAX_ATTEMPTS} times in a row: DecodeError" in arena.user.get(broken)["reason"]


def test_a_tournament_that_cannot_be_paired_stops_no_other(arena, redis_server):
    broken = arena.user.admin.create([*TWO, "random"], format="swiss")
    arena.schedule()
    arena.work()
    redis_server.client.hset(keys.TournamentKeys(broken.rpartition("/")[2]).matches, "0", "damaged")
    sound = arena.play(TWO)
    assert [arena.user.get(path)["status"] for path in (broken, sound)] == ["failed", "finished"]


def test_running_out_of_sockets_is_no_bots_fault(arena, new_bot, monkeypatch):
    async def no_sockets(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    arena.user.admin.register("mine", new_bot().url)
    path = arena.user.admin.create(["mine", "bold"])
    monkeypatch.setattr(uvloop.Loop, "create_connection", no_sockets)
    arena.schedule()
    arena.work()
    assert arena.user.get(path)["progress"]["games_done"] == 0
    monkeypatch.undo()
    arena.finish()
    assert [(row["games"], row["faults"]) for row in arena.user.results(path)] == [(4, 0)] * 2


def test_a_full_redis_refuses_writes_clearly_and_damages_nothing(own_redis, new_bot):
    arena = Arena(own_redis.url)
    owner, redis = arena.user.new_owner(), own_redis.client
    done, spare = (owner.create(TWO, seed="full") for _ in range(2))
    arena.finish()
    waiting = owner.create(TWO, seed="full")
    stored = {key: redis.dump(key) for key in redis.keys("farkle:*")}
    redis.config_set("maxmemory", 1)
    for path, body in (
        ("/v1/owners", None),
        ("/v1/bots", {"name": "mine", "url": new_bot().url}),
        ("/v1/tournaments", {"name": "More", "bots": TWO}),
    ):
        assert owner.call("POST", path, body).refusal == (503, "storage_full")
    assert {key: redis.dump(key) for key in redis.keys("farkle:*")} == stored
    assert len(owner.games(done)) == 4
    owner.ok("DELETE", spare)
    redis.config_set("maxmemory", 0)
    arena.finish()
    assert owner.results(waiting) == owner.results(done)


@pytest.mark.parametrize("part", ["scheduler", "worker"])
def test_data_of_another_format_is_refused_at_start_and_left_alone(redis_server, part):
    redis_server.client.set(keys.FORMAT, 99)
    refused = run_farkle(part, FARKLE_REDIS_URL=redis_server.url)
    assert (refused.returncode, len(refused.stderr.splitlines()), "format 99" in refused.stderr) == (
        1,
        1,
        True,
    )
    assert Arena(redis_server.url).user.call("POST", "/v1/owners").refusal == (503, "wrong_storage_format")
    assert redis_server.client.keys() == [keys.FORMAT.encode()]
