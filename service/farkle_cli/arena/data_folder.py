"""The folder where `farkle up` keeps its Redis data, its admin token and its logs."""

import fcntl
import os
import secrets
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import click

_LONGEST_SOCKET_PATH = 100  # Unix sockets' paths are limited to 104 bytes on macOS and 108 on Linux.
_DYING_SECONDS = 1.0  # A killed supervisor holds its lock for a moment longer.
_ORPHAN_SECONDS = 20.0  # Its parts then stop by themselves.
_FEWEST_FREE_BYTES = 1_000_000

# Redis exits if it is told of a locale that is not installed, as it often is over SSH.
REDIS_ENVIRONMENT = {"LC_ALL": "C"}


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.logs, self.scratch = self.path / "logs", self.path / "tmp"
        self.token_file = self.path / "admin-token"
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.lock = self._take_locks()
            shutil.rmtree(self.scratch, ignore_errors=True)
            for folder in (self.logs, self.scratch):
                folder.mkdir(exist_ok=True)
        except OSError as error:
            message = (
                f"Cannot use {self.path}: {(error.strerror or '').lower()}. "
                "Choose another --data-dir, or set REDIS_URL and use --no-data-dir."
            )
            raise click.ClickException(message) from None
        if disk_error := self.disk_error():
            raise click.ClickException(disk_error)
        self._refuse_ignored_backup()
        self.socket = self.path / "redis.sock"
        if len(os.fsencode(self.socket)) > _LONGEST_SOCKET_PATH:
            self.socket = Path(tempfile.mkdtemp(prefix="farkle-", dir="/tmp")) / "redis.sock"

    def _take_locks(self) -> int:
        """Returns the lock that every part inherits, so that two Redis servers never share the files."""
        own, shared = (
            os.open(self.path / name, os.O_CREAT | os.O_RDWR, 0o600) for name in ("supervisor.lock", "lock")
        )
        if not _lock(own, _DYING_SECONDS):
            raise click.ClickException(
                f"Another arena is running from {self.path}. Stop it, or choose another --data-dir."
            )
        if not _lock(shared, 0):
            click.echo("Waiting for the parts of an earlier start to stop.")
            if not _lock(shared, _ORPHAN_SECONDS):
                raise click.ClickException(
                    f"Parts of an earlier start still run from {self.path}. "
                    f"Stop them: `lsof {shlex.quote(str(self.path / 'lock'))}` lists them."
                )
        return shared

    def _refuse_ignored_backup(self) -> None:
        """Redis 7 and later read appendonly.aof only while their own folder of files has no data."""
        if (self.path / "appendonly.aof").exists() and any(self.path.glob("appendonlydir/*.aof")):
            raise click.ClickException(
                f"{self.path} already holds data, so the backup in its appendonly.aof would be ignored. "
                "Restore it into a new folder, or remove that file."
            )

    def disk_error(self) -> str | None:
        """Said by the supervisor, since a part cannot log it."""
        if shutil.disk_usage(self.path).free >= _FEWEST_FREE_BYTES:
            return None
        return f"The disk that holds {self.path} is full, so nothing can be saved. Free some space."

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

    def redis_command(self, server: str, max_memory: int) -> list[str]:
        options = {
            "port": 0,
            "unixsocket": self.socket,
            "unixsocketperm": 600,
            "dir": self.path,
            "appendonly": "yes",
            "appendfsync": "everysec",
            "save": "",
            "maxmemory": max_memory,
            "maxmemory-policy": "noeviction",
            "repl-diskless-sync-delay": 0,  # Or a backup would first wait five seconds.
        }
        return [server, *(word for name, value in options.items() for word in (f"--{name}", str(value)))]


def _lock(descriptor: int, seconds: float) -> bool:
    give_up_at = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= give_up_at:
                return False
            time.sleep(0.1)
        else:
            return True


def find_redis_server() -> str:
    for name in ("redis-server", "valkey-server"):
        if found := shutil.which(name):
            return found
    install = "brew install redis" if sys.platform == "darwin" else "apt install redis-server"
    raise click.ClickException(
        f"No redis-server is on PATH. Install one ({install}), or set FARKLE_REDIS_URL."
    )
