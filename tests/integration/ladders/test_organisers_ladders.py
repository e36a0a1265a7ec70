"""An organiser's ladder while it is open: its terms, its entries, its limits and its deletion."""

import logging
import time

import pytest

from farkle_arena.actions import ladder_closing
from farkle_arena.store.core.keys import LadderKeys
from tests.support.arena import Arena
from tests.support.commands import report
from tests.support.ladders import GAMES, WEEK, Course, Entrant, in_seconds, shorten, stored_keys

HOUSE_RULES = {"base": "five-dice", "target": 600}


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    shorten(monkeypatch)


def test_it_is_listed_only_by_owner_and_its_reply_can_be_sent_back(arena):
    course = Course(arena, rules="Five Dice", closes_at=in_seconds(60), entry_code="dice")
    created = course.created
    assert (created["status"], created["rules"]["base"], created["needs_entry_code"]) == (
        "open",
        "five-dice",
        True,
    )
    assert [one["rules"] for one in arena.user.get("/v1/ladders")["items"]] == ["farkle", "five-dice"]
    later, own = Course(arena, course.organiser), f"/v1/ladders?owner={created['owner_id']}&limit=1"
    first = arena.user.get(own)
    assert first["items"] + arena.user.get(f"{own}&cursor={first['next_cursor']}")["items"] == [
        later.created,
        created,
    ]
    course.close()
    closed = course.organiser.get(course.path)
    assert course.change(**closed).json == {field: closed[field] for field in created}
    assert course.organiser.get(f"{course.path}/entry-code") == {"entry_code": "dice"}


@pytest.mark.parametrize(
    ("wanted", "field"),
    [
        ({"closes_at": "2020-01-01T00:00:00Z"}, "closes_at"),
        ({"rules": "yahtzee"}, "rules"),
        ({"name": " "}, "name"),
    ],
)
def test_bad_terms_are_refused_by_field_and_change_nothing(arena, wanted, field):
    course = Course(arena)
    for reply in (
        course.organiser.call("POST", "/v1/ladders", {"name": "a", **wanted}),
        course.change(**wanted),
    ):
        assert (reply.status, list(reply.json["errors"])) == (422, [field])
    assert arena.user.get(f"/v1/ladders?owner={course.created['owner_id']}")["items"] == [course.created]


def test_not_even_the_admin_changes_a_standing_ladder(arena):
    for method, end in (("PATCH", ""), ("DELETE", ""), ("POST", "/close")):
        assert arena.user.admin.call(method, f"/v1/ladders/farkle{end}", {}).status == 403


def test_the_entry_code_is_asked_for_once_and_the_rules_are_then_fixed(arena, new_bot):
    course, student = Course(arena, entry_code="Blue Dice"), arena.user.new_owner()
    student.register("mine", new_bot().url)
    entry = f"{course.path}/entries/mine"
    assert course.change(rules="greed").json["rules"]["base"] == "greed"
    for body in (None, {"entry_code": "red"}):
        assert student.call("PUT", entry, body).refusal == (403, "wrong_entry_code")
    assert student.ok("PUT", entry, {"entry_code": " bluedice"}) == student.ok("PUT", entry)
    assert arena.user.new_owner().call("DELETE", entry).status == 403
    course.organiser.ok("DELETE", entry)
    assert course.change(rules="farkle").refusal == (409, "rules_fixed")
    assert course.change(rules="greed").status == 200


def test_house_rules_are_solved_once_before_any_entry_plays(
    arena, new_bot, monkeypatch, caplog, capsys, tmp_path
):
    caplog.set_level(logging.DEBUG)
    shorten(monkeypatch, house_rated_after=2)
    course = Course(arena, rules=HOUSE_RULES)
    arena.schedule()
    assert (course.created["preparing"], stored_keys(arena, "tournament")) == (None, [])
    mine = Entrant(arena, new_bot(keep_calls=True), "mine", ladder=course.id)
    seen = [mine.entry["preparing"]]

    def settled():
        entry = mine.entry
        assert entry["preparing"] != "solving_rules" or not mine.server.calls
        seen.append(entry["preparing"])
        return entry["status"] == "ranked" and entry["preparing"] is None

    arena.run_until(settled)
    assert list(dict.fromkeys(seen)) == ["solving_rules", "rating_house_bots", None]
    assert capsys.readouterr().err.count('"rules_solved"') == 1
    assert stored_keys(arena, ":table") == [LadderKeys(course.id).table]
    assert b'"target":600' in mine.server.calls[0][1]
    match = arena.user.get(f"/v1/matches/{mine.entry['versions'][0]['latest_matches'][0]}")
    export = tmp_path / "games.ndjson"
    export.write_bytes(arena.user.call("GET", f"/v1/tournaments/{match['tournament_id']}/games").body)
    assert report("verify", export)[1]["games_verified"] == GAMES


