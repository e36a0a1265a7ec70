"""A score's p99 beside each kind of heavy use, on `farkle up` with default settings.

`beside:crowd,standings` runs only those loads. Each is a context manager that is at its heaviest while
open, and that may add rows of its own to `scene.rows`.
"""

import multiprocessing
import select
import socket
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from statistics import quantiles

import orjson

from farkle_arena.engine import legal_moves, new_game, play
from farkle_arena.game.dice import GameDice
from farkle_arena.game.retracing import MAX_EVENTS
from farkle_arena.system.collector import spare_the_collector
from farkle_arena.system.machine import allow_many_open_files
from farkle_arena.wire import dump_state, read_rules
from tests.benchmarks.measuring import row, running, scratch, seconds_of
from tests.support.processes import Up
from tests.support.waiting import wait_for

SCORING_SECONDS, SCORE_EVERY = 6, 0.01
# Dearest first: the more faces score, the longer a turn lasts.
COSTLY_RULES = [
    {"target": target, "scoring": {"single": singles}}
    for singles in ({"1": 100, "2": 20, "3": 30, "4": 40, "5": 50}, {"1": 100, "2": 20, "3": 30, "5": 50})
    for target in (1_000_000, 500_000, 200_000, 100_000, 50_000)
]


def _request(line, *headers):
    return "\r\n".join((f"{line} HTTP/1.1", "Host: bench", *headers, "", "")).encode()


