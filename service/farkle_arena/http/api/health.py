"""Health checks and Prometheus metrics."""

import os
from collections.abc import Iterator
from typing import TypedDict

from flask import Response
from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from redis.exceptions import RedisError

from farkle_arena.game.game import FAULT_KINDS
from farkle_arena.http.serving.context import store
from farkle_arena.http.serving.observing import DURATIONS, REQUESTS
from farkle_arena.http.serving.problems import as_problem
from farkle_arena.store.core import meters
from farkle_arena.store.core.errors import Refusal
from farkle_arena.system.latency import milliseconds_of
from farkle_arena.views.workload import workload

from .smorest import Blueprint

blueprint = Blueprint("health", "For whoever runs the arena.")

_LATENCY_BOUNDS = (0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, float("inf"))


class HealthView(TypedDict):
    status: str


class ArenaCollector(Collector):
    """Workers may be on any machine, so their metrics are kept in Redis, in the commits that save games."""

    def collect(self) -> Iterator[Metric]:
        try:
            metrics = list(self._from_redis())
        except (RedisError, Refusal) as error:
            as_problem(error)
            metrics = []
        yield GaugeMetricFamily("farkle_redis_up", "Whether Redis answers.", bool(metrics))
        yield from metrics

    def _from_redis(self) -> Iterator[Metric]:
        load, counters = workload(store()), store().meters.counters()
        yield GaugeMetricFamily("farkle_tournaments_running", "Tournaments being played.", len(load.waiting))
        yield GaugeMetricFamily("farkle_matches_running", "Matches that have a worker.", load.playing.total())
        yield GaugeMetricFamily(
            "farkle_queue_depth", "Matches waiting for a worker or a bot.", load.waiting.total()
        )
        yield GaugeMetricFamily("farkle_workers", "Worker processes that call bots.", load.calling_workers)
        yield GaugeMetricFamily("farkle_scheduler_up", "Whether a scheduler is running.", load.has_scheduler)
        yield CounterMetricFamily("farkle_games", "Games finished.", counters.get(meters.GAMES, 0))
        faults = CounterMetricFamily("farkle_faults", "Faults charged to bots.", labels=["kind"])
        for kind in FAULT_KINDS:
            faults.add_metric([kind], counters.get(meters.FAULTS + kind, 0))
        yield faults
        yield _latency(counters)


def _latency(counters: dict[str, int]) -> Metric:
    calls = [
        (milliseconds_of(int(name.removeprefix(meters.LATENCY_BUCKET))) / 1000, count)
        for name, count in counters.items()
        if name.startswith(meters.LATENCY_BUCKET)
    ]
    buckets = [
        (str(bound).replace("inf", "+Inf"), sum(count for seconds, count in calls if seconds <= bound))
        for bound in _LATENCY_BOUNDS
    ]
    total = counters.get(meters.LATENCY_MICROSECONDS, 0) / 1e6
    return HistogramMetricFamily(
        "farkle_bot_latency_seconds", "How long bots take to answer.", buckets, total
    )


@blueprint.operation("GET", "/healthz")
def get_health() -> HealthView:
    """The process is up"""
    return {"status": "ok"}


@blueprint.operation("GET", "/readyz", refuses=(503,))
def get_readiness() -> HealthView:
    """Redis answers, and takes writes

    While it does not, no game is played. If it is only full, reading and deleting still work.
    """
    store().database.check_format()
    if refusal := store().health.write_refusal():
        raise refusal
    return {"status": "ok"}


@blueprint.operation(
    "GET", "/metrics", responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}
)
def get_metrics() -> Response:
    """Prometheus metrics"""
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(REQUESTS)
        registry.register(DURATIONS)
    registry.register(ArenaCollector())
    return Response(generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8")
