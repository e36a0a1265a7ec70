"""Pools on other hosts, each of which reaches Redis through a proxy."""

from contextlib import ExitStack, closing

import pytest

from tests.support.distant_redis import DistantRedis
from tests.support.processes import Deployment
from tests.support.waiting import wait_for

OPTIONS = {"rules": "greed", "seed": "distant", "timeout_ms": 10_000}


@pytest.fixture
def host(redis_server, tmp_path_factory):
    """Makes a host on which parts can be started. Its `redis` is its own link to Redis."""
    with ExitStack() as stack:

        def make(round_trip=0.0):
            link = stack.enter_context(closing(DistantRedis(redis_server, round_trip)))
            deployment = stack.enter_context(closing(Deployment(link.url, tmp_path_factory.mktemp("host"))))
            deployment.redis = link
            return deployment

        yield make


def registered(arena, server, count):
    return [arena.user.admin.register(f"bot {number}", server.url)["id"] for number in range(count)]


def test_no_lease_expires_at_a_round_trip_of_50_ms(arena, host, new_bot):
    bots, far = registered(arena, new_bot(), 12), host(round_trip=0.05)
    far.start("scheduler")
    far.start("worker", "--processes", 1).wait_for_output("pool_started")

    rows = arena.user.results(arena.user.admin.create(bots, games_per_match=2, **OPTIONS))

    assert [(row["games"], row["faults"]) for row in rows] == [(22, 0)] * 12
    assert "lease_expired" not in far.logs()


def test_two_pools_share_a_tournament_and_one_goes_silent_in_mid_match(arena, host, new_bot):
    server = new_bot()
    bots, admin = registered(arena, server, 4), arena.user.admin
    terms = OPTIONS | {"format": "swiss", "games_per_match": 6}  # A round's two matches share no bot.
    undisturbed = admin.results(arena.play(bots, **terms))
    hosts = [host(), host()]
    pools = [one.start("worker", "--processes", 1) for one in hosts]
    wait_for(lambda: b"farkle_workers 2.0" in admin.call("GET", "/metrics").body, "both pools")
    hosts[0].start("scheduler")
    server.delay, server.count = 0.3, 0

    path = admin.create(bots, **terms)
    wait_for(
        lambda: all("match_started" in pool.output for pool in pools) and server.count > 20,
        "both to play",
    )
    hosts[1].redis.silent = True
    server.delay = 0

    assert admin.results(path) == undisturbed
    assert "lease_expired" in hosts[0].logs()
