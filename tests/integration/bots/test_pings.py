"""Knowing before the start: pings, and each bot's status."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from farkle_arena.actions import pings
from tests.support.misbehaviour import hangs, says
from tests.support.polling import Poller, register_connected
from tests.support.waiting import free_port


def ping(arena, user, name="mine"):
    with ThreadPoolExecutor(1) as threads:
        arena.schedule()
        reply = threads.submit(user.call, "POST", f"/v1/bots/{name}/ping")
        arena.run_until(reply.done)
    return reply.result()


def status(arena, name="mine"):
    bot = arena.user.get(f"/v1/bots/{name}")
    return bot["status"], bot["seen_at"] is not None


@pytest.fixture
def owner(arena):
    return arena.user.new_owner()


def test_a_ping_shows_a_bot_up_and_a_new_url_is_unknown_again(arena, owner, new_bot):
    owner.register("mine", new_bot().url)
    assert status(arena) == ("unknown", False)
    answer = ping(arena, owner).json
    assert (answer["ok"], answer["latency_ms"] > 0, answer["fault"]) == (True, True, None)
    assert status(arena) == ("up", True)
    owner.ok("PATCH", "/v1/bots/mine", {"url": f"http://127.0.0.1:{free_port()}/"})
    assert status(arena) == ("unknown", False)
    answer = ping(arena, owner).json
    assert (answer["ok"], answer["latency_ms"], answer["fault"]["kind"]) == (False, None, "unreachable")
    assert status(arena) == ("away", False)


def test_a_reply_is_shown_only_from_a_proven_url_and_never_to_a_creator(arena, owner, new_bot):
    server, creator = new_bot(misbehave=says(b"private", 200)), arena.user.new_owner()
    owner.register("mine", server.url)
    assert b"private" not in ping(arena, owner).body
    server.misbehave = None
    ping(arena, owner)
    server.misbehave = says(b'{"type": "private"}', 200)
    assert ping(arena, owner).json["fault"]["reply"] == '{"type": "private"}'
    assert status(arena) == ("failing", True)
    path = creator.create([], entry="open")
    assert ping(arena, creator).refusal == (403, "forbidden")
    owner.ok("POST", f"{path}/entries", {"bot": "mine"})
    seen = ping(arena, creator)
    assert (seen.json["fault"]["kind"], b"private" in seen.body) == ("bad_reply", False)


def test_a_connected_bot_is_pinged_through_its_polls(arena):
    owner, path = register_connected(arena.user)
    assert "polling" in ping(arena, owner, "nat").json["fault"]["detail"]
    with Poller(owner, path):
        assert ping(arena, owner, "nat").json["ok"]


def test_a_relay_whose_bot_is_not_running_is_away_until_it_answers(arena):
    owner, path = register_connected(arena.user)
    with ThreadPoolExecutor(1) as threads:
        pinged = threads.submit(ping, arena, owner, "nat")
        (call,) = owner.ok("POST", path, {"wait_ms": 10_000})["calls"]
        owner.ok("POST", path, {"answers": [{"call_id": call["call_id"], "away": True}], "wait_ms": 0})
        pinged.result()
    with Poller(owner, path):
        assert status(arena, "nat") == ("away", True)
        ping(arena, owner, "nat")
        assert status(arena, "nat") == ("up", True)


def test_a_ping_that_finds_the_bot_busy_waking_says_so(arena, owner, new_bot, monkeypatch):
    monkeypatch.setattr("farkle_workers.runner.practice_jobs.PING_SECONDS", -0.5)
    owner.register("mine", new_bot(misbehave=hangs).url, max_concurrency=1)
    owner.create(["mine", "bold"])
    with ThreadPoolExecutor(1) as threads:
        arena.schedule()
        reply = threads.submit(lambda: time.sleep(0.3) or owner.call("POST", "/v1/bots/mine/ping"))
        arena.run_until(reply.done)
    assert "still busy with as many earlier calls" in reply.result().json["fault"]["detail"]


def test_entering_pings_and_the_entrants_show_it(arena, owner, new_bot):
    owner.register("listed", new_bot().url)
    path, guest = owner.create(["listed", "bold"], entry="open"), arena.user.new_owner()
    guest.register("entered", f"http://127.0.0.1:{free_port()}/")
    guest.ok("POST", f"{path}/entries", {"bot": "entered"})
    arena.run_until(lambda: not arena.store.backlog.pings())
    assert [bot["status"] for bot in owner.get(path)["entrants"]] == ["up", "up", "away"]


def test_without_a_worker_a_ping_says_so_and_pings_are_limited(owner, new_bot, stop_clock):
    stop_clock(time.time())  # So that all the pings count towards one minute.
    owner.register("mine", new_bot().url)
    with ThreadPoolExecutor(pings.PINGS_A_MINUTE + 1) as threads:
        paths = ["/v1/bots/mine/ping"] * (pings.PINGS_A_MINUTE + 1)
        refusals = sorted(threads.map(lambda path: owner.call("POST", path).refusal, paths))
    assert refusals == [(429, "rate_limited")] + [(503, "no_worker")] * pings.PINGS_A_MINUTE
