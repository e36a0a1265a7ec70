"""`farkle up`: a whole arena on one machine.

The supervisor stays in memory beside its parts, so it imports the store and the demo only if it needs them.
"""

import os
import socket
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import click

from farkle_arena.bots.addresses import is_loopback
from farkle_arena.settings import Settings, redis_variable
from farkle_arena.wire.sizes import size_in_words
from farkle_cli.environment import read_settings

from . import supervisor
from .client import ArenaClient, Refused
from .data_folder import REDIS_ENVIRONMENT, DataFolder, find_redis_server
from .listening import authority, check_port, host_option, port_option
from .own_redis import default_cap, stored_bytes
from .parts import processes_option, workers_option
from .starting import stop_signals
from .supervisor import Part

_START_SECONDS = 300.0  # The first start compiles the solver, and a large Redis takes a while to load.
_FARKLE = (sys.executable, "-P", "-m", "farkle_cli")  # -P: no file in this folder shadows a package.


class _Stopped(Exception):
    """Ctrl-C, or a signal to stop."""


class _Arena:
    """With no `folder`, the arena keeps nothing on this machine, and its parts log to standard error."""

    def __init__(self, folder: DataFolder | None, stopping: Callable[[], bool]) -> None:
        self.folder, self._stopping = folder, stopping
        self.environment = dict(os.environ, OBJC_DISABLE_INITIALIZE_FORK_SAFETY="YES")
        if folder:
            self.environment["TMPDIR"] = str(folder.scratch)
        self._parts: list[Part] = []
        self._disk_error: str | None = None

    def is_set(self, variable: str) -> bool:
        return bool(self.environment.get(variable, "").strip())

    def add(self, name: str, command: Sequence[str], **variables: str) -> None:
        log, locks = (self.folder.logs / f"{name}.log", [self.folder.lock]) if self.folder else (None, [])
        self._parts.append(Part(name, command, log, self.environment | variables, locks))

    def stop_all(self) -> None:
        # Workers save their games as they stop, so Redis and the bots outlive them.
        last = [part for part in self._parts if part.name in ("redis", "example-bot")]
        supervisor.stop([part for part in self._parts if part not in last])
        supervisor.stop(last)
        self._parts.clear()

    def wait_while(self, not_ready: Callable[[], str | None]) -> None:
        """While starting, a part that dies is an error rather than something to restart."""
        give_up_at = time.monotonic() + _START_SECONDS
        while cause := not_ready():
            if self.folder and (disk_error := self.folder.disk_error()):
                raise click.ClickException(disk_error)
            for part in self._parts:
                if part.dead:
                    raise click.ClickException(f"The {part.name} did not start: {part.why_it_ended()}")
            if time.monotonic() > give_up_at:
                logs = f"in {self.folder.logs}" if self.folder else "above"
                raise click.ClickException(f"The arena did not start in time. {cause} See the logs {logs}.")
            self._pause(0.05)

    def tend(self) -> None:
        if self.folder and (disk_error := self.folder.disk_error()) != self._disk_error:
            click.echo(disk_error or "The disk has room again.", err=True)
            self._disk_error = disk_error
        for part in self._parts:
            part.trim_log()
            if part.revive():
                log = part.log or "above"
                click.echo(f"The {part.name} stopped, and was started again. Its log is {log}.", err=True)
        self._pause(0.2)

    def _pause(self, seconds: float) -> None:
        if self._stopping():
            raise _Stopped
        time.sleep(seconds)

    def close(self) -> None:
        self.stop_all()
        if self.folder:
            self.folder.close()


def _start_redis(arena: _Arena, settings: Settings) -> None:
    if arena.is_set(variable := redis_variable()):
        from .storage import require_redis

        click.echo(f"Using the Redis at {variable}. Without that variable, `up` runs its own Redis.")
        require_redis(settings.redis_url)
    elif arena.folder:
        _start_own_redis(arena, arena.folder, settings.max_memory)
    else:
        raise click.ClickException("With --no-data-dir the arena needs a Redis elsewhere. Set REDIS_URL.")


