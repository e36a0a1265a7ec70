import os
import signal
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings

from farkle_arena.solver.exact import offers as exact
from farkle_arena.system.collector import spare_the_collector
from tests.support.arena import Arena
from tests.support.bots import BotServer
from tests.support.redis_server import RedisServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """The offers of `five-dice` are built before any test, outside the real home, and kept between runs."""
    os.environ["XDG_CACHE_HOME"] = str(Path(tempfile.gettempdir(), f"farkle-tests-{os.geteuid()}"))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As the `farkle` command sets it. The workers inherit it.
    if not hasattr(config, "workerinput"):
        exact.build()


def pytest_collection_finish():
    """Walking all that is imported, again and again, would take a large part of the run."""
    spare_the_collector()


@pytest.fixture(scope="session")
def _shared_redis():
    server = RedisServer()
    yield server
    server.close()


@pytest.fixture
def redis_server(_shared_redis):
    """Empty for each test."""
    _shared_redis.client.flushall()
    return _shared_redis


@pytest.fixture
def own_redis():
    """One that a test may kill, with an append-only file."""
    server = RedisServer(durable=True)
    yield server
    server.close()


@pytest.fixture(scope="session")
def _shared_arena(_shared_redis):
    return Arena(_shared_redis.url)


@pytest.fixture
def arena(redis_server, _shared_arena):
    """With default settings and an empty Redis. All of its state is there, so the app is built once."""
    return _shared_arena


@pytest.fixture(scope="session")
def _shared_impatient(_shared_redis):
    return Arena(_shared_redis.url, bot_wait_seconds=1)


@pytest.fixture
def impatient(redis_server, _shared_impatient):
    """An `arena` that waits only a second for a bot that is away."""
    return _shared_impatient


@pytest.fixture(scope="session")
def stateless(tmp_path_factory):
    """A user of a service whose Redis is down."""
    return Arena(f"unix://{tmp_path_factory.mktemp('no')}/redis.sock").user


@pytest.fixture
def stop_clock(monkeypatch):
    """Stops this process's clock at a moment, in seconds since 1970. Redis's clock and timeouts run on."""
    return lambda moment: monkeypatch.setattr(time, "time", lambda: moment)


@pytest.fixture
def new_bot():
    """Starts a BotServer that is stopped after the test."""
    servers = []

    def start(*arguments, **options):
        servers.append(BotServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
