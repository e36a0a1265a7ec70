"""What is posted at a tournament's end, and who may know where."""

import time

import pytest

from farkle_arena.actions import running
from farkle_arena.views.times import rfc3339
from tests.support.arena import Arena
from tests.support.receivers import ReceiverServer
from tests.support.stored import keys_with

TWO = ["cautious", "bold"]


def create(user, url, bots=TWO, **options):
    wanted = {"name": "Lesson", "bots": bots, "games_per_match": 2, "notify_url": url, **options}
    made = user.ok("POST", "/v1/tournaments", wanted)
    return f"/v1/tournaments/{made['id']}", made["notify_secret"]


def attempted(arena, path):
    arena.run_until(lambda: arena.user.admin.get(f"{path}/notification")["attempts"])
    return arena.user.admin.get(f"{path}/notification")


def test_a_finished_tournament_is_posted_signed_with_its_standings(arena, new_bot, redis_server):
    owner, receiver = arena.user.new_owner(), ReceiverServer(new_bot)
    owner.register("@everyone", new_bot().url)
    path, secret = create(owner, receiver.url, ["@everyone", "random"])
    assert owner.get(f"{path}/notification")["status"] == "waiting"

    report = attempted(arena, path)

    (event,), tournament = receiver.events(secret), owner.get(path)
    assert (event["type"], event["timestamp"]) == ("tournament.finished", tournament["ended_at"])
    rows = owner.get(f"{path}/standings")["standings"]
    assert event["data"] == {"id": tournament["id"], "name": "Lesson", "reason": None, "standings": rows}
    assert event["content"] == event["text"] == "Lesson finished: 1. @\u200beveryone, 2. random"
    assert report | {"last_attempt_at": None} == {
        "notify_url": receiver.url,
        "status": "delivered",
        "webhook_id": receiver.ids[0],
        "attempts": 1,
        "last_attempt_at": None,
        "last_status": 204,
        "last_error": None,
    }
    for public in (path, "/v1/tournaments", path.removeprefix("/v1")):
        body = owner.call("GET", public).body.decode()
        assert "private-token" not in body
        assert secret not in body
    owner.ok("DELETE", path)
    assert keys_with(redis_server.client, tournament["id"]) == []
    assert redis_server.client.keys("*msg_*") == []


def test_a_cancelled_tournament_announces_no_winner_and_sends_ten_rows(arena, new_bot):
    owner, receiver, url = arena.user.new_owner(), ReceiverServer(new_bot), new_bot().url
    path, secret = create(owner, receiver.url, [owner.register(f"b{n}", url)["id"] for n in range(11)])
    owner.ok("POST", f"{path}/cancel")
    attempted(arena, path)
    (event,) = receiver.events(secret)
    assert (event["type"], event["text"]) == ("tournament.cancelled", "Lesson was cancelled.")
    assert len(event["data"]["standings"]) == 10


def test_a_tournament_that_the_arena_ends_is_posted_with_the_reason(arena, new_bot):
    receiver = ReceiverServer(new_bot)
    path, secret = create(arena.user.admin, receiver.url, [], entry="open")
    running.stop(arena.store, path.rpartition("/")[2], "failed", "Match 0 failed.")
    attempted(arena, path)
    (event,) = receiver.events(secret)
    assert (event["type"], event["text"]) == ("tournament.failed", "Lesson failed: Match 0 failed.")


def test_a_url_can_be_changed_or_cleared_and_keeps_its_secret_otherwise(arena, new_bot):
    owner, first, second = arena.user.new_owner(), ReceiverServer(new_bot), ReceiverServer(new_bot)
    path, secret = create(owner, first.url, entry="open")
    assert "notify_secret" not in owner.ok("PATCH", path, {"name": "Renamed"})
    assert owner.ok("PATCH", path, {"notify_url": first.url})["notify_secret"] == secret
    owner.ok("PATCH", path, {"notify_url": None})
    assert owner.get(f"{path}/notification")["status"] == "none"
    owner.ok("POST", f"{path}/start")
    later = owner.ok("PATCH", path, {"notify_url": second.url})["notify_secret"]
    attempted(arena, path)
    assert later != secret
    assert (len(first.posts), len(second.events(later))) == (0, 1)


def test_the_address_guard_holds_when_the_url_is_given_and_when_it_is_used(arena, new_bot, redis_server):
    receiver, strict = ReceiverServer(new_bot), Arena(redis_server.url, bot_networks="public")
    refused = strict.user.admin.call(
        "POST", "/v1/tournaments", {"name": "A", "bots": TWO, "notify_url": receiver.url}
    )
    assert (refused.refusal, list(refused.json["errors"])) == ((422, "blocked_address"), ["notify_url"])

    path, _ = create(arena.user.admin, receiver.url)
    report = attempted(strict, path)
    assert (report["status"], receiver.posts) == ("pending", [])
    assert "leads to an address" in report["last_error"]


@pytest.mark.parametrize("url", ["ftp://localhost/", "localhost/hook", "http://localhost/a b", 5])
def test_a_url_that_cannot_be_called_is_refused(arena, url):
    refused = arena.user.admin.call("POST", "/v1/tournaments", {"name": "A", "bots": TWO, "notify_url": url})
    assert (refused.refusal, list(refused.json["errors"])) == ((422, "invalid_value"), ["notify_url"])


def test_each_close_of_a_ladder_is_posted_once(arena, new_bot, redis_server):
    owner, receiver = arena.user.new_owner(), ReceiverServer(new_bot)
    made = owner.ok("POST", "/v1/ladders", {"name": "Term", "notify_url": receiver.url})
    path = f"/v1/ladders/{made['id']}"
    owner.register("mine", new_bot().url)
    owner.ok("PUT", f"{path}/entries/mine")
    owner.ok("POST", f"{path}/close")
    owner.ok("POST", f"{path}/close")
    attempted(arena, path)
    (event,), ladder = receiver.events(made["notify_secret"]), owner.get(path)
    assert (event["type"], event["timestamp"]) == ("ladder.closed", ladder["closes_at"])
    assert event["data"] == {
        "id": made["id"],
        "name": "Term",
        "reason": None,
        "standings": ladder["standings"],
    }
    assert event["text"].startswith("Term closed")
    assert "private-token" not in repr(ladder)

    owner.ok("PATCH", path, {"closes_at": None})
    assert owner.get(f"{path}/notification")["status"] == "waiting"
    owner.ok("PATCH", path, {"closes_at": rfc3339(time.time() + 1)})  # The scheduler closes it this time.
    attempted(arena, path)
    assert len(receiver.ids) == len(set(receiver.ids)) == 2
    owner.ok("DELETE", path)
    assert keys_with(redis_server.client, "msg_") == []
