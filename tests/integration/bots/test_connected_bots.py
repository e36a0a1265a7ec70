"""Bots that poll for their calls: they play as any bot does, and a lost call costs them no turn."""

import asyncio
import itertools
import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from farkle_arena.bots.attendance import Attendance
from farkle_arena.bots.remote import CallTerms
from farkle_arena.bots.slots import Caller as CallsFor
from farkle_arena.bots.slots import Slots
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots import polls
from farkle_arena.store.bots.exchange_scripts import MOST_POLLS
from farkle_arena.store.core import keys
from farkle_workers.runner import connected_bot
from farkle_workers.runner.mailbox import Mailbox
from tests.support.arena import Arena
from tests.support.polling import Poller, answer, ignore_stalls, register_connected
from tests.support.users import User, in_process
from tests.support.waiting import wait_for

OPTIONS = {"games_per_match": 2, "seed": "connected", "rules": "greed"}
NOW = {"wait_ms": 0}


def games(arena, path):
    assert arena.user.get(path)["status"] == "finished"
    return [game["steps"] for game in arena.user.games(path)]


def once(meddle):
    calls = itertools.count()
    return lambda call: meddle(call) if next(calls) == 0 else None


def faults(owner, name="nat"):
    return owner.get(f"/v1/bots/{name}/faults")["items"]


class Caller:
    """Stands where a match does, to make single calls. Each `call` returns the future of its reply."""

    def __init__(self, arena, loop, name="nat"):
        # Its calls are not whole decisions, so they are not held to the spec.
        self.owner, self.path = register_connected(User(in_process(arena.app)), name)
        self.bot_id, self._loop = self.path.split("/")[3], loop
        terms = CallTerms(CallsFor("test"), DEFAULT_RULES, 1000, 1, Slots(4), Attendance(0))
        self.bot = connected_bot.ConnectedBot(terms, self.bot_id, Mailbox(arena.store.exchange))

    def call(self, timeout=5.0, practice=False, body=b"{}"):
        return asyncio.run_coroutine_threadsafe(self.bot.send(body, timeout, practice), self._loop)

    def poll(self, *answers, wait_ms=0):
        wanted = {"answers": answers, "wait_ms": wait_ms}
        return [call["call_id"] for call in self.owner.ok("POST", self.path, wanted)["calls"]]

    def take(self):
        (call_id,) = self.poll(wait_ms=10_000)
        return call_id

    def answer(self, call_id):
        return self.poll({"call_id": call_id, "reply": 1})


def outcome(future):
    reply = future.result(10)
    if reply.failure is None:
        return "reply"
    if reply.timed_out:
        return "slept" if reply.slept else "late"
    return "unpolled" if "Nobody is polling" in reply.failure.detail else "lost"


@pytest.fixture
def loop():
    running, stop = Future(), threading.Event()

    async def wait():
        running.set_result(asyncio.get_running_loop())
        await asyncio.to_thread(stop.wait)

    thread = threading.Thread(target=asyncio.run, args=(wait(),))
    thread.start()
    yield running.result()
    stop.set()
    thread.join()


@pytest.fixture
def caller(arena, loop):
    return Caller(arena, loop)


def open_polls(redis_server, bot_id):
    return redis_server.client.zcard(keys.exchange(bot_id, "open-polls"))


def test_a_connected_bot_has_no_url_and_kinds_do_not_mix(arena, new_bot):
    admin, url = arena.user.admin, new_bot().url
    bot = admin.ok("POST", "/v1/bots", {"name": "nat", "kind": "connected"})
    admin.register("web", url)
    assert [admin.get(f"/v1/bots/{name}")["kind"] for name in ("nat", "web", "bold")] == [
        "connected",
        "http",
        "house",
    ]
    assert (bot["url"], bot["house"]) == (None, False)
    assert admin.ok("PATCH", "/v1/bots/nat", bot | {"batch_size": 2})["batch_size"] == 2
    refused = [
        admin.call("POST", "/v1/bots", {"name": "a", "kind": "connected", "url": url}),
        admin.call("POST", "/v1/bots", {"name": "a"}),
        admin.call("POST", "/v1/bots", {"name": "a", "kind": "house"}),
        admin.call("PATCH", "/v1/bots/nat", {"url": url}),
        admin.call("PATCH", "/v1/bots/nat", {"kind": "http", "url": url}),
        admin.call("PATCH", "/v1/bots/web", {"kind": "connected"}),
    ]
    assert [list(reply.json["errors"]) for reply in refused] == [
        ["url"],
        ["url"],
        ["kind"],
        ["url"],
        ["kind"],
        ["kind"],
    ]
    assert admin.call("POST", "/v1/bots/web/calls", NOW).refusal == (409, "not_connected")


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (1, 3), (1000, 1)])
def test_it_plays_the_same_games_as_over_http(arena, new_bot, batch_size, threads):
    arena.user.admin.register("web", new_bot().url)
    over_http = games(arena, arena.play(["web", "bold"], **OPTIONS))
    with Poller(*register_connected(arena.user, batch_size=batch_size), threads=threads):
        assert games(arena, arena.play(["nat", "bold"], **OPTIONS)) == over_http


