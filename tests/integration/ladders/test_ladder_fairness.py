"""A ladder among strangers: who gets to play, who keeps a place, and what a verdict is measured against."""

import json
import time

import pytest

from farkle_arena.actions import ladder_entries
from tests.support.arena import Arena
from tests.support.bots import example, first_action
from tests.support.ladders import GAMES, LADDER, WEEK, Entrant, shorten
from tests.support.pages import links, part, read, words
from tests.support.polling import Poller, register_connected


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    shorten(monkeypatch)


def crash(request):
    return {"type": "nonsense"}


def ranked(arena, bot, **options):
    arena.run_until(lambda: bot.entry["status"] == "ranked", **options)
    return bot


def test_a_newcomer_is_ranked_before_slow_bots_beside_a_tournament_finish_a_match(arena, new_bot):
    server = new_bot(delay=0.5)
    slow = [Entrant(arena, server, f"slow {number}", max_concurrency=1) for number in range(4)]
    arena.user.admin.register("other", server.url)
    arena.user.admin.create(["other", "bold"])
    arena.schedule(workers=64)
    ranked(arena, Entrant(arena, new_bot(), "newcomer"), workers=64)
    assert [bot.games for bot in slow] == [0] * 4


@pytest.mark.parametrize("workers", [1, 64], ids=["a full pool", "a pool with room"])
def test_a_bot_in_its_own_endless_tournament_plays_on_the_ladder_too(arena, new_bot, workers):
    owner, server = arena.user.new_owner(), new_bot()
    mine = Entrant(arena, server, "mine", owner, max_concurrency=1)
    path = owner.create(["mine", "bold", "cautious"], games_per_match=10_000)
    arena.run_until(lambda: mine.games and owner.get(path)["progress"]["games_done"], workers=workers)
    assert (owner.get(path)["status"], server.most_at_once) == ("running", 1)


def test_dead_entries_make_way_on_a_full_ladder_and_rated_ones_last(redis_server, new_bot):
    arena = Arena(redis_server.url, max_ladder_entries=3)

    def names():
        return {row["name"] for row in arena.user.get(LADDER)["standings"] if not row["house"]}

    def enter(name):
        owner = arena.user.new_owner()
        owner.register(name, None, kind="connected")
        return owner.call("PUT", f"{LADDER}/entries/{name}")

    rated = ranked(arena, Entrant(arena, new_bot(), "rated"))
    rated.server.stop()
    rated.take_version("unplayed")
    arena.run_until(lambda: rated.paused)
    for name in ("never", "later"):
        enter(name)
        arena.run_until(lambda path=f"{LADDER}/entries/{name}": arena.user.get(path)["status"] == "paused")
    assert (enter("first").status, names()) == (200, {"rated", "later", "first"})
    assert (enter("second").status, names()) == (200, {"rated", "first", "second"})
    assert enter("too soon").refusal == (409, "ladder_full")
    a_week_ago = arena.store.ladders.begin_change(arena.store.ladders.read("farkle"), time.time() - WEEK)
    ladder_entries.pause(a_week_ago, rated.id)
    a_week_ago.commit()
    assert (enter("third").status, names()) == (200, {"first", "second", "third"})


def test_a_full_redis_still_reads_a_ladder_and_lets_bots_go(own_redis, new_bot):
    arena = Arena(own_redis.url)
    leaving, deleted = (ranked(arena, Entrant(arena, new_bot(), name)) for name in ("leaving", "deleted"))
    match = leaving.entry["versions"][0]["latest_matches"][0]
    own_redis.client.config_set("maxmemory", 1)
    assert arena.user.call("POST", "/v1/owners").status == 503
    paths = ["/", "/ladders/farkle", "/bots/leaving", f"/matches/{match}", "/v1/ladders", leaving.path]
    paths += [LADDER + more for more in ("", "?format=csv", "/leaks?bot=leaving", "/mistakes?bot=leaving")]
    assert [path for path in paths if arena.user.call("GET", path).status != 200] == []
    assert leaving.owner.call("DELETE", leaving.path).status == 204
    assert deleted.owner.call("DELETE", "/v1/bots/deleted").status == 204
    assert arena.user.get(LADDER)["entries"] == 0


