"""`farkle serve`: the service under gunicorn."""

import gc
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

import click
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from .starting import authority, check_port, host_option, port_option, start_part


class _JsonLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's own messages through our handler."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.getLogger().level
        self.error_log.propagate = True


class Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, make_app: Callable[[], Any], bind: str, processes: int) -> None:
        self._make_app, self._bind, self._processes = make_app, bind, processes
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "workers": self._processes,
            # Threads, so that a long export or an idle browser connection holds up nobody.
            "worker_class": "gthread",
            "threads": 8,
            "keepalive": 5,
            "graceful_timeout": 3,
            "preload_app": True,
            "control_socket_disable": True,
            "logger_class": _JsonLogger,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        app = self._make_app()
        gc.freeze()  # Or each worker's collector would touch, and so copy, the parent's memory.
        return app


@click.command("serve")
@host_option
@port_option
@click.option("--processes", type=click.IntRange(1, 256), default=2, show_default=True, help="Of gunicorn.")
def command(host: str, port: int, processes: int) -> None:
    """Serve the API and the pages. Scoring and refereeing work even without Redis."""
    check_port(host, port)
    settings, parent = start_part(), os.getpid()
    # prometheus_client adds up the processes' counts through files here, and looks for it when imported.
    metrics = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="farkle-metrics-")
    from farkle_arena.app import create_app

    try:
        Gunicorn(lambda: create_app(settings), authority(host, port), processes).run()
    finally:
        if os.getpid() == parent:  # Gunicorn's workers leave through here too.
            shutil.rmtree(metrics, ignore_errors=True)