def test_a_lost_call_is_sent_again_and_costs_no_turn(arena, monkeypatch):
    ignore_stalls(monkeypatch)
    owner, path = register_connected(arena.user)
    with Poller(owner, path):
        undisturbed = games(arena, arena.play(["nat", "bold"], **OPTIONS))
    with Poller(owner, path, once(lambda call: False)) as poller:
        assert games(arena, arena.play(["nat", "bold"], timeout_ms=1500, **OPTIONS)) == undisturbed
    assert poller.bodies.count(poller.bodies[0]) == 2


@pytest.mark.parametrize(
    ("meddle", "kind", "reply"),
    [
        (lambda call: time.sleep(2.2), "timeout", ""),
        (lambda call: {"call_id": call["call_id"], "late": True}, "timeout", ""),
        (lambda call: {"call_id": call["call_id"], "error": "KeyError: 'x'"}, "bad_reply", "KeyError: 'x'"),
        (lambda call: answer(call, lambda _: "x" * 70_000), "too_large", '"xxx'),
        (lambda call: answer(call, lambda _: {"type": 10**19}), "bad_reply", '{"type":1'),
        (lambda call: answer(call, lambda _: {"type": "pass"}), "illegal_action", '{"type":"pass"}'),
    ],
)
def test_a_bad_answer_is_one_fault_whose_reply_its_owner_sees(arena, monkeypatch, meddle, kind, reply):
    ignore_stalls(monkeypatch)
    owner, path = register_connected(arena.user, max_concurrency=1)
    with Poller(owner, path, once(meddle)):
        arena.play(["nat", "bold"], timeout_ms=2000, **OPTIONS)
    assert [(fault["kind"], fault["reply"][: len(reply)]) for fault in faults(owner)] == [(kind, reply)]


def test_handing_calls_back_buys_no_more_than_the_patience(impatient):
    def think_and_hand_back(call):
        time.sleep(0.05)
        return {"call_id": call["call_id"], "away": True}

    with Poller(*register_connected(impatient.user, max_concurrency=1), think_and_hand_back):
        path = impatient.play(["nat", "bold"], **OPTIONS)
    assert impatient.user.standings(path)["nat"]["forfeits"] == 2


def test_silence_is_judged_by_what_the_polls_show(arena, loop, monkeypatch):
    """All at once, since each takes some seconds."""
    ignore_stalls(monkeypatch)
    monkeypatch.setattr(connected_bot, "SLEPT_SECONDS", 1.5)

    def nobody_polls(caller):
        return [outcome(caller.call())]

    def busy_with_a_call(caller):
        first, call_id = caller.call(), caller.take()
        second = caller.call(body=b"[]")
        time.sleep(3)
        caller.answer(*caller.answer(call_id))
        return [outcome(first), outcome(second)]

    def answers_very_late(caller, sleeps=0):
        first, call_id = caller.call(timeout=0.01), caller.take()
        first.result(10)
        time.sleep(sleeps)
        caller.answer(call_id)
        return [outcome(first), outcome(caller.call(timeout=0.01))]

    def answers_after_sleeping(caller):
        return answers_very_late(caller, sleeps=1.6)

    def polls_and_never_answers(caller):
        outcomes = []
        for _ in range(2):
            call = caller.call(timeout=0.01)
            wait_for(lambda call=call: caller.poll() == [] and call.done(), "a verdict", 10)
            outcomes.append(outcome(call))
        return outcomes

    def loses_a_practice_call(caller):
        call, call_id = caller.call(timeout=60, practice=True), caller.take()
        assert caller.take() == call_id
        caller.answer(call_id)
        return [outcome(call)]

    expected = {
        nobody_polls: ["unpolled"],
        busy_with_a_call: ["reply", "reply"],
        answers_very_late: ["lost", "late"],
        answers_after_sleeping: ["lost", "slept"],
        polls_and_never_answers: ["lost", "late"],
        loses_a_practice_call: ["reply"],
    }
    with ThreadPoolExecutor(len(expected)) as threads:
        found = threads.map(lambda client: client(Caller(arena, loop, client.__name__)), expected)
        assert dict(zip(expected, found, strict=True)) == expected


def test_the_deadline_starts_when_a_call_is_handed_out(caller):
    caller.poll()
    call = caller.call(timeout=0.5)
    time.sleep(0.6)
    caller.answer(caller.take())
    assert outcome(call) == "reply"


def test_a_call_that_a_stall_made_late_is_made_again(caller, redis_server):
    call, call_id = caller.call(timeout=0.5), caller.take()
    redis_server.client.client_pause(700)
    caller.answer(call_id)
    caller.answer(caller.take())
    assert outcome(call) == "reply"


