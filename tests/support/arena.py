"""An arena inside the test's process: the real app, Redis, scheduler and RQ worker, run when asked."""

import os
import time
from unittest.mock import patch

from rq import SimpleWorker
from rq.serializers import JSONSerializer

from farkle_arena.app import create_app
from farkle_arena.settings import Settings
from farkle_arena.store import keys
from farkle_arena.store.database import connect
from farkle_arena.store.leases import Capacity
from farkle_workers import jobs
from farkle_workers.scheduler import tick
from tests.support.specs import check_reply
from tests.support.users import ADMIN_TOKEN, User, in_process


def environment_for(redis_url, **settings):
    given = {"redis_url": redis_url, "admin_token": ADMIN_TOKEN, "bot_networks": "loopback", **settings}
    return {f"FARKLE_{name.upper()}": str(value) for name, value in given.items()}


class _Worker(SimpleWorker):
    def _install_signal_handlers(self):
        pass  # They are pytest's.

    def subscribe(self):
        pass


class Arena:
    """`user` has no token. Every reply that it gets is held to the OpenAPI spec."""

    def __init__(self, redis_url, **settings):
        self._environment = environment_for(redis_url, **settings)
        self.settings = Settings.from_environment(self._environment)
        self.app = create_app(self.settings)
        self.store = self.app.config["STORE"]
        self.user = User(in_process(self.app, check_reply))

    def schedule(self, workers=1):
        self.store.leases.announce_pool("pool", "here", Capacity(workers, workers))
        tick(self.store)

    def work(self):
        """Run the queued jobs."""
        jobs.wiring.cache_clear()
        with patch.dict(os.environ, self._environment):
            worker = _Worker(
                [keys.QUEUE], connection=connect(self.settings.redis_url), serializer=JSONSerializer
            )
            worker.work(burst=True, logging_level="CRITICAL")

    def finish(self, seconds=90):
        """Play every running tournament to its end."""
        give_up_at = time.monotonic() + seconds
        while True:
            self.schedule()
            if not self.store.leases.running():
                return
            self.work()
            assert time.monotonic() < give_up_at, "The tournaments did not end."

    def play(self, bots, **options):
        """Play a tournament as the admin, and return its path."""
        path = self.user.admin.create(bots, **options)
        self.finish()
        return path
