"""The folder where `farkle up` keeps its Redis data, its admin token and its logs."""

import fcntl
import os
import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import click

_LONGEST_SOCKET_PATH = 100  # Unix sockets' paths are limited to 104 bytes on macOS and 108 on Linux.
_LOCK_SECONDS = 3.0  # The parts of a supervisor that was killed may still be stopping.


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.logs, self.scratch = self.path / "logs", self.path / "tmp"
        self.token_file = self.path / "admin-token"
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.lock = os.open(self.path / "lock", os.O_CREAT | os.O_RDWR, 0o600)
            self._take_lock()
            shutil.rmtree(self.scratch, ignore_errors=True)
            for folder in (self.logs, self.scratch):
                folder.mkdir(exist_ok=True)
        except OSError as error:
            message = f"Cannot use {self.path}: {(error.strerror or '').lower()}. Choose another --data-dir."
            raise click.ClickException(message) from None
        self.socket = self.path / "redis.sock"
        if len(os.fsencode(self.socket)) > _LONGEST_SOCKET_PATH:
            self.socket = Path(tempfile.mkdtemp(prefix="farkle-", dir="/tmp")) / "redis.sock"

    def _take_lock(self) -> None:
        """Every part inherits the lock, so two Redis servers never share the files."""
        give_up_at = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                return fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > give_up_at:
                    message = (
                        f"Another arena is running from {self.path}. Stop it, or choose another --data-dir."
                    )
                    raise click.ClickException(message) from None
                time.sleep(0.1)

    def close(self) -> None:
        if self.socket.parent != self.path:
            shutil.rmtree(self.socket.parent, ignore_errors=True)

    @property
    def redis_url(self) -> str:
        return f"unix://{quote(str(self.socket))}"

    def admin_token(self) -> str:
        self.token_file.touch(mode=0o600)
        if not self.token_file.read_text().strip():
            self.token_file.write_text(secrets.token_urlsafe(32) + "\n")
        return self.token_file.read_text().strip()

    def redis_command(self, server: str) -> list[str]:
        options = {
            "port": 0,
            "unixsocket": self.socket,
            "unixsocketperm": 600,
            "dir": self.path,
            "appendonly": "yes",
            "appendfsync": "everysec",
            "save": "",
            "repl-diskless-sync-delay": 0,  # Or a backup would first wait five seconds.
        }
        return [server, *(word for name, value in options.items() for word in (f"--{name}", str(value)))]


def find_redis_server() -> str:
    for name in ("redis-server", "valkey-server"):
        if found := shutil.which(name):
            return found
    install = "brew install redis" if sys.platform == "darwin" else "apt install redis-server"
    raise click.ClickException(
        f"No redis-server is on PATH. Install one ({install}), or set FARKLE_REDIS_URL."
    )
