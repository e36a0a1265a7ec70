"""What RQ's own tools show of workers and jobs."""

import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from rq import Queue, Worker
from rq.job import Job

from farkle_arena.store.core import keys
from farkle_arena.store.core.job_serializer import JobSerializer
from tests.support.bots import is_practice
from tests.support.waiting import wait_for


def rq_info(redis_server):
    command = [sys.executable, "-m", "rq.cli", "info", "--raw", "--url", redis_server.url]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def failures(redis_server, queue_name):
    registry = Queue(queue_name, connection=redis_server.client).failed_job_registry
    jobs = Job.fetch_many(registry.get_job_ids(), redis_server.client, JobSerializer)
    return [job.latest_result().exc_string for job in jobs]


def test_rq_info_shows_a_busy_worker_and_its_executing_matches(arena, redis_server, new_bot):
    gate, shown = threading.Event(), []
    server = new_bot(misbehave=lambda handler, body: not (is_practice(body) or gate.wait(60)))
    for name in "abc":
        arena.user.admin.register(name, server.url, max_concurrency=1)
        arena.user.admin.create([name, "bold"], rules="greed", games_per_match=2, timeout_ms=30_000)

    def look_once_all_three_are_called():
        if server.count == 3:
            shown.append(rq_info(redis_server))
            # As rq-dashboard's page of workers reads it, with RQ's default serializer.
            (job,) = filter(None, (one.get_current_job() for one in Worker.all(redis_server.client)))
            assert job.get_call_string().startswith("farkle_workers.runner.tasks.run_task(")
            gate.set()
        return shown

    arena.run_until(look_once_all_three_are_called, workers=3)

    assert "queue farkle-caller 0, 3 executing, 3 finished, 0 failed" in shown[0]
    assert dict(re.findall(r"^worker (\w+) \(.*\) (\w+)", shown[0], re.M)) == {
        "caller": "busy",
        "computer": "idle",
    }


def test_a_failure_has_its_traceback_and_outlives_its_worker(arena, redis_server):
    path = arena.user.admin.create(["cautious", "bold"])
    redis_server.client.hset(keys.TournamentKeys(path.rpartition("/")[2]).checkpoints, "0", "damaged")
    arena.schedule()
    with arena.working():
        (traceback,) = wait_for(lambda: failures(redis_server, keys.worker_queue("computer")), "the failure")

    assert "match_job.py" in traceback
    assert failures(redis_server, keys.STOPPED_WORKERS_QUEUE) == [traceback]


def test_all_that_rq_keeps_of_finished_jobs_and_stopped_workers_expires(arena, redis_server):
    arena.play(["cautious", "bold"], games_per_match=2)
    redis = redis_server.client

    assert redis.keys("rq:job:*")
    assert [key for key in redis.keys("rq:*") if redis.ttl(key) < 0] == []


def test_a_job_that_would_run_code_as_it_loads_is_refused():
    with pytest.raises(pickle.UnpicklingError, match="only plain values"):
        JobSerializer.loads(pickle.dumps(("a.function", None, (Path("any object"),), {})))
