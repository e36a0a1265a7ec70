"""Nobody can harm another owner's bot, and an outage in front of a bot does not ruin its rating."""

import json
import time

import pytest

from tests.support.bots import example
from tests.support.ladders import Entrant, shorten
from tests.support.misbehaviour import says


@pytest.fixture
def lent(arena, new_bot, monkeypatch):
    """A bot on the ladder, which takes one call at a time."""
    shorten(monkeypatch)
    return Entrant(arena, new_bot(keep_calls=True), "lent", max_concurrency=1)


@pytest.fixture
def stranger(arena):
    return arena.user.new_owner()


def ended(user, path):
    return user.get(path)["ended_at"]


def run_for(arena, seconds):
    until = time.monotonic() + seconds
    arena.run_until(lambda: time.monotonic() > until, workers=8)


def calls_to(server):
    return len(server.calls) + len(server.practice_calls)


@pytest.mark.parametrize("status", [404, 500, 530])
def test_a_ladder_bot_whose_tunnel_closes_is_paused_with_its_rating(arena, lent, status):
    arena.run_until(lambda: lent.games >= 4)
    lent.server.misbehave = says(b"<html>No tunnel</html>", status)
    arena.run_until(lambda: lent.paused)

    assert lent.entry["rating"] > 1000
    assert lent.owner.get(f"/v1/bots/{lent.id}/faults")["items"] == []


def test_a_borrowed_bot_gets_the_ladders_deadline(arena, lent, stranger):
    lent.server.delay = 0.02
    path = stranger.create(
        ["lent", "bold"], rules={"target": 500, "opening": 0}, games_per_match=2, timeout_ms=10
    )
    arena.run_until(lambda: ended(stranger, path), workers=8)

    assert stranger.standings(path)["lent"]["faults"] == 0
    assert {json.loads(body)["timeout_ms"] for _, body in lent.server.calls} == {1000}
    assert lent.server.most_at_once == 1


def test_a_bot_is_lent_to_three_tournaments_at_once_and_its_owner_is_not_limited(arena, lent, stranger):
    wanted = {"name": "Loan", "bots": ["lent", "bold"], "games_per_match": 2}
    first, *_ = (arena.user.new_owner().create(["lent", "bold"]) for _ in range(3))

    assert stranger.call("POST", "/v1/tournaments", wanted).refusal == (409, "too_many_loans")
    lent.owner.create(["lent", "bold"])
    arena.user.admin.ok("POST", f"{first}/cancel")
    stranger.ok("POST", "/v1/tournaments", wanted)


def test_a_borrowed_bot_serves_its_owners_tournament_first(arena, lent, stranger):
    lent.server.delay = 0.002
    for _ in range(3):
        stranger.create(["lent", "bold"], rules="greed", games_per_match=1000)
    arena.run_until(lambda: sum(b"greed" in body for _, body in lent.server.calls) > 50, workers=8)
    own = lent.owner.create(["lent", "bold"], rules="kingdom-come", games_per_match=12)
    arena.run_until(lambda: ended(stranger, own), workers=8)

    rules = [json.loads(body)["state"]["rules"]["base"] for _, body in lent.server.calls]
    meanwhile = rules[rules.index("kingdom-come") : len(rules) - rules[::-1].index("kingdom-come")]
    assert meanwhile.count("greed") < meanwhile.count("kingdom-come") / 4


def test_strangers_tournaments_do_not_push_out_the_owners_faults(arena, lent, monkeypatch):
    monkeypatch.setattr("farkle_arena.store.bots.faults.TOURNAMENTS_KEPT", 3)
    lent.server.decide = lambda request: example(request) if request["practice"] else {"type": "pass"}
    own = lent.owner.create(["lent", "bold"], games_per_match=2)
    arena.run_until(lambda: ended(lent.owner, own), workers=8)
    loans = [arena.user.new_owner().create(["lent", "bold"], games_per_match=2) for _ in range(3)]
    arena.run_until(lambda: all(ended(lent.owner, path) for path in loans), workers=8)

    assert lent.owner.get(f"/v1/bots/lent/faults?tournament={own.rpartition('/')[2]}")["items"]


def test_timeouts_do_not_pile_calls_on_a_bot(impatient, new_bot):
    arena, server = impatient, new_bot(delay=0.2)
    owner = arena.user.new_owner()
    owner.register("slow", server.url, max_concurrency=1)
    for _ in range(3):
        owner.create(["slow", "bold"], games_per_match=2, timeout_ms=10)
    arena.finish(workers=8)

    assert server.count >= 3
    assert server.most_at_once == 1


@pytest.mark.parametrize("deletes", [False, True], ids=["leaves", "is deleted"])
def test_leaving_the_ladder_ends_the_loan_with_no_forfeits(arena, lent, stranger, deletes):
    lent.server.delay = 0.02
    path = stranger.create(["lent", "bold", "cautious"], rules="greed", games_per_match=30)
    arena.run_until(lambda: lent.server.count > 20, workers=8)
    lent.owner.ok("DELETE", f"/v1/bots/{lent.id}" if deletes else lent.path)
    arena.finish(workers=8)

    rows = stranger.standings(path)
    assert [(rows[name]["games"], rows[name]["forfeits"]) for name in ("bold", "cautious")] == [(30, 0)] * 2
    assert [one["name"] for one in stranger.get(path)["entrants"] if one["withdrawn"]] == ["lent"]
    assert lent.server.count < 500  # All its games would take over twice as many calls.


@pytest.mark.parametrize("deleted", ["bot", "bot that is away", "tournament"])
def test_after_a_delete_the_url_is_not_called(arena, new_bot, deleted):
    owner, server = arena.user.new_owner(), new_bot(delay=0.05, keep_calls=True)
    if deleted == "bot that is away":
        server.misbehave = says(b"", 503)
    owner.register("mine", server.url)
    path = owner.create(["mine", "bold"], games_per_match=2000)
    deleted_at = []

    def has_been_left_alone():
        if not deleted_at and calls_to(server) > 4:
            owner.ok("DELETE", path if deleted == "tournament" else "/v1/bots/mine")
            deleted_at.append(time.monotonic())
        return deleted_at and time.monotonic() > deleted_at[0] + 2.5

    arena.run_until(has_been_left_alone)
    calls = calls_to(server)
    run_for(arena, 1)

    assert calls_to(server) == calls
