"""Changing a scheduled tournament, listing past entrants, and finding one's own things again."""

import time

import pytest

from tests.support.kept import KEPT, load

LATER = "2999-01-01T00:00:00Z"


@pytest.fixture
def owner(arena):
    return arena.user.new_owner()


def connected(user, name):
    return user.register(name, None, kind="connected")


def ended_with_a_guest(arena, owner):
    path, guest = owner.create(["bold"], entry="open"), arena.user.new_owner()
    guest.ok("POST", f"{path}/entries", {"bot": connected(guest, "guest")["id"]})
    assert owner.call("POST", "/v1/tournaments", {"name": "x", "bots": ["guest", "bold"]}).status == 403
    owner.ok("POST", f"{path}/cancel")
    return path


def test_a_change_leaves_the_rest_as_it_was(owner):
    path = owner.create(["bold", "random"], entry="open", rules="zilch", rank_by="skill", starts_at=LATER)
    before = owner.get(path)
    after = owner.ok("PATCH", path, {"name": "New", "games_per_match": "1,000"})
    progress = before["progress"] | {"games_total": 1000}
    assert after == before | {"name": "New", "games_per_match": 1000, "progress": progress}
    assert owner.ok("PATCH", path, after) == after


def test_null_clears_what_may_be_unset(owner):
    path = owner.create([], entry="open", entry_code="a", format="swiss", rounds=3, starts_at=LATER)
    cleared = dict.fromkeys(("name", "entry_code", "rounds", "starts_at", "games_per_match"))
    after = owner.ok("PATCH", path, cleared)
    fields = ("name", "needs_entry_code", "rounds", "starts_at", "games_per_match")
    assert [after[field] for field in fields] == ["Test", False, None, None, 100]


def test_rounds_go_with_the_swiss_and_the_code_with_open_entry(owner):
    path = owner.create(["bold", "random"], entry="open", entry_code="a", format="swiss", rounds=3)
    after = owner.ok("PATCH", path, {"format": "knockout", "entry": "closed"})
    assert (after["rounds"], after["needs_entry_code"], after["status"]) == (None, False, "scheduled")


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"players_per_game": 3}, "games_per_match"),
        ({"players_per_game": 4, "format": "swiss"}, "players_per_game"),
        ({"entry": "closed"}, "bots"),
        ({"rounds": 2}, "rounds"),
        ({"starts_at": "2020-01-01T00:00Z"}, "starts_at"),
        ({"rules": {"target": 0}}, "rules.target"),
    ],
)
def test_a_change_is_held_to_the_terms_that_it_leaves(owner, changes, field):
    path = owner.create(["bold"], entry="open")
    before = owner.get(path)
    assert list(owner.call("PATCH", path, changes).json["errors"]) == [field]
    assert owner.get(path) == before


def test_a_new_time_and_new_rules_are_played_and_then_nothing_can_change(arena, owner):
    path = owner.create(["bold", "random"], starts_at=LATER)
    owner.ok("PATCH", path, {"starts_at": "2020-01-01T00:00Z", "rules": "greed"})
    arena.finish()
    assert {game["rules"]["base"] for game in owner.games(path)} == {"greed"}
    assert owner.call("PATCH", path, {"name": "Late"}).refusal == (409, "wrong_status")


def test_a_new_code_replaces_the_old_and_can_be_read_again(arena, owner):
    path, guest = owner.create([], entry="open", entry_code="old"), arena.user.new_owner()
    owner.ok("PATCH", path, {"entry_code": "New Code"})
    assert owner.get(f"{path}/entry-code") == {"entry_code": "New Code"}
    entry = {"bot": connected(guest, "guest")["id"]}
    tries = [
        guest.call("POST", f"{path}/entries", entry | {"entry_code": code}) for code in ("old", "new code")
    ]
    assert [reply.status for reply in tries] == [403, 201]


def test_a_new_list_may_keep_guests_and_may_not_add_strangers(arena, owner):
    path, guest = owner.create(["bold"], entry="open"), arena.user.new_owner()
    guest.ok("POST", f"{path}/entries", {"bot": connected(guest, "guest")["id"]})
    connected(guest, "stranger")
    assert owner.call("PATCH", path, {"bots": ["guest", "stranger"]}).refusal == (403, "forbidden")
    entrants = owner.ok("PATCH", path, {"bots": ["guest", "solver"]})["entrants"]
    assert [bot["name"] for bot in entrants] == ["guest", "solver"]


def test_only_its_creator_may_list_a_tournaments_entrants_and_only_for_a_week(arena, owner, stop_clock):
    ended_with_a_guest(arena, owner)
    again = {"name": "Final", "bots": ["guest", "bold"]}
    assert [one.call("POST", "/v1/tournaments", again).status for one in (owner, owner.new_owner())] == [
        201,
        403,
    ]
    stop_clock(time.time() + 7 * 86_400 + 1)
    assert owner.call("POST", "/v1/tournaments", again).refusal == (403, "forbidden")


def test_an_owner_finds_their_own_bots_and_tournaments(arena, owner):
    for user, name in ((owner, "mine"), (owner, "gone"), (owner.new_owner(), "theirs")):
        connected(user, name)
        path = user.create([], name=name, entry="open")
        if name == "gone":
            user.ok("DELETE", path)
            user.ok("DELETE", "/v1/bots/gone")
    me = owner.get("/v1/owners/me")
    assert (me["admin"], owner.admin.get("/v1/owners/me")) == (False, {"id": "admin", "admin": True})
    for things in ("bots", "tournaments"):
        assert [one["name"] for one in owner.get(f"/v1/{things}?owner={me['id']}")["items"]] == ["mine"]


def test_a_token_given_as_an_owner_is_refused_and_not_repeated(owner):
    reply = owner.call("GET", f"/v1/bots?owner={owner.token}")
    assert (reply.status, owner.token.encode() in reply.body) == (422, False)


@pytest.mark.parametrize("things", ["bots", "tournaments"])
def test_what_a_release_stored_is_found_by_its_owner(arena, redis_server, things):
    kept = load(KEPT / "killed-1.json", redis_server.client)
    arena.store.database.check_format()
    owner = arena.user.with_token(kept["tokens"]["Zoë"])
    owner_id = owner.get("/v1/owners/me")["id"]
    own = [one["id"] for one in owner.get(f"/v1/{things}")["items"] if one["owner_id"] == owner_id]
    assert own
    assert [one["id"] for one in owner.get(f"/v1/{things}?owner={owner_id}")["items"]] == own
