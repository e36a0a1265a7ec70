"""One worker process plays many matches, and no bot, name or rule set holds up the others."""

import threading
from dataclasses import replace
from unittest.mock import patch

import pytest

from farkle_arena.store.tournaments.records import pack_tournament
from farkle_arena.store.work.leased_task import LeasedTask
from farkle_arena.wire import read_rules
from tests.support.bots import is_practice

SHORT = {"rules": "greed", "games_per_match": 2, "timeout_ms": 30_000}


def ended(arena, path):
    return lambda: arena.user.get(path)["status"] == "finished"


@pytest.fixture
def gate():
    """Bots and look-ups wait for it. It opens when the test ends, at the latest."""
    opened = threading.Event()
    yield opened
    opened.set()


def held_at(gate, new_bot):
    return new_bot(misbehave=lambda handler, body: not (is_practice(body) or gate.wait(60)))


def test_one_process_has_a_hundred_matches_in_flight(arena, new_bot, gate):
    server = held_at(gate, new_bot)
    bots = [arena.user.admin.register(f"bot {n}", server.url, max_concurrency=1)["id"] for n in range(60)]
    arena.user.admin.create(bots, **SHORT)

    def a_hundred():
        matches = [
            lease for lease in arena.store.leases.all()[1] if lease.claimed and lease.task.kind == "match"
        ]
        if full := len(matches) >= 100 and server.count >= 50:
            gate.set()
        return full

    arena.run_until(a_hundred, seconds=25, workers=256)


def test_a_short_tournament_does_not_wait_for_the_calls_of_one_that_makes_way(arena, new_bot, gate):
    admin, slow = arena.user.admin, held_at(gate, new_bot)
    admin.register("slow", slow.url)
    admin.register("quick", new_bot().url)
    long, short = admin.create(["slow", "bold"], **SHORT), []

    def the_short_one_has_ended():
        if slow.count and not short:
            short.append(admin.create(["quick", "bold"], **SHORT))
        if done := short and ended(arena, short[0])():
            assert admin.get(long)["progress"]["games_done"] == 0
            gate.set()
        return done

    arena.run_until(the_short_one_has_ended, seconds=25)
    arena.finish()
    assert [row["faults"] for row in admin.results(long)] == [0, 0]


def test_a_match_that_waits_for_its_bot_keeps_its_lease_and_writes_nothing_else(arena, new_bot, gate):
    arena.user.admin.register("mine", held_at(gate, new_bot).url)
    path = arena.user.admin.create(["mine", "bold"], **SHORT)
    written = {}  # How often the match had been saved, as each renewal after its first save was seen.

    def renewed_four_times():
        for lease in arena.store.leases.all()[1]:
            if saves and lease.task.kind == "match":
                written.setdefault(lease.expires_at, len(saves))
        if done := len(written) >= 4:
            gate.set()
        return done

    saves, save_match = [], LeasedTask.save_match
    with patch.object(LeasedTask, "save_match", lambda *given: saves.append(1) or save_match(*given)):
        arena.run_until(renewed_four_times, seconds=25)
    assert list(written.values()) == [1, 1, 1, 1]
    arena.finish()
    assert [row["faults"] for row in arena.user.results(path)] == [0, 0]


def test_a_costly_match_from_an_older_release_keeps_its_lease_and_is_dropped_when_deleted(
    arena, redis_server
):
    admin = arena.user.admin
    costly = admin.create(["solver", "max-score"], games_per_match=2)
    tournament = arena.store.results.tournament(costly.rpartition("/")[2])
    singles = {"1": 100, "2": 20, "3": 30, "4": 40, "5": 50}
    rules = read_rules({"target": 1_000_000, "scoring": {"single": singles}})
    redis_server.client.hset(
        tournament.keys.head, "record", pack_tournament(replace(tournament, rules=rules))
    )
    cheap, leases = admin.create(["cautious", "bold"]), {}

    def renewed_and_then_gone():
        own = [lease for lease in arena.store.leases.all()[1] if lease.task.subject_id == tournament.id]
        leases.update({lease.expires_at: lease.token for lease in own})
        if len(leases) >= 3 and ended(arena, cheap)() and admin.call("GET", costly).status == 200:
            admin.ok("DELETE", costly)
        return len(leases) >= 3 and not own

    arena.run_until(renewed_and_then_gone, seconds=30, workers=4)
    assert len(set(leases.values())) == 1


def test_a_slow_resolver_holds_up_no_other_match_and_no_close(arena, new_bot, gate, monkeypatch):
    admin, server, asked = arena.user.admin, new_bot(), threading.Event()
    admin.register("named", server.url.replace("127.0.0.1", "localhost"))
    admin.register("numbered", server.url)

    def look_up(host):
        if host == "localhost":
            asked.set()
            gate.wait(60)
        return ["127.0.0.1"]

    monkeypatch.setattr("farkle_arena.bots.http_client.look_up", look_up)
    waiting, other = (admin.create([name, "bold"], **SHORT) for name in ("named", "numbered"))
    arena.run_until(lambda: asked.is_set() and ended(arena, other)(), seconds=25, workers=2)
    assert arena.store.leases.all()[1] == []  # The worker has stopped, with the look-up still under way.
    gate.set()
    arena.finish()
    assert [row["faults"] for row in admin.results(waiting)] == [0, 0]


def test_a_tick_reads_no_open_matches_that_it_has_read_before(arena, new_bot, monkeypatch):
    url = new_bot().url
    path = arena.user.admin.create(
        [arena.user.admin.register(f"bot {n}", url)["id"] for n in range(5)], **SHORT
    )
    read, open_tasks = [], arena.store.backlog.open_tasks
    monkeypatch.setattr(arena.store.backlog, "open_tasks", lambda one: read.append(one) or open_tasks(one))
    arena.run_until(ended(arena, path), workers=4)
    assert len(read) == 1


def test_the_ping_of_a_bot_that_is_deleted_meanwhile_is_dropped(arena, new_bot):
    bot_id = arena.user.admin.register("mine", new_bot().url)["id"]
    arena.store.presence.request_pings([bot_id])
    arena.user.admin.ok("DELETE", "/v1/bots/mine")
    arena.schedule()
    arena.work()
    assert arena.store.backlog.pings() == []
