"""An arena inside the test's process: the real app, Redis, scheduler and RQ worker, run when asked."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from farkle_arena.http.app import create_app
from farkle_arena.settings import Settings
from farkle_arena.store.core import keys
from farkle_arena.store.work.workers import WorkerOffer
from farkle_workers.runner.worker import Worker
from farkle_workers.scheduler.loop import Scheduler
from tests.support.specs import check_reply
from tests.support.users import ADMIN_TOKEN, User, in_process
from tests.support.waiting import wait_for


def offers(matches):
    return [
        WorkerOffer(name, name == "computer", "pool", matches, "here", 1) for name in ("caller", "computer")
    ]


def environment_for(redis_url, **settings):
    given = {"redis_url": redis_url, "admin_token": ADMIN_TOKEN, "bot_networks": "loopback", **settings}
    return {f"FARKLE_{name.upper()}": str(value) for name, value in given.items()}


class Arena:
    """`user` has no token. Every reply that it gets is held to the OpenAPI spec."""

    def __init__(self, redis_url, **settings):
        self.settings = Settings.from_environment(environment_for(redis_url, **settings))
        self.app = create_app(self.settings)
        self.store = self.app.config["STORE"]
        self.user = User(in_process(self.app, check_reply))

    def schedule(self, workers=1):
        """One tick of a scheduler, for a pool that plays so many matches at once."""
        for offer in offers(workers):
            self.store.workers.announce(offer)
        Scheduler(self.store).tick()

    def work(self):
        """Run the queued jobs to their end. A match wakes its bots and goes on."""
        with self.working():
            self._wait_for_jobs()
            if any(work.away for work in self.store.backlog.running()):
                for _ in ("wake", "play"):
                    self.schedule()
                    self._wait_for_jobs()

    def run_until(self, condition, seconds=90, workers=1):
        """Run the workers. Between looks at the condition, tick a scheduler if it has news or is due."""
        give_up_at, scheduler, due_at = time.monotonic() + seconds, Scheduler(self.store), 0
        with self.working(workers) as running:
            while not condition():
                assert not any(worker.done() and worker.result() is None for worker in running)
                assert time.monotonic() < give_up_at, "The arena did not get there."
                if self.store.database.redis.unlink(keys.WAKE) or time.monotonic() > due_at:
                    held_back = scheduler.tick()
                    due_at = time.monotonic() + (0 if held_back else 0.15)
                time.sleep(0.03)

    def finish(self, seconds=90, workers=1):
        """Play every running tournament to its end."""
        self.schedule(workers)
        self.run_until(lambda: not self.store.backlog.running(), seconds, workers)

    @contextmanager
    def working(self, workers=1):
        """The two workers of a pool, each in a thread instead of a process."""
        stopping = threading.Event()
        with ThreadPoolExecutor() as threads:
            for offer in offers(workers):
                self.store.workers.announce(offer)
            running = [
                threads.submit(Worker(self.settings, offer).run, stopping) for offer in offers(workers)
            ]
            try:
                yield running
            finally:
                stopping.set()
        for worker in running:
            worker.result()

    def _wait_for_jobs(self):
        wait_for(lambda: not self.store.leases.all()[1], "the jobs", every=0.01)

    def play(self, bots, **options):
        """Play a tournament as the admin, and return its path."""
        path = self.user.admin.create(bots, **options)
        self.finish()
        return path
