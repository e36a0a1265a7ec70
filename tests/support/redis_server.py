"""A real Redis of the test's own, on a unix socket."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from redis import Redis, RedisError

from farkle_arena.store.core.database import connect
from farkle_cli.arena.data_folder import REDIS_ENVIRONMENT, find_redis_server
from tests.support.waiting import wait_for


class RedisServer:
    def __init__(self, durable=False, options=()):
        """`options` are more of redis-server's, such as a port to listen on as well."""
        self.folder = Path(tempfile.mkdtemp(prefix="farkle-test-", dir="/tmp"))  # Socket paths must be short.
        self.socket = self.folder / "redis.sock"
        self.url = f"unix://{self.socket}"
        self.client: Redis = connect(self.url)
        self._durable, self._options = durable, options
        self.start()

    def start(self):
        options = ["--port", "0", "--unixsocket", self.socket, "--dir", self.folder, "--save", ""]
        options += ["--repl-diskless-sync-delay", "0"]  # By default a backup waits five seconds.
        options += ["--appendonly", "yes" if self._durable else "no", *map(str, self._options)]
        self.process = subprocess.Popen(
            [find_redis_server(), *options], stdout=subprocess.DEVNULL, env=os.environ | REDIS_ENVIRONMENT
        )
        wait_for(self._answers, "Redis to start")

    def denied(self):
        """What its ACL has denied. Redis 6.2 denies the CLIENT SETINFO of redis-py, which carries on."""
        return [entry["object"] for entry in self.client.acl_log() if entry["object"] != "client"]

    def back_up_to(self, data_folder):
        """Make a data folder for `farkle up` from a backup, as the hosting guide does."""
        data_folder.mkdir(parents=True)
        client = shutil.which("redis-cli") or "valkey-cli"
        command = [client, "-s", self.socket, "--rdb", data_folder / "appendonly.aof"]
        subprocess.run(command, check=True, capture_output=True)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        shutil.rmtree(self.folder)

    def _answers(self):
        try:
            return self.client.ping()
        except RedisError:
            return False