def _connect(port, sent=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    client.sendall(sent)
    return client


def _fetch(port, path, body=b""):
    head = _request(
        f"{'POST' if body else 'GET'} {path}", "Connection: close", f"Content-Length: {len(body)}"
    )
    with _connect(port, head + body) as client, client.makefile("rb") as reply:
        status, _ = reply.readline(), reply.read()
    assert status.startswith(b"HTTP/1.1 200"), (path, status)


def scoring_ms(port):
    """Scores at a steady pace, each on a new connection, as separate callers: none waits for another.

    One that is held up counts from when it was due.
    """

    def score(began):
        _fetch(port, "/v1/score?dice=155")
        return (time.perf_counter() - began) * 1000

    spare_the_collector()  # A full collection here takes 100 ms, which would count against the arena.
    count, scores, first = round(SCORING_SECONDS / SCORE_EVERY), [], time.perf_counter()
    with ThreadPoolExecutor(count) as callers:
        for number in range(count):
            began = first + number * SCORE_EVERY
            if (early := began - time.perf_counter()) > 0:
                time.sleep(early)
                began = time.perf_counter()
            scores.append(callers.submit(score, began))
    return [score.result() for score in scores]


class Scene:
    """The arena, and the bots that the loads share."""

    def __init__(self, arena, stack):
        self.port, self.admin, self.rows, self._stack = arena.port, arena.user, [], stack

    def bots(self, name, count, delay):
        port = self._stack.enter_context(running("fast_bot", delay))
        return [
            self.admin.register(f"{name} {number}", f"http://127.0.0.1:{port}/{number}")["id"]
            for number in range(count)
        ]

    @cached_property
    def quick_pair(self):
        return self.bots("quick", 2, delay=0.005)

    @cached_property
    def costliest_rules(self):
        """The first of COSTLY_RULES that the arena accepts."""
        for rules in COSTLY_RULES:
            wanted = {"name": "Costly", "entry": "open", "bots": ["solver", "max-score"], "rules": rules}
            reply = self.admin.call("POST", "/v1/tournaments", wanted | {"games_per_match": 2})
            if reply.status == 201:
                self.admin.ok("DELETE", reply.headers["Location"])
                return rules
        raise AssertionError(reply.body)

    @contextmanager
    def tournament(self, bots, rules="farkle", **options):
        path = self.admin.create(bots, rules=rules, **options)
        yield path
        self.admin.call("POST", f"{path}/cancel")
        self.admin.ok("DELETE", path)

    @contextmanager
    def polling(self, path, clients, every, body=b""):
        done = threading.Event()

        def poll(number):
            done.wait(every * number / clients)
            while not done.is_set():
                _fetch(self.port, path, body)
                done.wait(every)

        with ThreadPoolExecutor(clients) as threads:
            polls = threads.map(poll, range(clients))
            try:
                yield
            finally:
                done.set()
            list(polls)

    @contextmanager
    def connections(self, count, sent=b""):
        with ExitStack() as stack:
            yield [stack.enter_context(_connect(self.port, sent)) for _ in range(count)]


@contextmanager
def idle(scene):
    with scene.connections(1000):
        _fetch(scene.port, "/healthz")  # Answered once those before it have been accepted.
        yield "1,000 idle connections"


@contextmanager
def half_sent(scene):
    with scene.connections(1000, _request("POST /v1/score", "Content-Length: 99") + b'{"dice":'):
        _fetch(scene.port, "/healthz")
        yield "1,000 half-sent POSTs"


@contextmanager
def exports(scene):
    with scene.tournament(["cautious", "bold"], games_per_match=1000) as path:
        scene.admin.wait_for_end(path)
        began = time.monotonic()
        with scene.connections(8, _request(f"GET {path}/games")) as clients:
            yield "8 clients that stop reading an export"
            for client in clients:
                if client.recv(12) == b"HTTP/1.1 200":
                    hang_up = select.poll()
                    hang_up.register(client, select.POLLHUP)
                    hang_up.poll(30_000)
            seconds = time.monotonic() - began
            assert len(scene.admin.games(path)) == 1000
    scene.rows.append(row("Until those 8 are dropped", f"{seconds:.1f} s", "15 s", seconds / 15, at_most=1))


@contextmanager
def costly(scene):
    def ask_and_play():
        with scene.tournament(
            ["solver", "max-score"], games_per_match=2, rules=scene.costliest_rules
        ) as path:
            scene.admin.wait_for_end(path)

    with ThreadPoolExecutor(1) as thread:  # Judging the rules is part of the load.
        playing = thread.submit(ask_and_play)
        yield "costly rules being refused, and `solver` v `max-score` under the costliest accepted"
        playing.result()


@contextmanager
def crowd(scene):
    def short_one():
        with scene.tournament(scene.quick_pair, games_per_match=20, seed="short") as path:
            return seconds_of(scene.admin.wait_for_end(path))

    short_one()
    alone, bots = short_one(), scene.bots("crowd", 128, delay=0.2)
    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(scene.tournament(bots, games_per_match=20, timeout_ms=5000))
        time.sleep(2)
        yield "twenty round robins of 128 bots at 200 ms"
        beside = short_one()
    work = "A 20-game tournament beside those twenty"
    scene.rows.append(row(work, f"{beside:.1f} s", f"{alone:.1f} s, alone", beside / alone, at_most=3))


@contextmanager
def standings(scene):
    bots, short_games = scene.bots("ranked", 128, delay=0.05), {"target": 300, "opening": 0}
    with scene.tournament(bots, games_per_match=2, rules=short_games) as path:
        scene.admin.wait_for_games(path, 1000)
        with scene.polling(f"{path}/standings", clients=30, every=1):
            yield "30 clients that poll the live standings of 128 bots each second"


@contextmanager
def bot_page(scene):
    (bot,), rules = scene.bots("viewed", 1, delay=0), scene.costliest_rules
    with scene.tournament([bot, "cautious"], games_per_match=2, rules=rules) as path:
        scene.admin.wait_for_end(path)
        with scene.polling(f"/bots/{bot}", clients=4, every=0.5):
            yield "4 clients that reload a bot's page after those costly rules"


@contextmanager
def slow_bots(scene):
    quick, slow = scene.quick_pair, scene.bots("slow", 4, delay=15)
    with scene.tournament(slow, games_per_match=20, timeout_ms=20_000):
        yield "four bots that take 15 s a move"
        began = time.monotonic()
        with scene.tournament(quick, games_per_match=2) as path:
            wait_for(lambda: scene.admin.get(path)["progress"]["games_done"], "a first game")
            seconds = time.monotonic() - began
    work = "A short tournament's first game, behind those four"
    scene.rows.append(row(work, f"{seconds:.1f} s", "2 s", seconds / 2, at_most=1))


def _longest_review():
    """A game in which each player banks at once, with nearly as many events as a review takes."""
    start = state = new_game(read_rules({"target": 1_000_000}), ["A", "B"])
    dice, events = GameDice("review", 0, 0), []
    while len(events) < MAX_EVENTS - 5:
        move = legal_moves(state)[0]
        state, made = play(state, move, dice.throw(len(events), move.throws))
        events += made
    return orjson.dumps({"state": dump_state(start), "events": events})


@contextmanager
def reviews(scene):
    with scene.polling("/v1/games/review", clients=12, every=1, body=_longest_review()):
        yield "12 clients that ask for the longest review again and again"


LOADS = {
    load.__name__: load
    for load in (idle, half_sent, exports, costly, bot_page, reviews, standings, crowd, slow_bots)
}


def measure(*names):
    if unknown := set(names) - set(LOADS):
        raise SystemExit(f"There is no load {', '.join(unknown)}. There are: {', '.join(LOADS)}.")
    allow_many_open_files()
    with ExitStack() as stack:
        # In a process of its own, so that the loads' threads cannot delay it.
        scorer = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        arena = Up(stack.enter_context(scratch()))
        stack.callback(arena.kill)
        scene = Scene(arena.ready(), stack)

        def p99():
            return quantiles(scorer.submit(scoring_ms, arena.port).result(), n=100)[-1]

        for _ in range(20):
            _fetch(arena.port, "/v1/score?dice=155")
        alone = p99()
        for name in names or LOADS:
            with LOADS[name](scene) as load:
                beside = p99()
            work = f"A score's p99 beside {load}"
            yield row(work, f"{beside:.1f} ms", f"{alone:.1f} ms, idle", beside / alone, at_most=10)
            yield from scene.rows
            scene.rows.clear()
