"""However a bot's server speaks HTTP, its reply is read; and what it is sent is what its URL says."""

import asyncio
import random
import re
import socket
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress
from email.utils import formatdate

import pytest
import trustme
import uvloop

from farkle_arena.bots.addresses import BotNetworks
from farkle_arena.bots.http_client import HttpClient
from farkle_arena.bots.http_connection import HttpConnection
from farkle_arena.bots.replies import LocalError, max_reply

OK, LENGTH, BODY = b"HTTP/1.1 200 OK\r\n", b"Content-Length: 2\r\n", b"\r\n{}"
PLAIN, CHUNKED = OK + LENGTH + BODY, OK + b"Transfer-Encoding: chunked\r\n"
KEPT = {
    "plain": PLAIN,
    "bare line feeds": b"HTTP/1.1 200 OK\nContent-Length: 2\n\n{}",
    "no reason": b"HTTP/1.1 200\r\n" + LENGTH + BODY,
    "1.0 kept alive": b"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n" + LENGTH + BODY,
    "the length in lower case": OK + b"content-length:2 \r\n" + BODY,
    "a folded length": OK + b"Content-Length:\r\n 2\r\n" + BODY,
    "line ends before it": b"\r\n\n" + PLAIN,
    "a folded header": OK + b"A: b\r\n c\r\n" + LENGTH + BODY,
    "long headers": OK + b"Set-Cookie: %s\r\n" % (b"x" * 8000) * 4 + LENGTH + BODY,
    "a word in advance": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: a\r\n\r\n" + PLAIN,
    "an offer to upgrade": OK + b"Upgrade: h2,h2c\r\nConnection: Upgrade, Keep-Alive\r\n" + LENGTH + BODY,
    "chunks": CHUNKED + b"\r\n1\r\n{\r\n1;a=b\r\n}\r\n0\r\n\r\n",
    "chunks and a trailer": CHUNKED + b"\r\n02 \r\n{}\r\n0\r\nA: b\r\n\r\n",
    "chunks and a length": CHUNKED + b"Content-Length: 1\r\n\r\n2\r\n{}\r\n0\r\n\r\n",
}
NOT_KEPT = {
    "1.0": b"HTTP/1.0 200 OK\r\n" + LENGTH + BODY,
    "2.0 in name only": b"HTTP/2.0 200 OK\r\n" + LENGTH + BODY,
    "says it will close": OK + b"Connection: close\r\n" + LENGTH + BODY,
    "http.server": OK + b"Server: BaseHTTP/0.6 Python/3.11\r\n" + LENGTH + BODY,
    "a second reply": PLAIN + OK + LENGTH + b"\r\n[]",
    "more after its chunks": KEPT["chunks"] + b"[]",
}
CLOSED = {
    "no length": OK + BODY,
    "no length, bare line feeds": b"HTTP/1.1 200 OK\n\n{}",
    "unannounced": PLAIN,
}
MALFORMED = {
    "no space before the reason": b"HTTP/1.1 200OK\r\n" + LENGTH + BODY,
    "the length twice": OK + LENGTH + LENGTH + BODY,
    "the length as a list": OK + b"Content-Length: 2, 2\r\n" + BODY,
    "the length twice, once padded": OK + LENGTH + b"Content-Length: %s2\r\n" % (b"0" * 20) + BODY,
    "a tab in the status line": b"HTTP/1.1\t200 OK\r\n" + LENGTH + BODY,
    "doubled carriage returns": PLAIN.replace(b"\r", b"\r\r"),
    "chunks with doubled carriage returns": (CHUNKED + b"\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n").replace(
        b"\r", b"\r\r"
    ),
    "spaces in names": OK + b"Content Type: a\r\nB : c\r\n" + LENGTH + BODY,
    "UTF-8": OK + "É: é\r\n".encode() + LENGTH + BODY,
    "chunks with bare line feeds": CHUNKED + b"\r\n1\n{\n1\n}\n0\n\n",
    "a length of 5,000 digits": OK + b"Content-Length: %s\r\n" % (b"9" * 5000) + BODY,
}
FAILED = {
    "nothing": (b"", "unreachable"),
    "half a status line": (b"HTTP/1.1 2", "unreachable"),
    "only a word in advance": (b"HTTP/1.1 100 Continue\r\n\r\n", "unreachable"),
    "only line ends": (b"\r\n" * 200_000, "too_large"),
    "less than its length": (OK + b"Content-Length: 5\r\n" + BODY, "unreachable"),
    "no last chunk": (CHUNKED + b"\r\n2\r\n{}\r\n", "unreachable"),
    "only the body": (b"{}", "bad_reply"),
    "no blank line": (OK + b"{}", "bad_reply"),
    "another version": (b"HTTP/2 200\r\n" + LENGTH + BODY, "bad_reply"),
    "two lengths": (OK + LENGTH + b"Content-Length: 3\r\n" + BODY, "bad_reply"),
    "a negative length": (OK + b"Content-Length: -1\r\n" + BODY, "bad_reply"),
    "chunks that are none": (CHUNKED + BODY + b"\r\n", "bad_reply"),
    "a long body": (OK + b"Content-Length: 65537\r\n\r\n" + b" " * 65_537, "too_large"),
    "a long chunk": (CHUNKED + b"\r\n10001\r\n" + b" " * 65_537, "too_large"),
    "many chunks": (CHUNKED + b"\r\n" + b"1\r\n \r\n" * 65_537, "too_large"),
    "a long trailer": (CHUNKED + b"\r\n0\r\n" + b"A: b\r\n" * 200_000, "too_large"),
    "many words in advance": (b"HTTP/1.1 100 Continue\r\n\r\n" * 20_000, "too_large"),
}


