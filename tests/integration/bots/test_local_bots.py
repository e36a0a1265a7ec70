"""Under `local`, which `farkle up` sets, only this machine may register a URL that leads to loopback."""

import json

import pytest

from farkle_arena.bots.addresses import BotNetworks
from farkle_arena.store.core import keys
from tests.support.arena import Arena

TUNNEL = {"X_Forwarded_For": "203.0.113.7"}


@pytest.fixture(scope="module")
def _local_arena(_shared_redis):
    return Arena(_shared_redis.url, bot_networks="public,local")


@pytest.fixture
def arena(redis_server, _local_arena):
    return _local_arena


@pytest.mark.parametrize(
    ("networks", "given_locally", "allowed"),
    [("local", True, True), ("local", False, False), ("public", True, False), ("loopback", False, True)],
)
def test_local_means_loopback_for_a_url_given_locally(networks, given_locally, allowed):
    assert BotNetworks.parse(networks).for_url(given_locally).allows("127.0.0.1") == allowed


@pytest.mark.parametrize(
    ("environ", "status"),
    [
        ({}, 201),
        ({"HTTP_HOST": "127.0.0.1:8000", "HTTP_ORIGIN": "http://localhost:3000"}, 201),
        ({"HTTP_HOST": "[::1]:8000", "REMOTE_ADDR": "::1"}, 201),
        ({"REMOTE_ADDR": "192.168.1.7"}, 422),
        ({"HTTP_HOST": "arena.example"}, 422),
        ({"HTTP_HOST": "localhost.example"}, 422),
        ({"HTTP_X_FORWARDED_FOR": "127.0.0.1"}, 422),
        ({"HTTP_X_FORWARDED_PROTO": "https"}, 422),
        ({"HTTP_FORWARDED": "for=203.0.113.7"}, 422),
        ({"HTTP_CF_CONNECTING_IP": "203.0.113.7"}, 422),
        ({"SERVER_PROTOCOL": "HTTP/1.0"}, 422),
        ({"HTTP_ORIGIN": "https://site.example"}, 422),
        ({"HTTP_ORIGIN": "null"}, 422),
        ({"HTTP_ORIGIN": "http://["}, 422),
    ],
)
def test_only_a_request_from_this_machine_registers_a_loopback_url(arena, new_bot, environ, status):
    wanted = {"name": "mine", "url": new_bot().url}
    reply = arena.app.test_client().post("/v1/bots", json=wanted, environ_overrides=environ)
    assert (reply.status_code, reply.json.get("code")) == (
        status,
        None if status == 201 else "blocked_address",
    )


def test_a_bot_is_judged_by_the_request_that_last_set_its_url(arena, new_bot, monkeypatch):
    def may_be_on_loopback():
        bot = arena.store.bots.get("mine")
        return arena.settings.bot_networks.for_url(bot.url_given_locally).allows("127.0.0.1")

    owner, url = arena.user.new_owner(), new_bot().url
    owner.register("mine", url)
    refused = owner.call("PATCH", "/v1/bots/mine", {"url": url + "other"}, **TUNNEL)
    assert (refused.refusal, "connect.py" in refused.json["detail"]) == ((422, "blocked_address"), True)
    owner.ok("PATCH", "/v1/bots/mine", {"version": "2"}, **TUNNEL)
    assert may_be_on_loopback()
    monkeypatch.setattr("farkle_arena.actions.bot_urls.look_up", lambda host: [])  # It resolves only later.
    owner.ok("PATCH", "/v1/bots/mine", {"url": url}, **TUNNEL)
    owner.ok("PATCH", "/v1/bots/mine", {"version": "3"})
    assert not may_be_on_loopback()


def test_workers_refuse_a_strangers_name_that_leads_to_loopback_only_later(arena, new_bot, monkeypatch):
    local, other = new_bot(keep_calls=True), new_bot(keep_calls=True)
    admin = arena.user.admin
    admin.register("mine", local.url)
    with monkeypatch.context() as unresolved:
        unresolved.setattr("farkle_arena.actions.bot_urls.look_up", lambda host: [])
        late = other.url.replace("127.0.0.1", "late.localhost")
        arena.user.ok("POST", "/v1/bots", {"name": "late", "url": late}, **TUNNEL)
    arena.play(["mine", "bold"], games_per_match=2)
    arena.play(["late", "bold"], games_per_match=2)
    assert (bool(local.calls), other.calls, admin.get("/v1/bots/mine/faults")["items"]) == (True, [], [])
    assert {fault["kind"] for fault in admin.get("/v1/bots/late/faults")["items"]} == {"blocked_address"}


def test_a_bot_that_an_earlier_release_stored_may_stay_on_loopback(arena, redis_server, new_bot):
    bot_id = arena.user.register("mine", new_bot().url)["id"]
    record = json.loads(redis_server.client.hget(keys.BOTS, bot_id))
    del record["url_given_locally"]
    redis_server.client.hset(keys.BOTS, bot_id, json.dumps(record))
    assert arena.store.bots.get("mine").url_given_locally
