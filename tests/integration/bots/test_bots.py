"""Registering and looking after bots."""

import socket

import pytest

from farkle_arena.solver.house import HOUSE_BOTS
from tests.support.arena import Arena


@pytest.fixture
def url(new_bot):
    return new_bot().url


def test_without_a_token_registering_makes_an_owner_and_with_one_the_bot_joins_it(arena, url):
    first = arena.user.register("Zoë", url)
    second = arena.user.with_token(first["token"]).register("two", url, max_concurrency="2", batch_size=8.0)
    assert first["id"].startswith("bot_")
    assert (first["max_concurrency"], first["batch_size"]) == (4, 1)
    assert (second["owner_id"], second["token"], second["batch_size"]) == (first["owner_id"], None, 8)


@pytest.mark.parametrize("name", ["ZOË", "zoe\u0308", " Zoë ", "Zo\u200bë", "Cautious"])
def test_names_are_unique_however_they_are_spelled(arena, url, name):
    arena.user.register("Zoë", url)
    assert arena.user.call("POST", "/v1/bots", {"name": name, "url": url}).refusal == (409, "name_taken")


@pytest.mark.parametrize("name", ["bot_1", "BOT_x", "", " \u200b", "a\nb", "a\u202eb", "x" * 81, 7])
def test_bad_names_are_refused(arena, url, name):
    assert list(arena.user.call("POST", "/v1/bots", {"name": name, "url": url}).json["errors"]) == ["name"]


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "ftp://{}/",
        "file:///x",
        "http://",
        "http://{}0000/",
        "http://{}/a b",
        "http://a@b@{}/",
        "http://[::1/",
    ],
)
def test_bad_urls_are_refused_without_being_quoted(arena, new_bot, template):
    reply = arena.user.call(
        "POST", "/v1/bots", {"name": "a", "url": template.format(f"127.0.0.1:{new_bot().port}")}
    )
    assert reply.refusal == (422, "invalid_value")
    assert b"127.0.0.1" not in reply.body


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "a.localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"]
)
def test_a_refused_address_is_blocked_at_registration_however_it_is_spelled(redis_server, new_bot, host):
    user = Arena(redis_server.url, bot_networks="public").user
    reply = user.call("POST", "/v1/bots", {"name": "a", "url": f"http://{host}:{new_bot().port}/"})
    assert reply.refusal == (422, "blocked_address")
    assert "FARKLE_BOT_NETWORKS" in reply.json["detail"]


def test_a_name_that_later_resolves_elsewhere_is_stopped_as_the_socket_opens(
    redis_server, new_bot, monkeypatch
):
    arena, server = Arena(redis_server.url, bot_networks="127.0.0.2/32"), new_bot()
    with monkeypatch.context() as at_registration:
        at_registration.setattr("farkle_arena.actions.bot_urls.resolve", lambda host: ["127.0.0.2"])
        arena.user.admin.register("moved", f"http://localhost:{server.port}/")
    row = arena.user.standings(arena.play(["moved", "bold"]))["moved"]
    assert (row["forfeits"], server.count) == (4, 0)
    assert {fault["kind"] for fault in arena.user.admin.get("/v1/bots/moved/faults")["items"]} == {
        "blocked_address"
    }


def test_a_name_that_does_not_resolve_yet_may_be_registered(arena, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert arena.user.register("early", "http://soon.invalid/")["url"] == "http://soon.invalid/"


def test_the_list_is_paged_with_house_bots_first(arena, url):
    names = [arena.user.register(f"own {number}", url)["name"] for number in range(4)]
    listed, cursor = [], ""
    while cursor is not None:
        page = arena.user.get(f"/v1/bots?limit=2&cursor={cursor}")
        listed, cursor = listed + [bot["name"] for bot in page["items"]], page["next_cursor"]
    assert listed == [*HOUSE_BOTS, *names]
    assert arena.user.call("GET", "/v1/bots?cursor=nan").status == 422


def test_a_bot_is_changed_by_sending_it_back_and_its_old_name_is_freed(arena, url):
    owner = arena.user.new_owner()
    bot = owner.get("/v1/bots/" + owner.register("old", url)["id"])
    assert owner.ok("PATCH", f"/v1/bots/{bot['id']}", bot | {"name": "new"}) == bot | {"name": "new"}
    owner.register("old", url)
    assert owner.call("PATCH", "/v1/bots/new", {"name": "OLD"}).refusal == (409, "name_taken")
    assert owner.ok("PATCH", "/v1/bots/new", {"name": "NEW"})["name"] == "NEW"


def test_deleting_a_bot_leaves_its_results_whole_and_its_id_unused(arena, url):
    bot_id = arena.user.admin.register("gone", url)["id"]
    path = arena.play(["gone", "bold"])
    before = arena.user.games(path)
    arena.user.admin.ok("DELETE", f"/v1/bots/{bot_id}")
    assert arena.user.call("GET", f"/v1/bots/{bot_id}").status == 404
    assert (arena.user.games(path), arena.user.standings(path)["gone"]["bot_id"]) == (before, bot_id)
    assert arena.user.register("gone", url)["id"] != bot_id


def test_the_admin_reissues_a_lost_token_and_the_old_one_stops_working(arena, url):
    bot = arena.user.register("mine", url)
    token = arena.user.admin.ok("POST", f"/v1/owners/{bot['owner_id']}/token")["token"]
    assert arena.user.with_token(token).get("/v1/bots/mine")["url"] == url
    assert arena.user.with_token(bot["token"]).call("GET", "/v1/bots/mine").refusal == (401, "invalid_token")


def test_writes_require_json(arena, url):
    reply = arena.user.call("POST", "/v1/bots", {"name": "a", "url": url}, Content_Type="text/plain")
    assert reply.refusal == (415, "unsupported_media_type")
    assert arena.user.call("POST", "/v1/owners", {"name": "Ann"}).refusal == (422, "unknown_field")


def test_users_text_is_in_no_redis_key(arena, redis_server, url):
    owner = arena.user.new_owner()
    owner.register("odd:*name", url)
    owner.ok("POST", "/v1/tournaments", {"name": "odd", "bots": ["odd:*name", "bold"]}, Idempotency_Key="odd")
    assert redis_server.client.keys("farkle:tournament:*")
    assert not redis_server.client.keys("*odd*")