class Server:
    """Sends the same bytes to every request, or what `reply(body)` gives: None to hang up instead."""

    def __init__(self, reply, closes=False, tls=None):
        self.reply, self.closes, self.tls = reply if callable(reply) else lambda body: reply, closes, tls
        self.heads, self.connections = [], 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/"
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        with suppress(OSError):
            while True:
                connection = self.listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self.serve, args=(connection,), daemon=True).start()

    def serve(self, connection):
        with suppress(OSError):
            connection = self.tls.wrap_socket(connection, server_side=True) if self.tls else connection
            self.newest = connection
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with connection, connection.makefile("rb") as lines:
                while head := b"".join(iter(lambda: lines.readline() or b"\r\n", b"\r\n")):
                    self.heads.append(head.decode().splitlines())
                    if (reply := self.reply(lines.read(int(re.search(rb"Length: (\d+)", head)[1])))) is None:
                        return
                    connection.sendall(reply)
                    if self.closes:
                        return

    def close(self):
        with self.listener, suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)


class Caller:
    def __init__(self, runner, client, batch_size):
        self.runner, self._client, self._max_reply = runner, client, max_reply(batch_size)

    def call(self, body=b"{}", timeout=20):
        return self.runner.run(self._client.post(body, "", timeout, self._max_reply))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    return lambda *arguments, **options: stack.enter_context(closing(Server(*arguments, **options)))


@pytest.fixture(params=[uvloop.new_event_loop, asyncio.new_event_loop], ids=["worker", "command"])
def caller_of(stack, request):
    runner = stack.enter_context(asyncio.Runner(loop_factory=request.param))

    def caller_of(url, networks="loopback", ca_bundle=None, batch_size=1):
        client = stack.enter_context(closing(HttpClient(url, BotNetworks.parse(networks), ca_bundle)))
        return Caller(runner, client, batch_size)

    return caller_of