def test_a_verdict_is_against_the_last_version_that_worked_however_many_came_since(
    arena, new_bot, monkeypatch
):
    shorten(monkeypatch, max_versions=4)
    mine = ranked(arena, Entrant(arena, new_bot(), "mine", version="good"))
    for label, decide, games in [("a", crash, 0), ("typo", crash, 2), ("brief", example, 1)]:
        mine.take_version(label)
        mine.server.decide = decide
        arena.run_until(lambda games=games: mine.games >= games * GAMES)
    mine.take_version("worse")
    mine.server.decide = first_action
    entry = ranked(arena, mine).entry
    good, *_ = versions = entry["versions"]
    assert [one["version"] for one in versions] == ["good", "typo", "brief", "worse"]
    assert entry["comparison"]["than"] == "good"
    assert entry["comparison"]["difference"] == pytest.approx(entry["rating"] - good["rating"], abs=0.2)
    assert "good is the last one that worked" in words(part(read(arena.user, "/bots/mine"), "p", "verdict"))


def test_what_a_page_links_to_lasts_an_hour_after_newer_matches_push_it_out(arena, new_bot, redis_server):
    mine = ranked(arena, Entrant(arena, new_bot(first_action), "mine"))
    linked = {link.partition("#")[0] for link in links(read(arena.user, "/bots/mine"), "/matches/")}
    mine.take_version("2")
    redis = redis_server.client
    lifetimes = [seconds for key in redis.keys("farkle:tournament:*") if (seconds := redis.ttl(key)) > 0]
    assert min(lifetimes) > 3500
    assert {arena.user.call("GET", link).status for link in linked} == {200}


def test_a_bot_whose_laptop_is_closed_keeps_its_rank_and_place_and_is_marked_away(arena):
    def places():
        return [(row["rank"], row["name"]) for row in arena.user.get(LADDER)["standings"]]

    owner, calls = register_connected(arena.user)
    owner.ok("PUT", path := f"{LADDER}/entries/nat")
    with Poller(owner, calls):
        arena.run_until(lambda: owner.get(path)["status"] == "ranked")
    before = places()
    arena.run_until(lambda: arena.user.get(LADDER)["standings"][1]["status"] == "paused")
    assert places() == before
    assert (owner.get(path)["rank"], before[1]) == (2, (2, "nat"))
    assert "2 nat 1 Away" in words(part(read(arena.user, "/ladders/farkle"), "section", "standings"))
    assert "Rank Away 2 of 2" in words(part(read(arena.user, "/bots/nat"), "section", "ladder"))


def test_an_upgrade_lowers_a_rating_that_was_won_against_a_far_weaker_bot(arena, redis_server, new_bot):
    def edit(key, field, **changes):
        redis.hset(key, field, json.dumps(json.loads(redis.hget(key, field)) | changes))

    redis, ladder = redis_server.client, "farkle:ladder:farkle"
    mine = Entrant(arena, new_bot(), "mine")
    edit(f"{ladder}:house", "random", rating={"value": 1200, "interval": [1180, 1220], "games": 2000})
    edit(
        f"{ladder}:versions:{mine.id}",
        "1",
        samples=[["random", [30, 1.02, 0.5]], ["solver", [100, 0.36, 0.3]]],
        rating={"value": 2011, "interval": [1990, 2030], "games": 260},
    )
    edit(f"{ladder}:entries", mine.id, status="ranked", rating=2011, rating_interval=[1990, 2030])
    redis.set("farkle:format", 2)
    arena.store.database.check_format()
    first, second, *_ = arena.user.get(LADDER)["standings"]
    assert (first["name"], second["name"]) == ("solver", "mine")
    assert second["rating"] == mine.entry["versions"][0]["rating"] == pytest.approx(1900, abs=1)
