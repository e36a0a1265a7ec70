"""Someone using the API, over real HTTP or through Flask's test client."""

import json
from typing import NamedTuple

import requests

from tests.support.waiting import wait_for

ADMIN_TOKEN = "admin-token-of-the-tests"


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["code"]


def over_http(url):
    session = requests.Session()
    session.trust_env = False

    def send(method, path, body, headers):
        # A connection for each call, since tests kill the server.
        headers = {"Connection": "close", **headers}
        reply = session.request(method, url + path, data=body, headers=headers, timeout=60)
        return Reply(reply.status_code, reply.headers, reply.content)

    return send


def in_process(app, check=None):
    def send(method, path, body, headers):
        with app.test_client().open(path, method=method, data=body, headers=headers) as answer:
            reply = Reply(answer.status_code, answer.headers, answer.get_data())
        if check:
            check(app, method, path, reply)
        return reply

    return send


class User:
    def __init__(self, send, token=None):
        self._send, self.token = send, token

    def with_token(self, token):
        return User(self._send, token)

    @property
    def admin(self):
        return self.with_token(ADMIN_TOKEN)

    def new_owner(self):
        return self.with_token(self.with_token(None).ok("POST", "/v1/owners")["token"])

    def call(self, method, path, body=None, **headers):
        """`body` is sent as JSON unless it is bytes. Headers are spelled with underscores."""
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        return self._send(method, path, body, sent)

    def ok(self, method, path, body=None, **headers):
        reply = self.call(method, path, body, **headers)
        assert reply.status < 300, reply.body
        return reply.json if reply.body else None

    def get(self, path):
        return self.ok("GET", path)

    def register(self, name, url, **options):
        return self.ok("POST", "/v1/bots", {"name": name, "url": url, **options})

    def create(self, bots, **options):
        """Create a tournament, by default of a few short games on fixed dice, and return its path."""
        terms = {"name": "Test", "rules": "greed", "games_per_match": 4, "seed": "the usual dice"}
        wanted = terms | {"bots": bots} | options
        return "/v1/tournaments/" + self.ok("POST", "/v1/tournaments", wanted)["id"]

    def wait_for_end(self, path, seconds=90):
        def ended():
            reply = self.call("GET", path)
            return reply.status == 200 and reply.json["ended_at"] and reply.json

        return wait_for(ended, "the tournament to end", seconds, every=0.1)

    def wait_for_games(self, path, games):
        wait_for(lambda: self.get(path)["progress"]["games_done"] >= games, f"{games} games", every=0.1)

    def standings(self, path):
        """The rows by name, in rank order."""
        return {row["name"]: row for row in self.get(f"{path}/standings")["standings"]}

    def results(self, path):
        """The standings of a finished tournament, without what differs between two runs of it."""
        assert self.wait_for_end(path)["status"] == "finished"
        return [row | {"latency_ms": None, "bot_id": None} for row in self.standings(path).values()]

    def games(self, path):
        return [json.loads(line) for line in self.call("GET", f"{path}/games").body.splitlines()]
