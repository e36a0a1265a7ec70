"""What a tournament costs in Redis, each owner's quota, and the sizes that settings take."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from farkle_arena.actions import running
from farkle_arena.settings import BadSetting, Settings
from farkle_arena.store.core import keys
from farkle_arena.system import machine
from farkle_cli.arena.own_redis import default_cap
from tests.support.arena import Arena
from tests.support.kept import load, samples

TWO = ["cautious", "bold"]
LARGE = {"name": "Large", "bots": TWO, "games_per_match": 4000}  # Two fit in the quota, and three do not.


@pytest.fixture(scope="module")
def _small_arena(_shared_redis):
    return Arena(_shared_redis.url, max_storage_per_owner="1MB")


@pytest.fixture
def small(redis_server, _small_arena):
    return _small_arena


def bytes_of(redis, path):
    return sum(redis.memory_usage(key, samples=0) for key in redis.keys(f"*{path.rpartition('/')[2]}*"))


def storage_of(redis, owner):
    return int(redis.hget(keys.owner(owner.get("/v1/owners/me")["id"]), "storage"))


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
def test_unplayed_matches_cost_next_to_nothing_and_are_still_listed(arena, redis_server, ending):
    bots = [arena.store.bots.register("admin", name=f"b{n}", connected=True)[0].id for n in range(128)]
    path = arena.user.admin.create(bots, games_per_match=2)
    before = arena.user.get(f"{path}/matches?limit=100")["items"]
    running.stop(arena.store, path.rpartition("/")[2], ending)
    assert bytes_of(redis_server.client, path) < 150_000
    assert arena.user.get(f"{path}/matches?limit=100")["items"] == [
        match | {"status": "cancelled"} for match in before
    ]
    match = "/v1/matches/" + before[0]["id"].removesuffix("0")
    last = arena.user.get(f"{match}8127")
    assert (last["round"], last["games_total"], arena.user.call("GET", f"{match}8128").status) == (
        127,
        2,
        404,
    )


def test_the_quota_names_what_to_delete_and_deleting_makes_room(small, redis_server):
    owner = small.user.new_owner()
    paths = [owner.create(**LARGE | {"name": "First"}), owner.create(**LARGE)]
    refused = owner.call("POST", "/v1/tournaments", LARGE)
    assert refused.refusal == (409, "storage_quota")
    assert f"'First' ({paths[0].rpartition('/')[2]}, " in refused.json["detail"]
    small.user.new_owner().create(**LARGE)
    small.user.admin.create(TWO, games_per_match=100_000)
    owner.ok("DELETE", paths.pop())
    paths.append(owner.create(**LARGE))
    owner.ok("POST", f"{paths[0]}/cancel")  # Its unplayed games no longer count.
    for path in [*paths, owner.create(**LARGE)]:
        owner.ok("DELETE", path)
    assert storage_of(redis_server.client, owner) == 0
    too_large = owner.call("POST", "/v1/tournaments", LARGE | {"games_per_match": 100_000})
    assert "fewer games a match" in too_large.json["detail"]


def test_creating_many_at_once_gets_nobody_past_the_quota(small):
    owner = small.user.new_owner()
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(lambda _: owner.call("POST", "/v1/tournaments", LARGE).status, range(8))
    assert sorted(statuses) == [201] * 2 + [409] * 6


def test_a_scheduled_tournament_cannot_grow_past_the_quota(small):
    owner = small.user.new_owner()
    path = owner.create(**LARGE, entry="open")
    assert owner.call("PATCH", path, {"games_per_match": 40_000}).refusal == (409, "storage_quota")
    assert owner.call("POST", f"{path}/entries", {"bot": "random"}).refusal == (409, "storage_quota")
    owner.ok("PATCH", path, {"games_per_match": 100})
    owner.ok("POST", f"{path}/entries", {"bot": "random"})


def test_the_estimate_is_near_what_redis_holds(arena, redis_server):
    owner = arena.user.new_owner()
    path = owner.create([*TWO, "random"], games_per_match=20)
    arena.finish()
    assert 0.8 < storage_of(redis_server.client, owner) / bytes_of(redis_server.client, path) < 1.5


@samples("redis-*.json")
def test_what_an_earlier_release_stored_counts(redis_server, sample):
    token = load(sample, redis_server.client)["token"]
    tight = Arena(redis_server.url, max_storage_per_owner="20KB").user
    owner, wanted = tight.with_token(token), {"name": "Small", "bots": TWO, "games_per_match": 2}
    assert owner.call("POST", "/v1/tournaments", wanted).refusal == (409, "storage_quota")
    for tournament in owner.get(f"/v1/tournaments?owner={token.partition('.')[0]}")["items"]:
        owner.ok("DELETE", f"/v1/tournaments/{tournament['id']}")
    assert storage_of(redis_server.client, owner) == 0
    owner.ok("POST", "/v1/tournaments", wanted)


@pytest.mark.parametrize(
    ("typed", "size"),
    [("2GB", 2**31), ("1.5 gb", 3 * 2**29), ("512MiB", 2**29), ("64k", 2**16), ("900", 900)],
)
def test_a_size_is_read_as_people_type_it(typed, size):
    assert Settings.from_environment({"FARKLE_MAX_MEMORY": typed}).max_memory == size


@pytest.mark.parametrize("typed", ["0", "lots", "-1GB", "2PB", "1,5GB", "999999999TB"])
def test_a_bad_size_names_its_setting(typed):
    with pytest.raises(BadSetting, match="FARKLE_MAX_STORAGE_PER_OWNER is a size"):
        Settings.from_environment({"FARKLE_MAX_STORAGE_PER_OWNER": typed})


def test_the_default_cap_is_half_of_the_memory_or_above_what_is_stored():
    """test_machine.py shows that a container's limit counts as the memory."""
    half = machine.memory() // 2
    assert (default_cap(), default_cap(stored=half // 2)) == (half, half)
    assert default_cap(stored=3 * half) == pytest.approx(3.3 * half)
