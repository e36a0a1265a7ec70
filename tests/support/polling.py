"""A connected bot's client that knows only the poll's required fields."""

import json
import os
import sys
import threading
import time

import requests

from tests.support.bots import example
from tests.support.users import User, over_http


def ignore_stalls(monkeypatch):
    """For a test of late answers. On a busy machine the API reports stalls, which rightly excuse them."""
    monkeypatch.setattr("farkle_arena.store.bots.polls.STALL_SECONDS", 60)


def register_connected(user, name="nat", **options):
    """Returns the bot's owner, and the path of its polls."""
    bot = user.ok("POST", "/v1/bots", {"name": name, "kind": "connected", **options})
    return user.with_token(bot["token"] or user.token), f"/v1/bots/{bot['id']}/calls"


def answer(call, decide=example):
    body = call["body"]
    reply = list(map(decide, body)) if isinstance(body, list) else decide(body)
    return {"call_id": call["call_id"], "reply": reply}


def is_real(call):
    body = call["body"]
    return not (body[0] if isinstance(body, list) else body)["practice"]


class Poller:
    """Polls, answers, and polls again, on each of its threads. It keeps its answers until they are taken.

    `meddle(call)` may give the answer to a real call, or False to drop it.
    """

    def __init__(self, owner, path, meddle=lambda call: None, threads=1, wait_ms=100):
        self._owner, self._path, self._meddle, self._wait_ms = owner, path, meddle, wait_ms
        self.bodies, self._stopping = [], False
        self._threads = [threading.Thread(target=self._run, daemon=True) for _ in range(threads)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        for thread in self._threads:
            thread.join()

    def _run(self):
        answers = []
        while not self._stopping:
            try:
                reply = self._owner.call("POST", self._path, {"answers": answers, "wait_ms": self._wait_ms})
            except requests.RequestException:
                reply = None
            if reply and reply.status == 200:
                answers = [given for call in reply.json["calls"] if (given := self._answer(call))]
            else:
                time.sleep(0.05)

    def _answer(self, call):
        if not is_real(call):
            return answer(call)
        self.bodies.append(json.dumps(call["body"]))
        meddled = self._meddle(call)
        return answer(call) if meddled is None else meddled


def main(url, token, path, slow_while):
    """As a process that a test may kill. It thinks over each call for as long as a file exists."""

    def think(call):
        print("holding", flush=True)
        time.sleep(0.2 * os.path.exists(slow_while))

    with Poller(User(over_http(url), token), path, think, wait_ms=20_000):
        threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
