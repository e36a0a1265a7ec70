"""Gunicorn as the arena runs it: a greenlet for each connection, so that a waiting client holds up nobody."""

import gc
import logging
import socket
from collections.abc import Callable
from types import FrameType
from typing import Any

import gevent
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.ggevent import GeventWorker

from farkle_arena.system.collector import space_out_full_collections
from farkle_arena.system.machine import allow_many_open_files

from .connection import Connection

PATIENCE_SECONDS = 10
MOST_CONNECTIONS = 4096  # For each process. More wait in the backlog.


class _JsonLogger(Logger):  # type: ignore[misc]
    """Sends gunicorn's own messages through our handler."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.getLogger().level
        self.error_log.propagate = True


class _Worker(GeventWorker):  # type: ignore[misc]
    """Gunicorn's gevent worker, which by itself has a deadline only for a request's head."""

    def init_process(self) -> None:
        self._connections: set[Connection] = set()
        super().init_process()

    def run(self) -> None:
        if store := self.wsgi.config.get("STORE"):
            store.polls.open()
        super().run()

    def handle(self, listener: socket.socket, client: socket.socket, address: Any) -> None:
        connection = Connection(client, patience=self.cfg.keepalive)
        self._connections.add(connection)
        try:
            super().handle(listener, connection, address)
        finally:
            self._connections.remove(connection)

    def handle_request(self, listener_name: Any, request: Any, connection: Connection, address: Any) -> None:
        connection.begin_request()
        try:
            super().handle_request(listener_name, request, connection, address)
        except StopIteration:  # Gunicorn's word for a connection's last request.
            connection.close_gently()
            raise
        finally:
            connection.end_request()

    def handle_exit(self, number: int, frame: FrameType | None) -> None:
        super().handle_exit(number, frame)
        gevent.spawn(self._close_idle_connections)

    def _close_idle_connections(self) -> None:
        """Or one open browser or poll would make every stop take the whole of `graceful_timeout`."""
        if store := self.wsgi.config.get("STORE"):
            store.polls.close()
        for connection in self._connections:
            connection.close_if_idle()


class Gunicorn(BaseApplication):  # type: ignore[misc]
    """Run it only in a process that gevent has patched."""

    def __init__(
        self,
        make_app: Callable[[], Any],
        bind: str,
        processes: int,
        patience: int = PATIENCE_SECONDS,
        scratch: str | None = None,
    ) -> None:
        self._make_app = make_app
        self._options = {
            "bind": bind,
            "workers": processes,
            "worker_class": _Worker,
            # A quarter of the open files is left for Redis, templates and metrics.
            "worker_connections": min(MOST_CONNECTIONS, allow_many_open_files() * 3 // 4),
            "backlog": MOST_CONNECTIONS,
            "keepalive": patience,
            "sendfile": False,  # It would go round the connection's deadline.
            "graceful_timeout": 3,
            "worker_tmp_dir": scratch,
            "preload_app": True,
            "control_socket_disable": True,
            "logger_class": _JsonLogger,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        app = self._make_app()
        gc.freeze()  # Or each worker's collector would touch, and so copy, the parent's memory.
        space_out_full_collections()
        return app
