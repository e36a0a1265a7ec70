"""The `farkle` command's parts as real processes."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import requests

from farkle_arena.store.core.database import connect
from tests.support.arena import environment_for
from tests.support.users import User, over_http
from tests.support.waiting import free_port, wait_for

FARKLE = (sys.executable, "-m", "farkle_cli")


def clean_environment(**extra):
    is_setting = re.compile("FARKLE_.*|PORT|REDIS_URL").fullmatch
    return {name: value for name, value in os.environ.items() if not is_setting(name)} | extra


def run_farkle(*arguments, **environment):
    command = [*FARKLE, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=clean_environment(**environment), timeout=120
    )


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process:
    """A command that this test started, with its output in a file."""

    def __init__(self, command, log, environment=(), cwd=None):
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                list(map(str, command)),
                stdout=output,
                stderr=output,
                env=clean_environment(**dict(environment)),
                cwd=cwd,
                start_new_session=True,
            )
        self.pid = self.popen.pid

    @property
    def output(self):
        return self.log.read_text()

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True) if self.popen.poll() is None else []

    def wait_for_output(self, text):
        def printed():
            alive = self.popen.poll() is None
            found = text in self.output
            assert found or alive, self.output
            return found

        wait_for(printed, repr(text), seconds=180)

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(30)

    def kill(self):
        """Parents go first, or they would report their children's deaths and start others."""
        descendants = self.descendants()
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()


def answers(user, path="/readyz"):
    try:
        return user.call("GET", path).status == 200
    except requests.ConnectionError:
        return False


class Deployment:
    """Gunicorn, schedulers and worker pools, started one by one against a Redis."""

    def __init__(self, redis_url, folder, **settings):
        self._environment = environment_for(redis_url, **settings) | {"TMPDIR": str(folder)}
        self._folder, self.parts = folder, []
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.user = User(over_http(self.url))

    def start(self, *arguments, **environment):
        log = self._folder / f"{len(self.parts)}-{arguments[0]}.log"
        self.parts.append(Process([*FARKLE, *arguments], log, self._environment | environment))
        return self.parts[-1]

    def start_all(self, workers=2):
        self.api = self.start("serve", "--port", self.port)
        self.scheduler = self.start("scheduler")
        self.pool = self.start("worker", "--processes", workers)
        self.pool.wait_for_output("pool_started")
        wait_for(lambda: answers(self.user), "the API")
        return self

    def logs(self):
        return "".join(part.output for part in self.parts)

    def close(self):
        for part in self.parts:
            part.kill()


class Up(Process):
    """`farkle up`. Its `user` is the admin, and `workers` and `processes` are its options, if given."""

    def __init__(
        self, folder, *options, workers=None, processes=None, port=None, farkle=FARKLE, **environment
    ):
        self.port, self.data = port or free_port(), folder / "data"
        self.url = f"http://127.0.0.1:{self.port}"
        command = [*farkle, "up", "--port", self.port, "--data-dir", self.data, *options]
        command += ["--workers", workers] if workers else []
        command += ["--processes", processes] if processes else []
        super().__init__(command, folder / f"up-{time.monotonic_ns()}.log", environment, cwd=folder)

    def ready(self):
        self.wait_for_output("is ready at")
        self.user = User(over_http(self.url), (self.data / "admin-token").read_text().strip())
        return self

    def redis(self):
        return connect(f"unix://{self.data}/redis.sock")

    def part(self, word):
        """The supervisor's child whose command line has this word, if it is running."""
        for child in psutil.Process(self.pid).children():
            with suppress(psutil.Error):
                if is_alive(child) and word in re.split("[ /]", " ".join(child.cmdline())):
                    return child
        return None

    def events(self, part, name):
        lines = (self.data / "logs" / f"{part}.log").read_text().splitlines()
        return [json.loads(line) for line in lines if f'"event":"{name}"' in line]
