"""A Redis that is full, and one that would lose data if it were."""

import re
from concurrent.futures import ThreadPoolExecutor

import click
import pytest

from farkle_cli.arena.storage import look_at_redis, require_redis, wait_for_redis
from tests.support.arena import Arena
from tests.support.ladders import Course, Entrant
from tests.support.waiting import wait_for

TWO = ["cautious", "bold"]


@pytest.fixture
def fill(redis_server):
    """Makes the shared Redis full until the test ends."""
    yield lambda: redis_server.client.config_set("maxmemory", 1)
    redis_server.client.config_set("maxmemory", 0)


def test_every_route_that_reads_works(arena, new_bot, fill):
    mine = Entrant(arena, new_bot(), "mine")
    owner, course = mine.owner, Course(arena, mine.owner, roster=["Ann"])
    owner.ok("PUT", f"{course.path}/entries/mine", {"entry_code": course.roster[0]["code"]})
    finished = owner.create(["mine", "bold"], games_per_match=2)
    arena.finish()
    paths = [finished, owner.create(["mine", *TWO]), owner.create(["mine"], entry="open")]
    values = {
        "bot_id": mine.id,
        "match_id": owner.get(f"{finished}/matches")["items"][0]["id"],
        "number": "0",
        "ladder_id": course.id,
        "short_id": paths[2].rpartition("_")[2],
    }
    reads = set()
    for path in paths:
        values["tournament_id"] = path.rpartition("/")[2]
        for rule in arena.app.url_map.iter_rules():
            if "GET" in rule.methods and rule.arguments <= values.keys():
                read = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: values[found[1]], rule.rule)
                reads.add(f"{read}?bot=mine" if read.endswith(("/leaks", "/mistakes")) else read)

    fill()
    client, token = arena.app.test_client(), {"Authorization": f"Bearer {owner.token}"}
    statuses = {read: client.get(read, headers=token).status_code for read in reads}
    assert len(statuses) > 50
    assert {read for read, status in statuses.items() if status >= 500} == {"/readyz"}


def test_every_way_to_remove_something_works(arena, new_bot, fill):
    owner, url = arena.user.new_owner(), new_bot().url
    owner.register("mine", url)
    leaving, deleted = (Entrant(arena, new_bot(), name) for name in ("leaving", "deleted"))
    finished = owner.create(TWO, games_per_match=2)
    arena.finish()
    waiting = owner.create(["mine"], entry="open")
    running = owner.create([*TWO, "mine"], format="knockout")  # The first seed has a bye, so no match.

    fill()
    owner.ok("DELETE", f"{waiting}/entries/mine")
    owner.ok("DELETE", f"{running}/entries/cautious")
    owner.ok("DELETE", f"{running}/entries/mine")
    owner.ok("POST", f"{running}/cancel")
    for path in (finished, waiting, running, "/v1/bots/mine"):
        owner.ok("DELETE", path)
    leaving.owner.ok("DELETE", leaving.path)
    deleted.owner.ok("DELETE", f"/v1/bots/{deleted.id}")
    assert owner.get("/v1/tournaments")["items"] == []
    assert [owner.call("GET", entrant.path).status for entrant in (leaving, deleted)] == [404, 404]


def test_a_scheduled_tournament_that_is_refused_a_change_stays_as_it_was(arena, new_bot, fill):
    owner = arena.user.new_owner()
    owner.register("mine", new_bot().url)
    path = owner.create(TWO, entry="open")
    fill()
    assert owner.call("POST", f"{path}/entries", {"bot": "mine"}).refusal == (503, "storage_full")
    assert owner.call("PATCH", path, {"bots": ["mine"]}).refusal == (503, "storage_full")
    assert owner.get(path)["bots"] == TWO


def test_readyz_and_a_running_tournament_say_why_play_has_stopped(arena, redis_server, fill):
    user, path = arena.user, arena.user.admin.create(TWO)
    fill()
    assert user.call("GET", "/readyz").refusal == (503, "storage_full")
    reason = user.get(path)["reason"]
    assert re.match("Play has stopped.* out of memory.* Delete a tournament", reason)
    assert "Play has stopped" in arena.app.test_client().get(path.removeprefix("/v1")).text
    redis_server.client.config_set("maxmemory", 0)
    arena.schedule()
    assert (user.call("GET", "/readyz").status, user.get(path)["reason"]) == (200, None)


def test_a_redis_with_too_little_room_for_a_save_is_not_ready(arena, redis_server, fill):
    redis = redis_server.client
    redis.setrange("filler", 20_000_000, "x")
    for room, status in ((200_000, 503), (5_000_000, 200)):
        redis.config_set("maxmemory", redis.info()["used_memory"] + room)
        assert arena.user.call("GET", "/readyz").status == status


def configure(server, **settings):
    """CONFIG is then disabled, as many hosts have it."""
    for name, value in settings.items():
        server.client.config_set(name.replace("_", "-"), value)
    server.client.execute_command("ACL", "SETUSER", "default", "-config")


@pytest.mark.parametrize("policy", ["allkeys-lru", "allkeys-random"])
def test_a_redis_that_evicts_any_key_is_refused_with_the_mend(own_redis, capsys, policy):
    configure(own_redis, maxmemory_policy=policy)
    mend = "Set `maxmemory-policy noeviction`"
    with pytest.raises(click.ClickException, match=mend):
        require_redis(own_redis.url)
    with pytest.raises(click.ClickException, match=mend):
        wait_for_redis(own_redis.url, lambda: False)
    look_at_redis(own_redis.url)
    assert mend in capsys.readouterr().err
    assert Arena(own_redis.url).user.call("POST", "/v1/owners").refusal == (503, "storage_evicts")
    assert own_redis.client.keys() == []


@pytest.mark.parametrize(
    ("settings", "mends"),
    [
        ({}, []),
        ({"appendonly": "no"}, ["appendonly yes"]),
        ({"maxmemory_policy": "volatile-lru"}, ["maxmemory-policy noeviction"]),
    ],
)
def test_a_lesser_risk_gets_a_warning_from_each_command(own_redis, capsys, settings, mends):
    configure(own_redis, **settings)
    require_redis(own_redis.url)
    look_at_redis(own_redis.url)
    wait_for_redis(own_redis.url, lambda: False)
    assert re.findall("Set `(.*?)`", capsys.readouterr().err) == mends * 3


def test_a_ping_says_that_redis_is_full_whether_it_filled_before_or_during_it(
    arena, new_bot, fill, redis_server
):
    owner = arena.user.new_owner()
    owner.register("mine", new_bot().url)
    with ThreadPoolExecutor(1) as other:
        under_way = other.submit(owner.call, "POST", "/v1/bots/mine/ping")
        wait_for(lambda: redis_server.client.exists("farkle:pings"), "the ping")
        fill()
        assert under_way.result().refusal == (503, "storage_full")
    assert owner.call("POST", "/v1/bots/mine/ping").refusal == (503, "storage_full")
