"""A tournament's life: creation, entries, start, cancellation and disqualification."""

import hashlib
import time

import pytest

from farkle_arena.views.times import rfc3339
from tests.support.waiting import wait_for

TWO = ["cautious", "bold"]


@pytest.fixture
def organiser(arena):
    return arena.user.new_owner()


def test_a_closed_tournament_starts_at_once_and_shows_its_seed_only_at_the_end(arena, organiser):
    created = organiser.ok("POST", "/v1/tournaments", {"name": "First", "bots": TWO})
    assert (created["status"], created["seed"], created["seed_chosen"]) == ("running", None, False)
    assert created["progress"] == {"games_done": 0, "games_total": 100, "eta_seconds": None}
    arena.finish()
    ended = arena.user.get(f"/v1/tournaments/{created['id']}")
    assert ended["progress"] == {"games_done": 100, "games_total": 100, "eta_seconds": 0}
    assert hashlib.sha256(ended["seed"].encode()).hexdigest() == created["seed_hash"]


def test_progress_and_standings_are_live(arena, organiser):
    path = organiser.create([*TWO, "random"], seed="live")
    arena.schedule()
    assert [match["status"] for match in organiser.get(f"{path}/matches")["items"]] == [
        "running",
        *["scheduled"] * 2,
    ]
    arena.work()
    arena.schedule()  # With no worker, there would be no estimate.
    tournament, standings = organiser.get(path), organiser.get(f"{path}/standings")
    assert (tournament["progress"]["games_done"], tournament["seed"], tournament["seed_chosen"]) == (
        4,
        None,
        True,
    )
    assert tournament["progress"]["eta_seconds"] is not None
    assert (standings["status"], sorted(row["games"] for row in standings["standings"])) == (
        "running",
        [0, 4, 4],
    )


def test_the_scheduler_starts_a_tournament_at_its_time(arena, organiser):
    later, soon = (organiser.create(TWO, starts_at=rfc3339(time.time() + wait)) for wait in (3600, 0.3))
    wait_for(lambda: arena.finish() or organiser.get(soon)["status"] == "finished", "the start")
    assert organiser.get(later)["status"] == "scheduled"


def test_one_with_too_few_bots_at_its_time_is_cancelled_with_the_reason(arena, organiser):
    path = organiser.create(TWO, entry="open", starts_at="2020-01-01t00:00:00+01:00")
    organiser.ok("DELETE", f"{path}/entries/bold")
    arena.schedule()
    assert (organiser.get(path)["status"], organiser.get(path)["starts_at"]) == (
        "cancelled",
        "2019-12-31T23:00:00.000Z",
    )
    assert "two bots" in organiser.get(path)["reason"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"bots": ["bold"]}, "bots"),
        ({"bots": ["bold", "BOLD"]}, "bots.1"),
        ({"bots": ["bold", "nobody"]}, "bots.1"),
        ({"games_per_match": 3}, "games_per_match"),
        ({"starts_at": "2030-01-01T09:00:00"}, "starts_at"),
        ({"starts_at": "0001-01-01T00:00:00+23:00"}, "starts_at"),
        ({"format": "knockout", "rank_by": "luck"}, "rank_by"),
        ({"starts_at": "2030-01-05T14.30Z"}, "starts_at"),
        ({"bots": ["bold"], "entry": "open", "starts_at": "2020-01-01T00:00Z"}, "starts_at"),
        ({"rounds": 1}, "rounds"),
        ({"format": "swiss", "rounds": 2}, "rounds"),
        ({"entry_code": "secret"}, "entry_code"),
        ({"seed": ""}, "seed"),
        ({"games": 10}, "games"),
    ],
)
def test_a_bad_request_names_its_field(organiser, changes, field):
    reply = organiser.call("POST", "/v1/tournaments", {"name": "Bad", "bots": TWO} | changes)
    assert (reply.status, list(reply.json["errors"])) == (422, [field])
    assert organiser.get("/v1/tournaments")["items"] == []


def test_rules_too_costly_to_play_are_refused_with_what_to_change(organiser):
    reply = organiser.call(
        "POST", "/v1/tournaments", {"name": "Long", "bots": TWO, "rules": {"opening": 10**6}}
    )
    assert reply.refusal == (422, "rules_too_costly")
    assert "Lower opening" in reply.json["errors"]["rules"][0]


def test_a_tournament_as_returned_can_be_played_again(arena):
    path = arena.play([*TWO, "random"], format="swiss", rules="five-dice")
    again = arena.user.admin.ok("POST", "/v1/tournaments", arena.user.get(path))
    arena.finish()
    assert arena.user.results(f"/v1/tournaments/{again['id']}") == arena.user.results(path)


def test_an_idempotency_key_makes_one_tournament_for_each_owner(arena, organiser):
    def post(user, name):
        return user.call(
            "POST",
            "/v1/tournaments",
            {"name": name, "bots": TWO, "rules": "zonk", "games_per_match": 2},
            Idempotency_Key="k",
        )

    first = post(organiser, "A").json["id"]
    arena.finish()  # Rules that have been played with are the same request still.
    assert post(organiser, "A").json["id"] == first
    assert post(organiser, "B").refusal == (409, "idempotency_conflict")
    assert post(arena.user.new_owner(), "B").status == 201
    assert [one["name"] for one in organiser.get("/v1/tournaments")["items"]] == ["B", "A"]


