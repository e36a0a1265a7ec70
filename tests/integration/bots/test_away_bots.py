"""Bots that restart, sleep, stall or move. Being away costs nothing while their patience lasts."""

import itertools
import json
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack

import pytest

from farkle_arena.bots.terms import DEFAULT_CONCURRENCY
from farkle_arena.store.core.keys import TournamentKeys
from tests.support.bots import BotServer, example, is_practice
from tests.support.misbehaviour import hangs, outage, resets, says
from tests.support.nginx import needs_nginx, nginx
from tests.support.specs import ROOT
from tests.support.waiting import free_port

OPTIONS = {"games_per_match": 6, "seed": "away", "rules": "greed"}
PROXY = "server { listen 80; location / { proxy_pass http://127.0.0.1:%d; } }"
CRASH_AT_CALL_40 = """
let calls = 0;
require("diagnostics_channel").subscribe("http.server.request.start", () => ++calls === 40 && process.exit());
"""
TWO = ["mine", "bold"]


def games(arena, path):
    assert arena.user.get(path)["status"] == "finished"
    return [(game["names"], game["steps"]) for game in arena.user.games(path)]


def matches(arena, path):
    return {" v ".join(match["names"]): match for match in arena.user.get(f"{path}/matches")["items"]}


@pytest.fixture(scope="module")
def undisturbed(_shared_arena):
    """The games of the starter bot, when nothing disturbs it."""
    server = BotServer()
    _shared_arena.store.database.redis.flushall()
    _shared_arena.user.admin.register("mine", server.url)
    yield games(_shared_arena, _shared_arena.play(TWO, **OPTIONS))
    server.stop()


@pytest.fixture
def mine(arena, new_bot):
    server = new_bot(keep_calls=True)
    arena.user.admin.register("mine", server.url)
    return server


@pytest.mark.parametrize("status", [404, 429, 500, 502, 503, 504, 530])
def test_a_proxys_refusals_cost_nothing(arena, mine, undisturbed, status):
    mine.misbehave = outage(0.4, says(b"<html>Later</html>", status))
    assert games(arena, arena.play(TWO, **OPTIONS)) == undisturbed
    assert len(mine.practice_calls) > 1
    assert arena.user.admin.get("/v1/bots/mine/faults")["items"] == []


def test_a_bot_that_answers_500_on_some_positions_is_charged_for_each(arena, mine):
    crashed = []

    def crashes_on_hot_dice(handler, body):
        return (
            b'"hot_dice":true' in body
            and not is_practice(body)
            and (crashed.append(body), handler.reply(b"", 500))
        )

    mine.misbehave = crashes_on_hot_dice
    row = arena.user.standings(arena.play(TWO, **OPTIONS))["mine"]

    assert row["faults"] == len(crashed) == len(set(crashed)) > 0


def test_a_host_that_starts_an_instance_for_each_call_costs_nothing(arena, mine, undisturbed):
    idle_instances = []

    def starts_an_instance_if_none_is_idle(handler, body):
        try:
            idle_instances.pop()
        except IndexError:
            time.sleep(1.5)
        time.sleep(0.002)
        idle_instances.append("warm")
        return False

    mine.misbehave = starts_an_instance_if_none_is_idle

    assert games(arena, arena.play(TWO, **OPTIONS)) == undisturbed


def test_a_call_that_is_made_again_keeps_its_webhook_id(arena, mine):
    mine.misbehave = outage(0.1, says(b"", 502))
    arena.play(TWO, **OPTIONS)
    sent = [(headers["webhook-id"], body) for headers, body in mine.calls]
    assert len(sent) > len(set(sent)) == len(dict(sent)) == len({body for _, body in sent})


def test_a_bot_that_is_back_at_once_plays_on_in_all_its_matches(arena, mine):
    """Only the match whose call failed is paused. The others merely skip a turn in the bot's line."""
    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"max_concurrency": 1})
    mine.misbehave = outage(0.01, says(b"", 502))
    path = arena.user.admin.create([*TWO, "cautious"], format="gauntlet", **OPTIONS | {"games_per_match": 2})
    arena.finish(seconds=20, workers=2)
    assert arena.user.standings(path)["mine"]["faults"] == 0


def test_retry_after_is_heeded(arena, mine):
    refused_at, woken_at = [], []

    def refuses_once(handler, body):
        if refused_at and is_practice(body):
            woken_at.append(time.monotonic())
        if refused_at or is_practice(body):
            return False
        refused_at.append(time.monotonic())
        return handler.reply(b"", 429, Retry_After=2)

    mine.misbehave = refuses_once
    arena.play(TWO, **OPTIONS)
    assert woken_at[0] - refused_at[0] > 1.9


