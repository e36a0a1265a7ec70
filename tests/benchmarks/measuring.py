"""What the benchmarks share."""

import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median

from tests.support.processes import Deployment, Process
from tests.support.redis_server import RedisServer
from tests.support.specs import ROOT
from tests.support.waiting import free_port


def row(work, measured, baseline, ratio, at_least=None, at_most=None):
    target = f"at least {at_least}×" if at_least else f"at most {at_most}×"
    met = ratio >= at_least if at_least else ratio <= at_most
    return {
        "work": work,
        "measured": measured,
        "baseline": baseline,
        "ratio": ratio,
        "target": target,
        "met": met,
    }


def alternating(rounds, **runs):
    """Each run's median, taking turns so that a noisy machine slows them alike."""
    results = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {name: median(result[name] for result in results) for name in runs}


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="farkle-bench-") as folder:
        yield Path(folder)


@contextmanager
def running(module, *arguments):
    """One of the benchmarks' servers, in a process of its own. Yields its port."""
    with scratch() as folder:
        port = free_port()
        command = [sys.executable, "-m", f"tests.benchmarks.{module}", port, *arguments]
        server = Process(command, folder / "log", cwd=ROOT)
        try:
            server.wait_for_output("Listening")
            yield port
        finally:
            server.kill()


@contextmanager
def deployed(workers):
    with ExitStack() as stack:
        redis = stack.enter_context(closing(RedisServer(durable=True)))
        deployment = stack.enter_context(closing(Deployment(redis.url, stack.enter_context(scratch()))))
        deployment.redis = redis
        yield deployment.start_all(workers)


def played(admin, bots, rules="farkle", **options):
    """Play a tournament. Returns its path, and how long it took by the arena's own clock."""
    path = admin.create(bots, rules=rules, **options)
    while not (tournament := admin.get(path))["ended_at"]:
        time.sleep(0.5)
    assert tournament["status"] == "finished"
    assert not any(standing["faults"] for standing in admin.standings(path).values())
    return path, seconds_of(tournament)


def seconds_of(tournament):
    start, end = (datetime.fromisoformat(tournament[moment]) for moment in ("started_at", "ended_at"))
    return (end - start).total_seconds()
