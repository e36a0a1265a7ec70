"""Gunicorn, Redis, schedulers, workers and HTTP bots, each a real process or server."""

import json
import os
import signal
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.bots import first_action
from tests.support.processes import Deployment, Process, answers
from tests.support.redis_server import RedisServer
from tests.support.specs import ROOT
from tests.support.waiting import free_port, wait_for

FLASK_BOT = """
import sys, flask
from examples.bot import decide
app = flask.Flask("bot")
app.post("/")(lambda: decide(flask.request.json))
app.run(port=int(sys.argv[1]))
"""
PLAIN_BOT = """
import sys, http.server
from examples.bot import Handler
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


@pytest.fixture(scope="module")
def shared_redis():
    with closing(RedisServer(durable=True)) as server:
        yield server


@pytest.fixture(scope="module")
def _deployed(shared_redis, tmp_path_factory):
    with closing(Deployment(shared_redis.url, tmp_path_factory.mktemp("shared"))) as deployed:
        yield deployed.start_all(workers=1)


@pytest.fixture
def shared(_deployed):
    """One deployment for several tests, with one worker. What a test adds or leaves playing ends with it."""
    admin = _deployed.user.admin
    wait_for_workers(admin, 1)
    yield _deployed
    for part in _deployed.parts:
        if part not in (_deployed.api, _deployed.scheduler, _deployed.pool):
            part.stop()
    for tournament in admin.get("/v1/tournaments")["items"]:
        if tournament["status"] == "running":
            admin.ok("POST", f"/v1/tournaments/{tournament['id']}/cancel")


def wait_for_workers(user, count):
    gauge = b"farkle_workers %d.0" % count
    wait_for(lambda: gauge in user.call("GET", "/metrics").body, "the workers", every=0.2)


def start_before_redis(deployment, redis):
    redis.kill()
    deployment.start("serve", "--port", deployment.port)
    for part in (deployment.start("scheduler"), deployment.start("worker", "--processes", 1)):
        part.wait_for_output("redis_unavailable")
    user = deployment.user
    wait_for(lambda: answers(user, "/healthz"), "the API")
    assert (user.get("/v1/score?dice=5")["score"], user.call("GET", "/readyz").status) == (50, 503)
    redis.start()


def test_parts_wait_for_redis_and_a_seed_gives_the_same_on_one_two_and_three_workers(
    deployment, own_redis, new_bot
):
    start_before_redis(deployment, own_redis)
    owner = deployment.user.new_owner()
    owner.register("example", new_bot().url)
    owner.register("hasty", new_bot(first_action).url, max_concurrency=2)
    bots, results = ["example", "hasty", "random", "bold"], []
    for workers in (1, 2, 3):
        if workers > 1:
            deployment.start("worker", "--processes", 1)
        wait_for_workers(owner, workers)
        results.append(
            owner.results(
                owner.create(bots, games_per_match=6, rules="greed", seed="same", timeout_ms=10_000)
            )
        )
    assert results[0] == results[1] == results[2]
    assert [(row["games"], row["faults"]) for row in results[0]] == [(18, 0)] * 4
    assert owner.results(owner.create(bots, games_per_match=6, rules="greed", seed="other")) != results[0]

    for _ in range(40):
        reply = owner.call("GET", "/v1/score?dice=1", X_Request_Id="mine-7")
    families = text_string_to_metric_families(owner.call("GET", "/metrics").body.decode())
    samples = {
        (one.name, one.labels.get("route")): one.value for family in families for one in family.samples
    }
    assert (samples["farkle_requests_total", "/v1/score"], samples["farkle_games_total", None]) == (
        1 + 40,
        4 * 36,
    )
    lines = [json.loads(line) for line in deployment.logs().splitlines()]
    assert sum(line.get("request_id") == reply.headers["X-Request-Id"] == "mine-7" for line in lines) == 40
    assert len({line["match_id"] for line in lines if line["event"] == "match_finished"}) == 4 * 6


def test_max_concurrency_holds_across_tournaments_pools_and_two_schedulers(shared, arena, new_bot):
    admin, server = shared.user.admin, new_bot(delay=0.002)
    second_scheduler = shared.start("scheduler")
    shared.start("worker", "--processes", 3).wait_for_output("pool_started")
    second_scheduler.wait_for_output("scheduler_started")
    bots, options = (
        ["shared", "bold", "cautious"],
        {"games_per_match": 10, "seed": "x", "timeout_ms": 10_000, "rules": "greed"},
    )
    admin.register("shared", server.url, max_concurrency=3)
    paths = [admin.create(bots, **options) for _ in range(3)]
    admin.ok("POST", f"{paths.pop()}/cancel")
    wait_for(lambda: server.count > 100, "play")
    shared.scheduler.kill()
    shared.scheduler = second_scheduler
    results = [admin.results(path) for path in paths]
    assert server.most_at_once == 3
    arena.user.admin.register("shared", new_bot().url)
    assert results == [arena.user.results(arena.play(bots, **options))] * 2


def test_a_long_tournament_cannot_starve_a_short_one_of_workers_or_of_bots(shared, new_bot):
    admin = shared.user.admin
    admin.register("wanted", new_bot().url)
    long = admin.create(["wanted", "bold"], games_per_match=500_000)
    admin.wait_for_games(long, 1)
    for short in [admin.create(bots) for bots in (["wanted", "cautious"], ["bold", "cautious"])]:
        assert admin.wait_for_end(short)["status"] == "finished"
    admin.wait_for_games(long, admin.get(long)["progress"]["games_done"] + 1)


def test_a_stalled_worker_or_redis_is_no_bots_fault_and_scoring_goes_on(shared, shared_redis, new_bot):
    admin, server = shared.user.admin, new_bot(delay=0.05)
    admin.register("mine", server.url)
    path = admin.create(["mine", "bold"], games_per_match=10)
    wait_for(lambda: server.count > 10, "play")
    for worker in shared.pool.descendants():
        worker.suspend()
    time.sleep(2.5)  # Well past the deadline of the calls in flight.
    for worker in shared.pool.descendants():
        worker.resume()
    shared_redis.process.send_signal(signal.SIGSTOP)
    assert admin.call("GET", path).refusal == (503, "storage_unavailable")
    assert admin.get("/v1/score?dice=1")["score"] == 100
    shared_redis.process.send_signal(signal.SIGCONT)
    server.delay = 0
    assert [(row["games"], row["faults"]) for row in admin.results(path)] == [(10, 0)] * 2


@contextmanager
def on_one_core(parts):
    """Confine the processes to one core, so that keeping it busy leaves the others to other tests."""
    processes = [one for part in parts for one in (psutil.Process(part.pid), *part.descendants())]
    threads = [thread.id for process in processes for thread in process.threads()]
    cores = os.sched_getaffinity(0)

    def confine(allowed):
        for thread in threads:
            with suppress(ProcessLookupError):  # A server's thread may last for only one request.
                os.sched_setaffinity(thread, allowed)

    confine({max(cores)})
    yield
    confine(cores)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can confine a process to a core.")
def test_honest_bots_on_plain_servers_have_no_faults_in_1000_games_on_a_busy_core(shared, tmp_path):
    admin, servers = shared.user.admin, []
    target = int(os.environ.get("HONEST_TARGET", 100))  # Short games keep the suite short.
    for name, script in (("plain", PLAIN_BOT), ("flask", FLASK_BOT)):
        port = free_port()
        servers.append(Process([sys.executable, "-c", script, port], tmp_path / name, cwd=ROOT))
        shared.parts.append(servers[-1])
        admin.register(name, f"http://127.0.0.1:{port}/")
    earlier = shared.pool.output.count("match_started")
    path = admin.create(["plain", "flask"], games_per_match=1000, rules={"target": target, "opening": 0})
    wait_for(lambda: shared.pool.output.count("match_started") > earlier, "the match")
    spin = "import time\nuntil = time.time() + 600\nwhile time.time() < until: pass"
    shared.parts.append(spinner := Process([sys.executable, "-c", spin], tmp_path / "busy"))
    with on_one_core([shared.pool, *servers, spinner]):
        admin.wait_for_end(path, seconds=600)
    assert [(row["games"], row["faults"]) for row in admin.results(path)] == [(1000, 0)] * 2
