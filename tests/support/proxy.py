"""A real HTTP proxy on loopback. It knows one host, `arena.test`, which is this machine."""

import base64
import select
import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from tests.support.serving import serve_in_thread

HOST = "arena.test"


class Proxy(ThreadingTCPServer):
    """`targets` has what each connection asked for. `login` is the `name:password` that it demands."""

    daemon_threads = True

    def __init__(self, login=None):
        super().__init__(("127.0.0.1", 0), _Passing)
        self.login, self.targets, self.silenced = login, [], 0
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.spoils = lambda sent: False  # Whether to hang up instead of passing this on.
        self.stop = serve_in_thread(self)

    def go_silent(self):
        """The connections made so far stay open and carry nothing, as when a router has forgotten them."""
        self.silenced = len(self.targets)


class _Passing(BaseRequestHandler):
    def handle(self):
        head, proxy = b"", self.server
        while b"\r\n\r\n" not in head:
            if not (more := self.request.recv(65536)):
                return
            head += more
        method, target = head.decode().split()[:2]
        proxy.targets.append(target)
        number, url = len(proxy.targets), urlsplit(target if "://" in target else f"//{target}")
        if proxy.login and b"Basic " + base64.b64encode(proxy.login.encode()) not in head:
            self.request.sendall(b"HTTP/1.1 407 Who Are You\r\nContent-Length: 0\r\n\r\n")
        elif url.hostname == HOST:
            with suppress(OSError), socket.create_connection(("127.0.0.1", url.port)) as onward:
                if method == "CONNECT":
                    self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    onward.sendall(head)
                self._carry(onward, number)

    def _carry(self, onward, number):
        others = {self.request: onward, onward: self.request}
        for end in others:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            for end in select.select(list(others), [], [])[0]:
                sent = end.recv(65536)
                if number <= self.server.silenced:
                    while self.request.recv(65536):
                        pass
                    return
                if not sent or self.server.spoils(sent):
                    return
                others[end].sendall(sent)
