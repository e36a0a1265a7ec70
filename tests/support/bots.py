"""Real HTTP bots on loopback, in threads of the test's own process."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from examples.bot import decide as example
from tests.support.serving import serve_in_thread

__all__ = ["BotServer", "example", "first_action", "is_practice", "never_bank"]


def first_action(request):
    """Banks as soon as it may."""
    return request["legal_actions"][0]


def never_bank(request):
    return request["legal_actions"][-1]


def is_practice(body):
    return b'"practice":true' in body


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        pass  # The arena hangs up on bad bots, as it should.


class BotServer:
    """Plays with `decide(request)`, one request or a batch, and notes what it was sent, practice calls apart.

    `misbehave(handler, body)`, if given, answers in its place unless it returns False.
    """

    def __init__(self, decide=example, delay=0.0, misbehave=None, tls=None, keep_calls=False):
        self.decide, self.delay, self.misbehave = decide, delay, misbehave
        self.count, self.most_at_once, self.calls, self.practice_calls = 0, 0, [], []
        self._tls, self._keep_calls = tls, keep_calls
        self._at_once, self._lock, self._connections = 0, threading.Lock(), set()
        self.port = 0
        self.start()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/"

    def start(self):
        """Listen, on the same port as before if it was stopped."""
        bot = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version, server_version, disable_nagle_algorithm = "HTTP/1.1", "TestBot", True

            def handle(self):
                bot._connections.add(self.connection)
                try:
                    super().handle()
                finally:
                    bot._connections.discard(self.connection)

            def do_POST(self):
                bot._answer(self, self.rfile.read(int(self.headers["Content-Length"])))

            def reply(self, body, status=200, **headers):
                headers = {"Content_Length": len(body), **headers}
                lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
                self.wfile.write("\r\n".join([f"HTTP/1.1 {status} Status", *lines, "\r\n"]).encode() + body)
                self.close_connection |= headers.get("Connection") == "close"

            def log_message(self, *_):
                pass

        self.handler = Handler
        server = _Server(("127.0.0.1", self.port), Handler)
        if self._tls:
            server.socket = self._tls.wrap_socket(server.socket, server_side=True)
        self.port, self._stop_listening = server.server_port, serve_in_thread(server)

    def stop(self):
        """Stop as a killed process does, cutting every connection."""
        if self._stop_listening:
            self._stop_listening()
            self._stop_listening = None
        for connection in list(self._connections):
            try:
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                continue

    @contextmanager
    def _counted(self, practice):
        with self._lock:
            self.count += not practice
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        yield
        with self._lock:
            self._at_once -= 1

    def _answer(self, handler, body):
        practice = is_practice(body)
        with self._counted(practice):
            if self._keep_calls:
                (self.practice_calls if practice else self.calls).append((dict(handler.headers), body))
            time.sleep(self.delay)
        if self.misbehave and self.misbehave(handler, body) is not False:
            return
        request = json.loads(body)
        reply = list(map(self.decide, request)) if isinstance(request, list) else self.decide(request)
        handler.reply(json.dumps(reply).encode())