def test_a_bot_that_takes_far_longer_than_the_deadline_to_wake_loses_nothing(arena, mine, undisturbed):
    awake_at = time.monotonic() + 2
    mine.misbehave = lambda handler, body: bool(time.sleep(max(awake_at - time.monotonic(), 0)))
    assert games(arena, arena.play(TWO, timeout_ms=500, **OPTIONS)) == undisturbed
    assert len(mine.practice_calls) == DEFAULT_CONCURRENCY


def test_a_bot_is_woken_again_after_a_quiet_spell(arena, mine, new_bot, monkeypatch):
    monkeypatch.setattr("farkle_arena.bots.attendance.QUIET_SECONDS", 0.5)
    slow = new_bot(misbehave=outage(0.1, lambda handler, body: bool(time.sleep(0.8))))
    arena.user.admin.register("slow", slow.url, max_concurrency=1)
    rows = arena.user.standings(arena.play(["mine", "slow"], timeout_ms=5000, **OPTIONS))
    assert len(mine.practice_calls) > 1
    assert [row["faults"] for row in rows.values()] == [0, 0]


def test_a_stall_costs_the_turns_in_flight_and_no_game(arena, mine):
    mine.misbehave = outage(2, lambda handler, body: bool(time.sleep(2)))
    row = arena.user.standings(arena.play(TWO, timeout_ms=400, **OPTIONS))["mine"]
    assert 1 <= row["faults"] <= 4
    assert row["forfeits"] == 0


def test_the_others_play_on_while_a_bot_is_down_and_it_loses_nothing(arena, mine, new_bot):
    arena.user.admin.register("other", new_bot().url)
    bots = ["mine", "other", "bold"]
    expected = games(arena, arena.play(bots, **OPTIONS))
    mine.misbehave = outage(3600, resets)
    path = arena.user.admin.create(bots, **OPTIONS)
    arena.run_until(lambda: matches(arena, path)["other v bold"]["status"] == "finished")
    assert matches(arena, path)["mine v other"]["status"] != "finished"
    mine.misbehave = None
    arena.finish()
    assert games(arena, path) == expected


@pytest.mark.parametrize("wrong", ["port", 308, 404])
def test_a_wrong_url_that_is_mended_after_the_start_costs_nothing(arena, mine, undisturbed, new_bot, wrong):
    nobody = new_bot(misbehave=says(b"Not here", wrong))
    if wrong == "port":
        nobody.stop()
    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"url": nobody.url})
    path, bot_id = arena.user.admin.create(TWO, **OPTIONS), arena.user.get("/v1/bots/mine")["id"]
    arena.run_until(lambda: arena.store.presence.of([bot_id])[bot_id].status == "away")
    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"url": mine.url})
    arena.finish()
    assert games(arena, path) == undisturbed


def test_a_new_url_is_not_taken_up_while_the_old_one_answers(arena, mine, undisturbed, new_bot):
    path, other = arena.user.admin.create(TWO, **OPTIONS), new_bot(keep_calls=True)
    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"url": other.url})
    arena.finish()
    assert (other.calls, other.practice_calls) == ([], [])
    assert games(arena, path) == undisturbed


def patience_spent(arena):
    """By the first entrant of the one running tournament."""
    (work,) = arena.store.backlog.running()
    return float(arena.store.database.redis.hget(TournamentKeys(work.tournament_id).waited, 0))


def test_a_dead_bot_forfeits_last_and_is_waited_for_once(impatient, new_bot):
    dead, slow = new_bot(misbehave=resets), new_bot(delay=0.01)
    for name, server in (("dead", dead), ("slow", slow)):
        impatient.user.admin.register(name, server.url, max_concurrency=1)
    path = impatient.user.admin.create(["dead", "slow", "bold", "cautious"], **OPTIONS)

    def only_its_matches_are_left():
        calls = dead.count
        left = [name for name, match in matches(impatient, path).items() if match["status"] != "finished"]
        assert not calls or all("dead" in name for name in left)
        return calls

    impatient.run_until(only_its_matches_are_left)
    impatient.finish()
    assert impatient.user.standings(path)["dead"]["forfeits"] == 18
    assert 2 * 10 <= dead.count < 2 * 20  # Each is sent twice. It fails ten in a row once, not in each match.


def test_a_bot_that_is_back_before_the_end_forfeits_nothing_though_its_patience_is_spent(impatient, new_bot):
    late, slow = new_bot(misbehave=resets), new_bot(delay=0.2)
    for name, server in (("late", late), ("slow", slow)):
        impatient.user.admin.register(name, server.url)
    path = impatient.user.admin.create(["late", "slow", "bold"], **OPTIONS)
    impatient.run_until(lambda: impatient.store.backlog.running()[0].away.get(0))
    late.misbehave, slow.delay = None, 0
    impatient.finish()
    assert [(row["games"], row["faults"]) for row in impatient.user.results(path)] == [(12, 0)] * 3


