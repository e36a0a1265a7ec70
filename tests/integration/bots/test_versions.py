"""A bot's version, and which one a tournament says has played."""

import csv
import io

import pytest

from tests.support.bots import first_action
from tests.support.kept import KEPT, load

SHORT = "kingdom-come"


def set_version(arena, version):
    return arena.user.admin.call("PATCH", "/v1/bots/mine", {"version": version})


@pytest.fixture
def mine(arena, new_bot):
    server = new_bot(first_action)
    arena.user.admin.register("mine", server.url, version="old")
    return server


def versions_of(arena, path):
    """As its entry, its row and its mistakes have them."""
    row = arena.user.standings(path)["mine"]
    mistakes = arena.user.get(f"{path}/mistakes?bot=mine&limit=100")["items"]
    entered = arena.user.get(path)["entrants"][0]["version"]
    return entered, row["version"], row["versions"], {mistake["version"] for mistake in mistakes}


def test_a_version_is_1_unless_given_and_other_changes_leave_it(arena, mine):
    assert arena.user.register("plain", mine.url)["version"] == "1"
    assert arena.user.admin.ok("PATCH", "/v1/bots/mine", {"batch_size": 2})["version"] == "old"


@pytest.mark.parametrize(
    ("typed", "kept"), [(2, "2"), (2.0, "2"), (0, "0"), (" 1.10 ", "1.10"), ("β 2", "β 2")]
)
def test_a_version_is_read_as_people_type_it(arena, mine, typed, kept):
    assert set_version(arena, typed).json["version"] == kept


@pytest.mark.parametrize(
    ("typed", "cause"),
    [(1.1, "in quotes"), (" ", "blank"), ("x" * 41, "40"), ("a\nb", "one line"), (True, "text")],
)
def test_a_bad_version_is_refused_with_its_cause(arena, mine, typed, cause):
    assert cause in set_version(arena, typed).json["detail"]


def test_results_keep_the_version_that_played(arena, mine):
    path = arena.play(["mine", "bold"], rules=SHORT)
    set_version(arena, "new")
    assert versions_of(arena, path) == ("old", "old", ["old"], {"old"})
    assert arena.user.get(f"{path}/leaks?bot=mine")["items"][0]["example"]["version"] == "old"


def test_a_version_that_was_replaced_before_its_first_game_is_not_said_to_have_played(arena, mine):
    path = arena.user.admin.create(["mine", "bold"], rules=SHORT)
    set_version(arena, "new")
    arena.finish()
    assert versions_of(arena, path) == ("old", "new", ["new"], {"new"})


def test_a_change_in_mid_match_shows_both_versions_and_blames_neither(arena, mine):
    mine.delay = 0.005
    path = arena.user.admin.create(["mine", "bold"], rules=SHORT, games_per_match=8)
    arena.run_until(lambda: mine.count and set_version(arena, "=new") and arena.user.get(path)["ended_at"])
    assert versions_of(arena, path) == ("old", "old", ["old", "=new"], {None})
    sheet = arena.user.call("GET", f"{path}/standings?format=csv").body.decode("utf-8-sig")
    cells = {
        row["name"]: (row["version"], row["later_versions"]) for row in csv.DictReader(io.StringIO(sheet))
    }
    assert cells == {"mine": ("old", "'=new"), "bold": ("1", "")}


def test_results_from_before_versions_have_none(arena, redis_server):
    path = load(KEPT / "redis-1.json", redis_server.client)["finished"]
    arena.store.database.check_format()
    entrants = arena.user.get(path)["entrants"]
    shown = [*entrants, *arena.user.standings(path).values(), *arena.user.get(f"{path}/mistakes")["items"]]
    assert {one["version"] for one in shown} == {None}
    assert {bot["version"] for bot in arena.user.get("/v1/bots")["items"]} == {"1"}