def test_no_bot_is_found_away_until_a_dead_api_has_been_replaced(loop, own_redis):
    caller = Caller(Arena(own_redis.url), loop)  # The shared arena may still be sending heartbeats.
    own_redis.client.hset(keys.POLLS_HEALTH, "beat_at", time.time() - 10)
    call = caller.call()
    time.sleep(1)
    assert not call.done()
    Store(Settings(redis_url=own_redis.url)).polls.open()
    assert outcome(call) == "unpolled"


def test_unknown_repeated_and_other_bots_answers_are_ignored(caller):
    call, call_id = caller.call(), caller.take()
    caller.poll({"call_id": call_id[:-8] + "0" * 8, "error": "old"}, {"call_id": "none", "reply": 1})
    stranger, strangers_path = register_connected(caller.owner.with_token(None), "stranger")
    stranger.ok("POST", strangers_path, {"answers": [{"call_id": call_id, "error": "not mine"}], **NOW})
    caller.poll({"call_id": call_id, "reply": 1}, {"call_id": call_id, "error": "again"})
    assert outcome(call) == "reply"


def test_code_that_has_been_replaced_neither_answers_a_call_nor_takes_one(caller):
    first = caller.call()
    (call,) = caller.owner.ok("POST", caller.path, {"version": 1})["calls"]
    caller.owner.ok("PATCH", "/v1/bots/nat", {"version": "2"})
    caller.call(body=b"[]")
    late = {"version": "1", "answers": [{"call_id": call["call_id"], "reply": {}}]}
    assert caller.owner.call("POST", caller.path, NOW | late).refusal == (409, "version_replaced")
    assert [call["body"] for call in caller.owner.ok("POST", caller.path, {"version": "2"})["calls"]] == [[]]
    assert not first.done()


def test_all_that_the_exchange_stores_expires(caller, redis_server):
    caller.call()
    caller.take()
    caller.call(body=b"[]")
    redis = redis_server.client
    wait_for(lambda: redis.keys("*:exchange:queue"), "the second call")
    wait_for(lambda: redis.exists(keys.POLLS_HEALTH), "a heartbeat")
    assert min(map(redis.ttl, [*redis.keys("*:exchange:*"), keys.POLLS_HEALTH])) > 0


def test_open_polls_are_bounded_and_end_with_their_bot(caller, redis_server, monkeypatch):
    def poll(wait_ms=30_000):
        return caller.owner.call("POST", caller.path, {"wait_ms": wait_ms})

    with ThreadPoolExecutor(MOST_POLLS) as threads:
        waiting = [threads.submit(poll) for _ in range(MOST_POLLS)]
        wait_for(lambda: open_polls(redis_server, caller.bot_id) == MOST_POLLS, "the polls")
        assert (poll().refusal, poll(0).status) == ((429, "too_many_polls"), 200)
        monkeypatch.setattr(polls, "MOST_WAITING", MOST_POLLS)
        assert poll().refusal == (503, "busy")
        caller.owner.ok("DELETE", "/v1/bots/nat")
        assert {one.result(10).refusal for one in waiting} == {(404, "not_found")}


def test_a_poll_takes_nothing_once_its_token_is_replaced(caller, redis_server):
    with ThreadPoolExecutor(1) as threads:
        poll = threads.submit(caller.owner.call, "POST", caller.path, {})
        wait_for(lambda: open_polls(redis_server, caller.bot_id), "the poll")
        caller.owner.admin.ok("POST", f"/v1/owners/{caller.owner.get('/v1/bots/nat')['owner_id']}/token")
        caller.call()
        assert poll.result(10).refusal == (401, "invalid_token")
    assert caller.owner.call("POST", caller.path, NOW).refusal == (401, "invalid_token")


def test_polls_are_neither_writes_nor_logged_but_show_the_bot_up(redis_server, caplog, capsys):
    caplog.set_level(logging.INFO)
    owner, path = register_connected(Arena(redis_server.url, max_writes_per_owner=1).user)
    assert [owner.call("POST", path, NOW).status for _ in range(4)] == [200] * 4
    assert "/calls" not in capsys.readouterr().err
    bot = owner.get("/v1/bots/nat")
    assert (bot["status"], bool(bot["seen_at"])) == ("up", True)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"wait_ms": 60_001}, "wait_ms"),
        ({"answers": [{"reply": 1}]}, "answers.0.call_id"),
        ({"answers": [{"call_id": "a", "replay": 1}]}, "answers.0.replay"),
        ({"answers": [{"call_id": "a", "error": 1}]}, "answers.0.error"),
        ({"answers": [{"call_id": "a"}] * 257}, "answers"),
    ],
)
def test_a_malformed_poll_names_its_field(arena, body, field):
    owner, path = register_connected(arena.user)
    assert list(owner.call("POST", path, body).json["errors"]) == [field]