@pytest.mark.parametrize(
    "misbehave", [hangs, lambda handler, body: bool(time.sleep(0.4))], ids=["hung", "late"]
)
def test_a_bot_that_is_never_in_time_forfeits_after_ten_failures_and_one_for_each_match(
    impatient, new_bot, misbehave
):
    server = new_bot(misbehave=misbehave)
    impatient.user.admin.register("mine", server.url, max_concurrency=1)
    path = impatient.play(["mine", "bold", "cautious", "random"], format="gauntlet", timeout_ms=50, **OPTIONS)
    assert impatient.user.standings(path)["mine"]["forfeits"] == 18
    assert server.count <= 10 + 3


def test_saying_that_it_is_away_buys_a_bot_no_more_than_its_patience(impatient, new_bot):
    thought_about = set()

    def thinks_first(handler, body):
        if is_practice(body) or body in thought_about:
            return False
        thought_about.add(body)
        return handler.reply(b"", 503)

    impatient.user.admin.register("mine", new_bot(misbehave=thinks_first).url, max_concurrency=1)
    row = impatient.user.standings(impatient.play(TWO, **OPTIONS))["mine"]
    assert row["forfeits"] == 6


def test_an_error_status_buys_no_more_thinking_time_than_its_patience(impatient, new_bot):
    thought_about, must_fail = set(), []

    def thinks_and_feigns_an_outage(handler, body):
        if is_practice(body):
            return bool(must_fail) and (must_fail.pop(), handler.reply(b"", 500))
        if body in thought_about:
            return False
        thought_about.add(body)
        must_fail.append("the next practice call")
        return handler.reply(b"", 500)

    server = new_bot(misbehave=thinks_and_feigns_an_outage)
    impatient.user.admin.register("mine", server.url, max_concurrency=1)

    assert impatient.user.standings(impatient.play(TWO, **OPTIONS))["mine"]["forfeits"] == 6


def test_an_absence_costs_patience_even_if_it_is_over_before_the_match_has_paused(impatient, new_bot):
    thought_about, calls = set(), itertools.count()

    def puts_off_one_call_while_another_runs(handler, body):
        if is_practice(body) or body in thought_about:
            return False
        thought_about.add(body)
        return handler.reply(b"", 503) if next(calls) % 2 else bool(time.sleep(0.3))

    server = new_bot(misbehave=puts_off_one_call_while_another_runs)
    impatient.user.admin.register("mine", server.url, max_concurrency=2)
    impatient.user.admin.create(TWO, **OPTIONS)
    impatient.run_until(lambda: len(thought_about) > 6)
    assert patience_spent(impatient) > 0.3


def test_thinking_and_then_hanging_up_costs_patience(impatient, new_bot):
    def hangs_up_once(handler, body):
        return server.count == 1 and (time.sleep(0.3) or resets(handler, body))

    server = new_bot(misbehave=hangs_up_once)
    impatient.user.admin.register("mine", server.url, max_concurrency=1)
    impatient.user.admin.create(TWO, **OPTIONS)
    impatient.run_until(lambda: server.count > 1)
    assert patience_spent(impatient) > 0.3


def test_calls_that_fail_together_count_once(arena, new_bot):
    together = threading.Barrier(16)
    calls = itertools.count()

    def fails_sixteen_at_once(handler, body):
        if is_practice(body) or next(calls) >= 16:
            return False
        together.wait(10)
        return handler.reply(b"", 500)

    arena.user.admin.register("mine", new_bot(misbehave=fails_sixteen_at_once).url, max_concurrency=16)
    row = arena.user.standings(arena.play(TWO, games_per_match=20, rules="greed", timeout_ms=10_000))["mine"]
    assert (row["faults"], row["forfeits"]) == (16, 0)


def test_a_practice_call_is_an_ordinary_decision_that_is_never_scored(arena, mine, undisturbed):
    mine.decide = lambda request: {"type": "pass"} if request["practice"] else example(request)
    assert games(arena, arena.play(TWO, **OPTIONS)) == undisturbed
    _, body = mine.practice_calls[0]
    assert json.loads(body).keys() == json.loads(mine.calls[0][1]).keys()


@needs_nginx
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_bot_restarts_for_two_seconds_behind_nginx_and_loses_nothing(
    arena, undisturbed, tmp_path
):
    port, crash = free_port(), tmp_path / "crash.cjs"
    crash.write_text(CRASH_AT_CALL_40)
    with ExitStack() as stack:

        def start(*options):
            command = ["node", *options, ROOT / "examples" / "bot.js", str(port)]
            bot = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(bot.kill)
            bot.stdout.readline()
            return bot

        bot = start("--require", crash)
        arena.user.admin.register("mine", stack.enter_context(nginx(PROXY % port)))
        path = arena.user.admin.create(TWO, **OPTIONS)
        arena.run_until(lambda: bot.poll() is not None)
        back_at = time.monotonic() + 2
        arena.run_until(lambda: time.monotonic() > back_at)
        start()
        arena.finish()
        assert games(arena, path) == undisturbed