def _start_own_redis(arena: _Arena, folder: DataFolder, max_memory: int | None) -> None:
    arena.environment["FARKLE_REDIS_URL"] = folder.redis_url
    cap = max_memory or default_cap()
    stored = _load_redis(arena, folder, cap)
    # Only loading tells what is stored. The cap goes on the command line, so that it outlasts a crash.
    if max_memory is None and default_cap(stored) > cap:
        arena.stop_all()
        _load_redis(arena, folder, cap := default_cap(stored))
    click.echo(f"Redis uses {size_in_words(stored)}, and may use {size_in_words(cap)} (FARKLE_MAX_MEMORY).")


def _load_redis(arena: _Arena, folder: DataFolder, cap: int) -> int:
    """Start the arena's own Redis, and return the bytes that it takes."""
    arena.add("redis", folder.redis_command(find_redis_server(), cap), **REDIS_ENVIRONMENT)
    arena.wait_while(lambda: None if stored_bytes(folder.socket) else "Redis has not loaded its data.")
    return stored_bytes(folder.socket) or 0


def _set_admin_token(arena: _Arena) -> None:
    if arena.is_set("FARKLE_ADMIN_TOKEN"):
        return
    if arena.folder:
        arena.environment["FARKLE_ADMIN_TOKEN"] = arena.folder.admin_token()
        click.echo(f"The admin token is in {arena.folder.token_file}.")
    else:
        click.echo("This arena has no admin. To have one, set FARKLE_ADMIN_TOKEN to a long random string.")


def _set_bot_networks(arena: _Arena, host: str) -> None:
    if arena.is_set("FARKLE_BOT_NETWORKS"):
        return
    if is_loopback(host):
        arena.environment["FARKLE_BOT_NETWORKS"] = "public,local"
        click.echo(
            "Bots may be on public addresses, and on loopback if they are registered from this machine."
        )
    else:
        click.echo(
            "Bots may be on public addresses only. For a classroom, set FARKLE_BOT_NETWORKS=public,private."
        )


@click.command("up")
@host_option
@port_option
@click.option(
    "--data-dir",
    type=click.Path(path_type=Path),
    default="farkle-data",
    show_default=True,
    help="The folder for data, logs and the admin token. It is created if missing.",
)
@click.option(
    "--no-data-dir",
    is_flag=True,
    help="Keep no folder, as in a container: use the Redis at REDIS_URL, and log to standard error.",
)
@workers_option
@processes_option
@click.option("--demo", is_flag=True, help="Play a first tournament, with the example bot in it.")
def command(
    host: str,
    port: int,
    data_dir: Path,
    no_data_dir: bool,
    workers: int | None,
    processes: int | None,
    demo: bool,
) -> None:
    """Run and supervise Redis, the API, a scheduler and workers, until Ctrl-C."""
    settings = read_settings(uses_redis=True)
    own_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    folder = None if no_data_dir else DataFolder(data_dir)
    with closing(_Arena(folder, stop_signals())) as arena, suppress(_Stopped):
        check_port(host, port)  # Only now, when the parts of an earlier start have let go of it.
        _start_redis(arena, settings)
        if folder:
            click.echo(f"Data and logs are in {folder.path}.")
        _set_admin_token(arena)
        _set_bot_networks(arena, host)
        if settings.registration == "open":
            click.echo("Anyone who reaches the arena may register. FARKLE_REGISTRATION=admin closes that.")
        click.echo("Starting. (A first start compiles the solver, and takes a little longer.)")
        arena.add("api", [*_FARKLE, "serve", "--host", host, "--port", str(port)])
        sizes = {"--workers": workers, "--processes": processes}
        given = [word for option, size in sizes.items() if size for word in (option, str(size))]
        arena.add("workers", [*_FARKLE, "worker", *given])
        arena.add("scheduler", [*_FARKLE, "scheduler"])
        client = ArenaClient(own_host, port, arena.environment.get("FARKLE_ADMIN_TOKEN", "").strip())
        arena.wait_while(client.not_ready)
        shown = socket.gethostname() if own_host != host else host
        url = f"http://{authority(shown, port)}"
        click.echo(f"Farkle Arena is ready at {url} (the API is at {url}/docs). Ctrl-C stops it.")
        try:
            client.call("GET", "/readyz")
        except Refused as refusal:
            click.echo(f"Warning: no game can be played. {refusal}", err=True)
        if demo:
            from .demo import Demo

            Demo(client, url, arena.add, arena.tend).run()
        while True:
            arena.tend()
