"""Clients that are idle, slow or stalled, on real sockets. None of them holds up another."""

import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from farkle_arena.system.machine import allow_many_open_files
from tests.support.processes import FARKLE, Process, answers
from tests.support.users import User, over_http
from tests.support.waiting import free_port, wait_for

PATIENCE = 1
SERVER = f"""
from gevent import monkey
monkey.patch_all()
import sys, time, flask
from farkle_arena.system.logs import start_logging
from farkle_arena.http.server.gunicorn import Gunicorn

app, streams = flask.Flask("test"), set()

def endless(name):
    streams.add(name)
    try:
        while True:
            yield b"x" * 4000
    finally:
        streams.remove(name)

app.add_url_rule("/length", "length", lambda: str(len(flask.request.get_data())), methods=["POST"])
app.add_url_rule("/wait", "wait", lambda: time.sleep({2.5 * PATIENCE}) or "waited")
app.add_url_rule("/streams/<name>", "stream", endless)
app.add_url_rule("/streams", "streams", lambda: sorted(streams))
start_logging("info")
Gunicorn(lambda: app, "127.0.0.1:" + sys.argv[1], 1, patience={PATIENCE}).run()
"""


def connect(port, sent=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=30)
    client.sendall(sent)
    return client


def post_head(path, length):
    return b"POST %s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % (path, length)


def get(port, path):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as client:
        client.request("GET", path)
        return client.getresponse().read()


def drip(port, first):
    """Sends a byte at a time, and returns what the server says once it has had enough."""
    with connect(port, first) as client:
        client.settimeout(PATIENCE / 10)
        for _ in range(300):
            try:
                client.sendall(b"x")
                return client.recv(12)
            except TimeoutError:
                continue
            except ConnectionError:
                return b""
    return "still connected"


def stay_silent(port, first):
    with connect(port, first) as client:
        return client.recv(12)


def upload_slowly(port):
    with connect(port, post_head(b"/length", 25_000)) as client:
        for _ in range(25):
            time.sleep(PATIENCE / 10)
            client.sendall(b"x" * 1000)
        return client.makefile("rb").read().rpartition(b"\r\n")[2]


def download_slowly(port):
    with connect(port, b"GET /streams/slow HTTP/1.1\r\nHost: test\r\n\r\n") as client:
        for _ in range(50):
            time.sleep(PATIENCE / 20)
            client.recv(32_000)
        return "slow" in json.loads(get(port, "/streams"))


def stop_reading(port):
    with connect(port, b"GET /streams/stalled HTTP/1.1\r\nHost: test\r\n\r\n") as client:
        client.recv(1)
        wait_for(lambda: b"stalled" not in get(port, "/streams"), "the stream to be closed", seconds=30)
        try:
            return client.makefile("rb").read()
        except ConnectionResetError:
            return "reset"


def test_a_stalled_client_is_dropped_and_a_slow_or_waiting_one_is_not(tmp_path):
    port = free_port()
    clients = {
        "silent": (lambda: stay_silent(port, b""), b""),
        "dripping head": (lambda: drip(port, b"GET / HTTP/1.1\r\nX-Long: "), b""),
        "half a body": (lambda: stay_silent(port, post_head(b"/length", 99) + b"{"), b"HTTP/1.1 408"),
        "dripping body": (lambda: drip(port, post_head(b"/length", 9999)), b"HTTP/1.1 408"),
        "stops reading": (lambda: stop_reading(port), "reset"),
        "slow upload": (lambda: upload_slowly(port), b"25000"),
        "slow download": (lambda: download_slowly(port), True),
        "long poll": (lambda: get(port, "/wait"), b"waited"),
    }
    server = Process([sys.executable, "-c", SERVER, port], tmp_path / "log")
    try:
        server.wait_for_output("Booting worker")
        with ThreadPoolExecutor(len(clients)) as threads:
            running = {name: threads.submit(client) for name, (client, _) in clients.items()}
    finally:
        server.kill()
    assert {name: one.result() for name, one in running.items()} == {
        name: expected for name, (_, expected) in clients.items()
    }
    assert {json.loads(line)["level"] for line in server.output.splitlines()} == {"info"}


def is_open(client):
    client.setblocking(False)
    try:
        client.recv(1)
    except BlockingIOError:
        return True
    return False


def test_scoring_goes_on_beside_2000_waiting_connections_under_a_low_limit_on_open_files(tmp_path):
    if allow_many_open_files() < 4096:
        pytest.skip("the hard limit on open files is too low")
    port = free_port()
    command = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", *FARKLE, "serve", "--port", port]
    server = Process(command, tmp_path / "log", {"FARKLE_REDIS_URL": f"unix://{tmp_path}/none"})
    user = User(over_http(f"http://127.0.0.1:{port}"))
    with ExitStack() as stack:
        stack.callback(server.kill)
        wait_for(lambda: answers(user, "/healthz"), "the API")
        idle = [stack.enter_context(connect(port)) for _ in range(1000)]
        half_sent = [stack.enter_context(connect(port, post_head(b"/v1/score", 99))) for _ in range(1000)]
        assert user.get("/v1/score?dice=155")["score"] == 200
        assert all(map(is_open, idle + half_sent))

        for client in half_sent:
            client.close()
        assert server.stop() == 0
    assert "graceful timeout" not in server.output  # Idle connections were not waited for.