@pytest.fixture
def tls(tmp_path):
    """A server's context, and the file of the authority that vouches for it."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, str(tmp_path / "ca.pem")


def outcomes(caller, calls=4):
    return {(call.status, call.body, call.failure) for call in (caller.call() for _ in range(calls))}


def echo(body):
    return OK + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.parametrize("name", KEPT)
def test_a_reply_is_read_and_all_calls_share_a_connection(serve, caller_of, name):
    server = serve(KEPT[name])
    assert outcomes(caller_of(server.url)) == {(200, b"{}", None)}
    assert server.connections == 1


@pytest.mark.parametrize("name", NOT_KEPT)
def test_a_reply_is_read_and_its_connection_is_not_used_again(serve, caller_of, name):
    server = serve(NOT_KEPT[name])
    assert outcomes(caller_of(server.url)) == {(200, b"{}", None)}
    assert server.connections == 4


@pytest.mark.parametrize("name", CLOSED)
def test_a_server_may_hang_up_after_each_reply(serve, caller_of, name):
    assert outcomes(caller_of(serve(CLOSED[name], closes=True).url)) == {(200, b"{}", None)}


@pytest.mark.parametrize("name", FAILED)
def test_a_reply_that_cannot_be_read_fails_in_its_own_way(serve, caller_of, name):
    reply, kind = FAILED[name]
    assert caller_of(serve(reply, closes=True).url).call().failure.kind == kind


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_reply_is_a_bad_reply_that_quotes_the_parser(serve, caller_of, name):
    failure = caller_of(serve(MALFORMED[name]).url).call().failure
    assert (failure.kind, bool(failure.quote)) == ("bad_reply", True)


def test_a_line_end_after_a_reply_is_ignored(serve, caller_of):
    assert outcomes(caller_of(serve(PLAIN + b"\r\n").url)) == {(200, b"{}", None)}


def test_a_reply_without_content_ends_with_its_headers(serve, caller_of):
    assert outcomes(caller_of(serve(b"HTTP/1.1 204 No Content\r\n\r\n").url)) == {(204, b"", None)}


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("30", 30),
        ("30s", 30),
        ("30\r\nRetry-After: 30", 30),
        ("9" * 400, 6 * 3600),
        ("-30", 0),
        ("nan", 0),
        ("soon", 0),
        (formatdate(0, usegmt=True), 0),
    ],
    ids=lambda value: str(value)[:12],
)
def test_retry_after_is_read_up_to_six_hours(serve, caller_of, value, seconds):
    server = serve(b"HTTP/1.1 429 Later\r\nRetry-After: %s\r\n" % value.encode() + LENGTH + BODY)
    assert caller_of(server.url).call().retry_after == seconds


def test_a_status_counts_even_if_the_headers_are_cut_off(serve, caller_of):
    assert caller_of(serve(b"HTTP/1.1 503 Busy\r\n", closes=True).url).call().status == 503


def test_retry_after_may_be_a_date(serve, caller_of):
    date = formatdate(time.time() + 3600, usegmt=True).encode()
    server = serve(b"HTTP/1.1 503 Later\r\nRetry-After: %s\r\n" % date + LENGTH + BODY)
    assert caller_of(server.url).call().retry_after == pytest.approx(3600, abs=60)


@pytest.mark.parametrize(
    ("url", "line"),
    [
        ("127.0.0.1:PORT", "POST / HTTP/1.1"),
        ("127.0.0.1:PORT?key=a%2f#part", "POST /?key=a%2f HTTP/1.1"),
        ("127.0.0.1:PORT/a/../b/.//c;d?", "POST /b//c;d? HTTP/1.1"),
        ("me:secret@bot.localhost:PORT/", "Host: bot.localhost:PORT"),
        ("me:p%40%C3%A9@127.0.0.1:PORT/", "Authorization: Basic bWU6cEDDqQ=="),
        ("me@127.0.0.1:PORT/", "Authorization: Basic bWU6"),
    ],
)
def test_a_request_says_what_the_url_does(serve, caller_of, url, line):
    server = serve(PLAIN)
    caller_of(f"http://{url}".replace("PORT", str(server.port))).call()
    assert line.replace("PORT", str(server.port)) in server.heads[0]


@pytest.mark.parametrize("secure", [False, True])
def test_a_request_and_a_reply_larger_than_the_sockets_buffers_arrive_whole(serve, caller_of, tls, secure):
    body = random.Random(0).randbytes(8_000_000)
    caller = caller_of(serve(echo, tls=tls[0] if secure else None).url, ca_bundle=tls[1], batch_size=4000)
    assert [caller.call(body).body == body for _ in range(3)] == [True] * 3


def test_a_refusal_is_heard_while_the_request_is_still_being_sent(new_bot, caller_of):
    server = new_bot()
    server.handler.do_POST = lambda handler: handler.send_error(413)
    assert caller_of(server.url).call(b" " * 8_000_000).status == 413


def test_a_kept_connection_that_closes_as_a_call_goes_out_is_replaced_at_no_charge(serve, caller_of):
    replies = iter([PLAIN, PLAIN, None, PLAIN])
    assert outcomes(caller_of(serve(lambda body: next(replies)).url), calls=3) == {(200, b"{}", None)}


@pytest.mark.parametrize("secure", [False, True])
def test_what_a_server_says_unasked_while_we_are_busy_is_not_the_next_reply(serve, caller_of, tls, secure):
    server = serve(PLAIN, tls=tls[0] if secure else None)
    outcomes(caller := caller_of(server.url, ca_bundle=tls[1]))
    server.newest.sendall(b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
    time.sleep(0.05)
    assert caller.call().status == 200


def test_closing_a_kept_connection_buys_no_time(serve, caller_of):
    replies = iter([(0, PLAIN), (0, PLAIN), (0.3, None), (0.3, PLAIN)])

    def thinks(body):
        seconds, reply = next(replies)
        time.sleep(seconds)
        return reply

    caller = caller_of(serve(thinks).url)
    outcomes(caller, calls=2)
    assert caller.call(timeout=0.4).failure.kind == "timeout"


def test_a_connection_that_was_idle_for_two_minutes_is_replaced(serve, caller_of, monkeypatch):
    server, monotonic = serve(PLAIN), time.monotonic
    outcomes(caller := caller_of(server.url))
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 120)
    caller.call()
    assert server.connections == 2


def test_no_socket_opens_to_an_address_that_is_not_allowed(serve, caller_of):
    server = serve(PLAIN)
    assert caller_of(server.url, networks="public").call().failure.kind == "blocked_address"
    assert server.connections == 0


def test_a_file_of_authorities_that_cannot_be_read_is_our_trouble(serve, caller_of, tls, tmp_path):
    with pytest.raises(LocalError):
        caller_of(serve(PLAIN, tls=tls[0]).url, ca_bundle=str(tmp_path / "none.pem")).call()


class RecordingTransport:
    """Stands for a socket, so that a reply can arrive in chosen pieces."""

    def __init__(self):
        self.options = []

    def setsockopt(self, level, option, value):
        self.options.append(option)

    def get_extra_info(self, name):
        return self

    def write(self, request):
        pass

    def get_write_buffer_size(self):
        return 0


async def read_in_pieces(pieces):
    connection, transport = HttpConnection(), RecordingTransport()
    connection.connection_made(transport)
    coming = connection.send(b"", 100)
    for piece in pieces:
        assert not coming.done()
        connection.data_received(piece)
    return coming.result(), transport.options


@pytest.mark.parametrize("name", KEPT)
def test_a_reply_ends_with_its_last_byte_however_it_is_cut_up(name):
    reply, chance = KEPT[name], random.Random(name)
    for most in (1, 2, 3, 7, 7, 7, 40, 40):
        pieces, at = [], 0
        while at < len(reply):
            pieces.append(reply[at : (at := at + chance.randint(1, most))])
        assert asyncio.run(read_in_pieces(pieces))[0].body == b"{}"


@pytest.mark.skipif(not hasattr(socket, "TCP_QUICKACK"), reason="needs Linux")
def test_headers_that_come_alone_are_acknowledged_at_once():
    """Java's server sends the body only then."""
    assert asyncio.run(read_in_pieces([PLAIN[:-2], PLAIN[-2:]]))[1] == [socket.TCP_QUICKACK]


def test_a_reply_in_tiny_tls_records_is_read(serve, caller_of, tls):
    def byte_by_byte(body):
        for byte in echo(body):
            server.newest.sendall(bytes([byte]))
        return b""

    server = serve(byte_by_byte, tls=tls[0])
    assert caller_of(server.url, ca_bundle=tls[1]).call(b"1" * 30).body == b"1" * 30


def test_http_server_behind_an_https_tunnel_keeps_its_connection(serve, caller_of, tls):
    server = serve(NOT_KEPT["http.server"], tls=tls[0])
    assert outcomes(caller_of(server.url, ca_bundle=tls[1])) == {(200, b"{}", None)}
    assert server.connections == 1


def test_our_own_stall_is_no_timeout(serve, caller_of):
    caller = caller_of(serve(lambda body: time.sleep(0.5) or PLAIN).url)
    caller.runner.get_loop().call_later(0.05, time.sleep, 0.4)
    assert caller.call(timeout=0.3).failure is None
