"""Long reads on the real server, where they run in another thread than the requests that ask for them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.processes import Deployment, answers
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def server(_shared_redis, cache, tmp_path_factory):
    """The API alone, with an empty cache folder, on the Redis of the `arena` fixture."""
    with closing(Deployment(_shared_redis.url, tmp_path_factory.mktemp("server"))) as deployed:
        deployed.start("serve", "--port", deployed.port, "--processes", 1, XDG_CACHE_HOME=str(cache))
        wait_for(lambda: answers(deployed.user, "/healthz"), "the API")
        yield deployed


def test_long_reads_reach_redis_and_the_request_and_their_refusals_reach_the_client(arena, server):
    path, user = arena.play(["bold", "cautious", "random"], games_per_match=10), server.user
    match = user.get(f"{path}/matches")["items"][0]["id"]
    reads = [f"{prefix}/matches/{match}/games/{game}" for game in range(10) for prefix in ("/v1", "")]
    reads += ["/", "/bots/bold", path.removeprefix("/v1"), f"/matches/{match}"]
    reads += [f"{path}/{part}" for part in ("standings", "mistakes", "leaks?bot=bold", "games")]
    refused = [f"/v1/matches/{match}/games/10"]
    with ThreadPoolExecutor(16) as readers:
        statuses = list(readers.map(lambda read: user.call("GET", read).status, 2 * (reads + refused)))
    assert statuses == 2 * ([200] * len(reads) + [404])
    assert "Traceback" not in server.logs()


def test_a_long_read_can_start_the_helper_that_builds_the_offers_of_five_dice(server, cache):
    state = {"rules": "five-dice", "players": [{"name": "Ann", "score": 0}, {"name": "Bob", "score": 0}]}
    server.user.ok("POST", "/v1/games/autoplay", {"state": state, "bot": "solver"})
    wait_for(lambda: list(cache.glob("*/five-dice-offers.lock")), "the helper's lock")
