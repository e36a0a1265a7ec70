import pytest

from tests.support.browser import CHROMIUM, Site, chromium, visiting
from tests.support.processes import Deployment, Up


@pytest.fixture
def up(tmp_path):
    """Starts `farkle up`, on the same data each time unless given another folder."""
    started = []

    def start(*options, folder=tmp_path, **more):
        started.append(Up(folder, *options, **more))
        return started[-1].ready()

    yield start
    for process in started:
        process.kill()


@pytest.fixture
def deployment(own_redis, tmp_path):
    deployed = Deployment(own_redis.url, tmp_path)
    yield deployed
    deployed.close()


@pytest.fixture(scope="module")
def browser():
    """While Playwright is open it holds this thread's event loop, which other modules' tests need."""
    if CHROMIUM is None:
        pytest.skip("There is no chromium on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture
def site(arena):
    site = Site(arena.app)
    yield site
    site.stop()


@pytest.fixture
def visit(browser, site):
    """Opens a page of `site`: see `visiting`."""
    with visiting(browser, site.url) as open_page:
        yield open_page
