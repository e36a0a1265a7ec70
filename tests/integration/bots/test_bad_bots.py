"""Each way to be a bad bot, on a real server. It costs that bot alone."""

import gzip
import itertools
import json
import time

import pytest

from tests.support.arena import Arena
from tests.support.bots import example, never_bank
from tests.support.misbehaviour import hangs, resets, says

TIMEOUT_MS = 300


def drips(handler, body):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
    for _ in range(1000):
        handler.wfile.write(b" ")
        time.sleep(0.02)


def streams(start, piece):
    def misbehave(handler, body):
        handler.wfile.write(start)
        for _ in range(100_000):
            handler.wfile.write(piece)

    return misbehave


def compresses(handler, body):
    action = json.dumps(example(json.loads(body))).encode()
    handler.reply(gzip.compress(action + b" " * 1_000_000), Content_Encoding="gzip")


BAD_BOTS = {
    "hangs": (hangs, "timeout"),
    "drips": (drips, "timeout"),
    "endless body": (streams(b"HTTP/1.1 200 OK\r\n\r\n", b" " * 8192), "too_large"),
    "endless headers": (streams(b"HTTP/1.1 200 OK\r\n", b"X-Padding: %s\r\n" % (b"x" * 8000)), "too_large"),
    "compresses": (compresses, "bad_reply"),
    "redirects": (says(b"", 307, Location="/elsewhere"), "bad_status"),
    "crashes": (says(b"x" * 100_000, 500), "bad_status"),
    "resets": (resets, "unreachable"),
    "not HTTP": (streams(b"", b"SSH-2.0\r\n"), "bad_reply"),
    "HTML": (says(b"<html>Hello</html>"), "bad_reply"),
    "nested": (says(b"[" * 30_000 + b"]" * 30_000), "bad_reply"),
    "no action": (says(b'{"move": "bank"}'), "bad_reply"),
    "illegal": (says(b'{"type": "bank", "keep": [2, 3]}'), "illegal_action"),
}


@pytest.fixture
def arena(impatient):
    return impatient


@pytest.mark.parametrize("name", BAD_BOTS)
def test_a_bad_bot_forfeits_and_its_owner_sees_why(arena, new_bot, name):
    misbehave, kind = BAD_BOTS[name]
    admin, bad = arena.user.admin, new_bot(misbehave=misbehave)
    admin.register("bad", bad.url)
    admin.register("honest", new_bot().url)
    timeout_ms = TIMEOUT_MS if kind == "timeout" else 5000
    # The games are long, so that none is won before the bad bot has had its three faults.
    path = arena.play(["bad", "honest"], rules="farkle", games_per_match=20, timeout_ms=timeout_ms)
    rows, faults = admin.standings(path), admin.get("/v1/bots/bad/faults")["items"]
    assert [rows["honest"][field] for field in ("wins", "faults", "forfeits")] == [20, 0, 0]
    assert (rows["bad"]["forfeits"], rows["bad"]["skill"] < 0.2) == (20, True)
    assert 10 <= rows["bad"]["faults"] <= 60
    assert {(fault["kind"], fault["reply"]) for fault in faults} == {(kind, None)}
    assert {step["fault"] for game in admin.games(path) for step in game["steps"]} == {kind, None}


def test_a_bot_that_never_banks_loses_without_a_fault(arena, new_bot):
    arena.user.admin.register("greedy", new_bot(never_bank).url)
    row = arena.user.standings(arena.play(["greedy", "cautious"]))["greedy"]
    assert (row["losses"], row["faults"]) == (4, 0)


def test_a_fault_loses_one_turn_the_bot_is_told_and_its_owner_sees_the_reply(arena, new_bot):
    calls = itertools.count()
    server = new_bot(
        lambda one: {"type": "pass"} if not one["practice"] and next(calls) == 20 else example(one),
        keep_calls=True,
    )
    arena.user.admin.register("mine", server.url, max_concurrency=1)
    path = arena.play(["mine", "bold"], games_per_match=2)
    (fault,) = arena.user.admin.get("/v1/bots/mine/faults")["items"]
    assert (fault["status"], fault["reply"]) == (200, '{"type": "pass"}')
    assert (fault["request"], "bank or roll" in fault["detail"]) == (json.loads(server.calls[20][1]), True)
    assert [body.count(b'"last_fault":"illegal_action"') for _, body in server.calls].count(1) == 1
    (step,) = [step for step in arena.user.games(path)[fault["game"]]["steps"] if step["fault"]]
    assert (step["action"], step["events"][0]["type"], step["luck"], step["cost"] > 0) == (
        None,
        "farkled",
        0,
        True,
    )


def test_a_reply_stays_hidden_for_a_new_url_that_has_not_played(arena, new_bot):
    admin = arena.user.admin
    admin.register("mine", new_bot().url)
    arena.play(["mine", "bold"], games_per_match=2)
    admin.ok("PATCH", "/v1/bots/mine", {"url": new_bot(misbehave=says(b'{"type": "payroll"}')).url})
    arena.play(["mine", "bold"], games_per_match=2)
    faults = admin.call("GET", "/v1/bots/mine/faults")
    assert faults.json["items"]
    assert b"payroll" not in faults.body


def test_a_broken_connection_is_retried_at_no_charge(redis_server, new_bot):
    arena, seen = Arena(redis_server.url, bot_wait_seconds=0), set()

    def resets_the_first_time(handler, body):
        handler.close_connection = True  # On a kept connection the transport would retry by itself.
        if body in seen:
            return handler.reply(json.dumps(example(json.loads(body))).encode(), Connection="close")
        seen.add(body)
        return resets(handler, body)

    arena.user.admin.register("mine", new_bot(misbehave=resets_the_first_time).url)
    assert arena.user.standings(arena.play(["mine", "bold"], games_per_match=2))["mine"]["faults"] == 0
    assert seen


def test_a_batch_of_the_wrong_length_is_one_failed_call(arena, new_bot):
    server = new_bot(misbehave=says(b"[]"), keep_calls=True)
    arena.user.admin.register("mine", server.url, batch_size=2, max_concurrency=1)
    row = arena.user.standings(arena.play(["mine", "bold"], games_per_match=40))["mine"]
    sizes = [len(json.loads(body)) for _, body in server.calls]  # A batch does not wait to be full.
    assert max(sizes) == 2
    assert (server.count, row["faults"], row["forfeits"]) == (10, sum(sizes), 40)


def test_one_illegal_action_in_a_batch_costs_one_game_a_turn(arena, new_bot):
    calls = itertools.count()
    server = new_bot(
        lambda request: {"type": "pass"} if not request["practice"] and next(calls) == 3 else example(request)
    )
    arena.user.admin.register("mine", server.url, batch_size=10)
    assert arena.user.standings(arena.play(["mine", "bold"], games_per_match=10))["mine"]["faults"] == 1


@pytest.mark.parametrize("games", [2, 40])
def test_if_both_bots_are_down_both_lose(arena, new_bot, games):
    for name in ("one", "two"):
        arena.user.admin.register(name, new_bot(misbehave=says(b"", 502)).url)
    rows = arena.user.results(arena.play(["one", "two"], games_per_match=games, seed="down"))
    assert [(row["wins"], row["losses"], row["forfeits"]) for row in rows] == [(0, games, games)] * 2
