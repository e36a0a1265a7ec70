import pytest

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