def test_open_entry(arena, organiser, new_bot):
    path, url = organiser.create([], entry="open", entry_code="7b"), new_bot().url
    guest = arena.user.new_owner()
    guest.register("one", url)
    guest.register("two", url)

    def enter(user, bot, code="7b"):
        return user.call("POST", f"{path}/entries", {"bot": bot, "entry_code": code})

    assert enter(guest, "one", None).refusal == enter(guest, "one", "7c").refusal == (403, "wrong_entry_code")
    assert enter(organiser, "one").status == enter(guest, "bold").status == 403
    assert enter(guest, "one").status == 201
    assert enter(guest, "one").refusal == enter(guest, "two").refusal == (409, "already_entered")
    assert organiser.call("POST", f"{path}/start").refusal == (409, "too_few_bots")
    guest.ok("DELETE", f"{path}/entries/one")
    assert enter(guest, "two").status == enter(organiser, "bold", None).status == 201
    assert organiser.ok("POST", f"{path}/start")["status"] == "running"
    assert (
        enter(guest, "one").refusal
        == guest.call("DELETE", f"{path}/entries/two").refusal
        == (409, "wrong_status")
    )
    arena.finish()
    assert set(organiser.standings(path)) == {"two", "bold"}


def test_an_entry_fixes_the_url_as_it_was_at_the_start(arena, organiser, new_bot):
    at_entry, at_start, afterwards = new_bot(), new_bot(), new_bot()
    for name in ("mine", "deleted"):
        organiser.register(name, at_entry.url)
    path = organiser.create(["mine", "deleted", "bold"], entry="open", games_per_match=2)
    organiser.ok("PATCH", "/v1/bots/mine", {"url": at_start.url})
    organiser.ok("DELETE", "/v1/bots/deleted")
    organiser.ok("POST", f"{path}/start")
    organiser.ok("PATCH", "/v1/bots/mine", {"url": afterwards.url})
    arena.finish()
    assert [server.count > 0 for server in (at_entry, at_start, afterwards)] == [False, True, False]


def test_cancelling_keeps_the_finished_games_and_plays_no_more(arena, organiser):
    path = organiser.create([*TWO, "random"])
    arena.schedule()
    arena.work()
    arena.schedule()
    assert organiser.ok("POST", f"{path}/cancel")["seed"]
    arena.work()
    assert [match["status"] for match in organiser.get(f"{path}/matches")["items"]] == [
        "finished",
        *["cancelled"] * 2,
    ]
    assert len(organiser.games(path)) == 4
    assert organiser.call("POST", f"{path}/cancel").refusal == (409, "wrong_status")


def test_deleting_a_running_tournament_leaves_nothing_of_it(arena, organiser, redis_server):
    path = organiser.create([*TWO, "random"])
    arena.schedule()
    arena.work()
    arena.schedule()
    organiser.ok("DELETE", path)
    arena.work()
    assert organiser.call("GET", path).status == 404
    assert not redis_server.client.keys("*tournament*")
    assert not arena.store.leases.all()[1]


@pytest.mark.parametrize("matches_played", [0, 2, 3])
def test_disqualifying_recomputes_the_standings(arena, organiser, matches_played):
    path = organiser.create(["random", *TWO])
    for _ in range(matches_played):
        arena.schedule()
        arena.work()
    arena.schedule()
    organiser.standings(path)
    organiser.ok("DELETE", f"{path}/entries/random")
    arena.work()
    arena.finish()
    standings, progress = organiser.get(f"{path}/standings"), organiser.get(path)["progress"]
    assert ([row["games"] for row in standings["standings"]], standings["disqualified"]) == (
        [4, 4],
        ["random"],
    )
    assert progress["games_done"] == progress["games_total"] == max(matches_played, 1) * 4


@pytest.mark.parametrize(
    ("kind", "matches"), [("round_robin", 10), ("gauntlet", 4), ("swiss", 6), ("knockout", 4)]
)
def test_each_format_is_played_to_its_end(arena, kind, matches):
    bots = [*TWO, "random", "max-score", "solver"]
    path = arena.play(bots, format=kind, games_per_match=2, rank_by="wins", seed="tied")
    played, rows = arena.user.get(f"{path}/matches")["items"], arena.user.results(path)
    assert [match["status"] for match in played] == ["finished"] * matches
    games = sum(match["games_done"] for match in played)
    assert sum(row["wins"] for row in rows) == games == arena.user.get(path)["progress"]["games_total"]
    if kind == "knockout":
        assert games > 2 * matches, "this seed has a tied match"
        assert rows[0]["name"] == played[-1]["winner_id"]


def test_the_largest_round_robin_is_stored_whole_and_deleted_whole(arena, redis_server, new_bot):
    url = new_bot().url
    bots = [arena.store.bots.register("admin", name=f"b{n}", url=url)[0].id for n in range(128)]
    path = arena.user.admin.create(bots, games_per_match=2)
    own = arena.store.results.tournament(path.rpartition("/")[2]).keys
    assert redis_server.client.hlen(own.open) == 128 * 127 // 2
    redis_server.client.hset(own.matches, 8127, "a match")
    redis_server.client.rpush(own.games(8127), "a game")
    arena.user.admin.ok("DELETE", path)
    assert not redis_server.client.keys("farkle:tournament:*")