def test_the_latest_ranked_version_counts_however_many_follow_it(arena, new_bot):
    course = Course(arena, rules="greed")
    mine = Entrant(arena, new_bot(), "mine", ladder=course.id)
    mine.take_version("a")
    assert (mine.entry["version"], mine.entry["rank"]) == ("a", None)
    arena.run_until(lambda: mine.games >= 2 * GAMES)
    for label in "bcdefghijklm":
        mine.take_version(label)
    entry, (row,) = mine.entry, [row for row in course.standings if not row["house"]]
    assert (row["version"], row["present_version"], row["status"]) == ("a", "m", "ranked")
    assert row == {field: entry[field] for field in row}
    assert [(one["version"], one["rating"]) for one in entry["versions"] if one["counts"]] == [
        ("a", row["rating"])
    ]
    arena.run_until(lambda: mine.entry["version"] == "m")
    assert mine.entry["status"] == "ranked"


def test_only_its_creator_may_list_its_bots_and_only_for_a_week(arena, new_bot, stop_clock):
    course = Course(arena)
    Entrant(arena, new_bot(), "mine", ladder=course.id)
    final = {"name": "Final", "bots": ["mine", "bold"], "games_per_match": 2000}
    users = (course.organiser, Course(arena).organiser)
    assert [user.call("POST", "/v1/tournaments", final).status for user in users] == [201, 403]
    course.close()
    assert [user.call("POST", "/v1/tournaments", final).status for user in users] == [201, 403]
    stop_clock(time.time() + WEEK + 1)
    assert course.organiser.call("POST", "/v1/tournaments", final).status == 403


def test_an_owner_has_a_limit_of_open_ladders_and_of_storage(redis_server, new_bot):
    arena = Arena(redis_server.url, max_ladders_per_owner=1, max_storage_per_owner="1MB")
    first, wanted = Course(arena), {"name": "More"}
    organiser = first.organiser
    assert organiser.call("POST", "/v1/ladders", wanted).refusal == (409, "too_many_ladders")
    first.close()
    second = Course(arena, organiser)
    assert first.change(closes_at=None).refusal == (409, "too_many_ladders")
    Entrant(arena, new_bot(), "one", ladder=second.id)
    organiser.register("two", new_bot().url)
    assert organiser.call("PUT", f"{second.path}/entries/two").refusal == (409, "storage_quota")
    organiser.ok("DELETE", first.path)
    organiser.ok("PUT", f"{second.path}/entries/two")


def test_a_full_ladder_keeps_a_bot_that_is_away(redis_server):
    arena = Arena(redis_server.url, max_ladder_entries=1)
    course = Course(arena)
    away = Entrant(arena, None, "away", ladder=course.id, kind="connected")
    arena.run_until(lambda: away.paused)
    course.organiser.register("late", None, kind="connected")
    assert course.organiser.call("PUT", f"{course.path}/entries/late").refusal == (409, "ladder_full")


def test_after_a_rename_the_old_name_is_in_no_reply_or_page(arena, new_bot):
    course = Course(arena, name="Spam", rules="greed")
    mine = Entrant(arena, new_bot(), "mine", ladder=course.id)
    arena.run_until(lambda: mine.games)
    course.close()
    match_id = mine.entry["versions"][0]["latest_matches"][0]
    tournament = f"/v1/tournaments/{arena.user.get(f'/v1/matches/{match_id}')['tournament_id']}"
    paths = [course.path, mine.path, tournament, f"{tournament}/games", f"/v1/matches/{match_id}/games/0"]
    paths += ["/", f"/ladders/{course.id}", f"/bots/{mine.id}", f"/matches/{match_id}"]
    paths.append(f"/matches/{match_id}/games/0")

    def showing(name):
        return [path for path in paths if name in arena.user.call("GET", path).body]

    before = showing(b"Spam")
    arena.user.admin.ok("PATCH", course.path, {"name": "Renamed"})
    assert (showing(b"Spam"), showing(b"Renamed")) == ([], before)
    assert len(before) > 4


def test_deleting_it_on_a_full_redis_can_be_cut_short_and_leaves_no_key(
    arena, redis_server, new_bot, monkeypatch
):
    monkeypatch.setattr(ladder_closing, "_MATCHES_ERASED_AT_ONCE", 1)
    shorten(monkeypatch, matches_kept=1)
    course = Course(arena, rules="greed", roster=["a"])
    mine = Entrant(arena, new_bot(), "mine", ladder=course.id, code=course.roster[0]["code"])
    arena.run_until(lambda: mine.games >= 2 * GAMES)
    change, commits = arena.store.ladders.change, iter(range(2))
    redis_server.client.config_set("maxmemory", 1)
    try:
        with monkeypatch.context() as crashing, pytest.raises(StopIteration):  # noqa: PT012
            crashing.setattr(arena.store.ladders, "change", lambda *given: (next(commits), change(*given))[1])
            ladder_closing.erase(arena.store, course.id)
        assert arena.user.get(course.path)["status"] == "closed"
        course.organiser.ok("DELETE", course.path)
    finally:
        redis_server.client.config_set("maxmemory", 0)
    arena.schedule()
    assert stored_keys(arena, "ladder", "tournament", ":entries") == []
    assert arena.store.owners.count(course.created["owner_id"], "storage")[0] == 0
    assert arena.user.call("GET", course.path).status == 404
    assert mine.take_version("2")["version"] == "2"
