"""Our own CPU for each decision of a fast local bot: the match loop, and the whole tournament path."""

import time
from contextlib import closing
from http.client import HTTPConnection

import orjson
import psutil
import uvloop

from farkle_arena.bots.addresses import BotNetworks
from farkle_arena.bots.attendance import Attendance
from farkle_arena.bots.decisions import decision_request
from farkle_arena.bots.http import HttpBot
from farkle_arena.bots.http_client import HttpClient
from farkle_arena.bots.match import MatchLoop
from farkle_arena.bots.remote import CallTerms
from farkle_arena.bots.slots import Caller, Slots
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.game.game import RefereedGame
from farkle_arena.store.bots.registry import new_signing_secret
from farkle_arena.system.collector import spare_the_collector
from tests.benchmarks.measuring import alternating, deployed, played, row, running

GAMES, SEED = 300, "bench"


def loop_games(url, batch_size=1, games=GAMES):
    async def play():
        match = MatchLoop(DEFAULT_RULES, SEED, 0, [http_bot(url, batch_size) for _ in "ab"], games)
        finished = []
        for _ in range(games):
            finished.append(await match.next_game())
            match.take()
        for bot in match.bots:
            bot.client.close()
        return finished

    finished = uvloop.run(play())
    assert all(game.faults == [0, 0] for game in finished)
    return finished


def http_bot(url, batch_size):
    terms = CallTerms(Caller("bench"), DEFAULT_RULES, 5000, batch_size, Slots(4), Attendance(0))
    return HttpBot(terms, HttpClient(url, BotNetworks.parse("loopback")), [new_signing_secret()])


def bodies_of(finished):
    game = RefereedGame(DEFAULT_RULES, finished.dice)
    for choice in finished.choices:
        yield orjson.dumps(decision_request(game.dice.game_id(), game, 5000))
        game.choose(game.moves[choice])


def bare_loop(port, bodies):
    began = time.process_time()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for body in bodies:
            connection.request("POST", "/", body, {"Content-Type": "application/json"})
            connection.getresponse().read()
    return (time.process_time() - began) / len(bodies)


def our_loop(url, batch_size):
    began = time.process_time()
    decisions = sum(game.decision for game in loop_games(url, batch_size))
    return (time.process_time() - began) / decisions


def whole_path(deployment, decisions):
    """The same games as a tournament, counting the CPU of the workers, the scheduler and Redis."""
    parts = [
        psutil.Process(part.pid) for part in (deployment.pool, deployment.scheduler, deployment.redis.process)
    ]
    parts += deployment.pool.descendants()
    began = sum(sum(part.cpu_times()[:2]) for part in parts)
    played(deployment.user.admin, ["one", "two"], games_per_match=GAMES, seed=SEED, timeout_ms=5000)
    return (sum(sum(part.cpu_times()[:2]) for part in parts) - began) / decisions


def measure():
    with running("fast_bot") as port, deployed(workers=1) as deployment:
        url = f"http://127.0.0.1:{port}/"
        for name in ("one", "two"):
            deployment.user.admin.register(name, url)
        bodies = [body for game in loop_games(url) for body in bodies_of(game)]
        spare_the_collector()
        cpu = alternating(
            9,
            bare=lambda: bare_loop(port, bodies),
            single=lambda: our_loop(url, 1),
            batched=lambda: our_loop(url, 100),
            whole=lambda: whole_path(deployment, len(bodies)),
        )
    said = {name: f"{seconds * 1e6:.0f} µs a decision" for name, seconds in cpu.items()}
    bare = f"{said['bare']}, a bare `http.client` loop"
    return [
        row(
            "Match loop, decisions for our CPU",
            said["single"],
            bare,
            cpu["bare"] / cpu["single"],
            at_least=1.2,
        ),
        row(
            "The same, `batch_size` 100",
            said["batched"],
            "the bare loop",
            cpu["bare"] / cpu["batched"],
            at_least=3,
        ),
        row(
            "CPU with grading, storage and scheduling",
            said["whole"],
            "the match loop",
            cpu["whole"] / cpu["single"],
            at_most=2.5,
        ),
    ]
