"""The stateless routes against a bare one. One gunicorn process each, with logs and metrics on."""

import random
import socket
import time
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle

import orjson

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.wire import dump_move, dump_state
from tests.benchmarks.measuring import alternating, row, running, scratch
from tests.support.processes import Deployment, answers
from tests.support.waiting import wait_for

CONNECTIONS = 4


def posts(path, bodies):
    head = b"POST %s HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    return cycle([head % (path, len(body)) + body for body in map(orjson.dumps, bodies)])


def read_reply(reader):
    assert reader.readline().startswith(b"HTTP/1.1 200")
    while (header := reader.readline()) != b"\r\n":
        if header.startswith(b"Content-Length"):
            length = int(header[15:])
    reader.read(length)


def requests_a_second(port, requests, seconds=0.5):
    """Raw sockets, so that the client is never what is measured."""
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(CONNECTIONS)
        ]
        lines = [(one, stack.enter_context(one.makefile("rb"))) for one in sockets]
        began = time.perf_counter()
        for one in sockets:
            one.sendall(next(requests))
        for done, (one, reader) in enumerate(cycle(lines), 1):
            read_reply(reader)
            if (elapsed := time.perf_counter() - began) > seconds:
                return done / elapsed
            one.sendall(next(requests))
    return None


def real_steps(games):
    steps = []
    for number in range(games):
        game = RefereedGame(DEFAULT_RULES, GameDice("bench", 0, number))
        while game.outcome is None:
            game.choose(bank_at(350, game.state, game.moves))
        steps += game.steps
    random.Random(0).shuffle(steps)  # So that advice gains nothing from the step before.
    return steps


def measure():
    chance, steps = random.Random(0), real_steps(100)
    throws = [chance.choices(range(1, 7), k=chance.randint(1, 6)) for _ in range(20_000)]
    work = {
        "score": posts(b"/v1/score", ({"dice": dice} for dice in throws)),
        "batch": posts(
            b"/v1/score/batch", ({"rolls": throws[at : at + 1000]} for at in range(0, 20_000, 1000))
        ),
        "advance": posts(
            b"/v1/games/advance",
            ({"state": dump_state(one.state), "action": dump_move(one.move)} for one in steps),
        ),
        "advice": posts(b"/v1/advice", ({"state": dump_state(step.state)} for step in steps)),
    }
    with (
        running("bare_route") as bare,
        scratch() as folder,
        closing(Deployment(f"unix://{folder}/no", folder)) as ours,
    ):
        ours.start("serve", "--port", ours.port, "--processes", 1)
        wait_for(lambda: answers(ours.user, "/healthz"), "the API")
        runs = {name: partial(requests_a_second, ours.port, requests) for name, requests in work.items()}
        rate = alternating(
            11, bare=partial(requests_a_second, bare, posts(b"/", [{"dice": throws[0]}])), **runs
        )
    said = {name: f"{count:,.0f} requests/s" for name, count in rate.items()}
    bare_route = f"{said['bare']}, a bare Flask route"
    return [
        row(
            "`POST /v1/score`, random throws",
            said["score"],
            bare_route,
            rate["score"] / rate["bare"],
            at_least=0.65,
        ),
        row(
            "`POST /v1/score/batch`, 1000 at a time",
            f"{1000 * rate['batch']:,.0f} throws/s",
            "single calls",
            1000 * rate["batch"] / rate["score"],
            at_least=30,
        ),
        row(
            "`POST /v1/games/advance`, real games",
            said["advance"],
            "the bare route",
            rate["advance"] / rate["bare"],
            at_least=0.35,
        ),
        row(
            "Cost of `POST /v1/advice`",
            said["advice"],
            "`advance`",
            rate["advance"] / rate["advice"],
            at_most=3,
        ),
    ]
