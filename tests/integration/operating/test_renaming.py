"""The admin renames a bot, and the old name then shows nowhere."""

import pytest

from tests.support.ladders import GAMES, Entrant, shorten
from tests.support.stored import full, keys_with


def showing(arena, paths, name):
    replies = {path: arena.user.call("GET", path) for path in paths}
    assert {reply.status for reply in replies.values()} == {200}
    return {path for path, reply in replies.items() if name.encode() in reply.body}


def about_a_match(match_id):
    ends = (f"/matches/{match_id}", f"/matches/{match_id}/games/0")
    return {prefix + end for prefix in ("", "/v1") for end in ends}


@pytest.mark.parametrize("first", ["nothing", "the owner renames it", "it is deleted", "Redis fills"])
def test_the_old_name_leaves_finished_results_and_their_caches(arena, new_bot, redis_server, first):
    owner = arena.user.new_owner()
    bot = "/v1/bots/" + owner.register("spam", new_bot().url)["id"]
    path = arena.play(["spam", "bold"], games_per_match=2)
    paths = {path + end for end in ("", "/standings", "/standings?format=csv", "/matches", "/games")}
    paths |= {"/v1/tournaments", path.removeprefix("/v1"), bot.removeprefix("/v1")}
    paths |= about_a_match(arena.user.get(f"{path}/matches")["items"][0]["id"])
    if first == "the owner renames it":
        owner.ok("PATCH", bot, {"name": "fine"})
    elif first == "it is deleted":
        owner.ok("DELETE", bot)
    assert showing(arena, paths, "spam") == paths
    showing(arena, ["/"], "spam")  # So that it is cached.

    with full(redis_server, first == "Redis fills"):
        assert arena.user.admin.ok("PATCH", bot, {"name": "fine"})["name"] == "fine"

    assert showing(arena, {"/", *paths}, "spam") == set()
    assert showing(arena, paths, "fine") == paths
    assert keys_with(redis_server.client, "spam") == []


def test_the_old_name_leaves_a_ladder_and_its_matches(arena, new_bot, redis_server, monkeypatch):
    shorten(monkeypatch)
    spam = Entrant(arena, new_bot(), "spam")
    arena.run_until(lambda: spam.games >= GAMES)
    paths = about_a_match(spam.entry["versions"][-1]["latest_matches"][0])
    paths |= {"/v1/ladders/farkle", "/ladders/farkle", spam.path}
    assert showing(arena, paths, "spam") == paths

    with full(redis_server):
        arena.user.admin.ok("PATCH", f"/v1/bots/{spam.id}", {"name": "renamed"})

    assert showing(arena, paths, "renamed") == paths
    assert keys_with(redis_server.client, "spam") == []


def test_a_running_tournament_plays_on_under_the_new_name(arena, new_bot):
    arena.user.new_owner().register("spam", new_bot().url)
    path = arena.user.admin.create(["spam", "bold"], games_per_match=2)
    arena.schedule()
    arena.user.admin.ok("PATCH", "/v1/bots/spam", {"name": "fine"})
    arena.finish()
    assert {row["name"]: row["games"] for row in arena.user.results(path)} == {"fine": 2, "bold": 2}


def test_only_the_admin_renames_a_deleted_bot_and_not_to_anothers_name(arena, new_bot):
    owner, admin = arena.user.new_owner(), arena.user.admin
    bot = "/v1/bots/" + owner.register("spam", new_bot().url)["id"]
    admin.create(["spam", "bold"])
    owner.ok("DELETE", bot)
    assert owner.call("PATCH", bot, {"name": "fine"}).status == 404
    assert admin.call("PATCH", bot, {"name": "Bold"}).refusal == (409, "name_taken")
    assert admin.call("PATCH", "/v1/bots/bot_0123456789abcdef", {"name": "fine"}).status == 404


def test_a_deleted_bot_is_renamed_on_a_closed_ladder(arena, new_bot, redis_server):
    owner, admin = arena.user.new_owner(), arena.user.admin
    bot = "/v1/bots/" + owner.register("spam", new_bot().url)["id"]
    ladder = "/v1/ladders/" + admin.ok("POST", "/v1/ladders", {"name": "Term"})["id"]
    owner.ok("PUT", f"{ladder}/entries/spam")
    admin.ok("POST", f"{ladder}/close")
    owner.ok("DELETE", bot)
    assert showing(arena, {ladder}, "spam") == {ladder}
    assert admin.ok("PATCH", bot, {"name": "renamed"})["kind"] == "http"
    assert showing(arena, {ladder}, "renamed") == {ladder}
    assert keys_with(redis_server.client, "spam") == []
