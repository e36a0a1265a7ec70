"""Our own CPU for each decision of a fast local bot: the match loop, and the whole tournament path."""

import time
from contextlib import closing
from http.client import HTTPConnection

import orjson
import psutil

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.protocol.addresses import BotNetworks
from farkle_arena.protocol.attendance import Attendance
from farkle_arena.protocol.decisions import decision_request
from farkle_arena.store.bots import new_signing_secret
from farkle_arena.system.collector import spare_the_collector
from farkle_arena.tournament.game import Game
from farkle_workers.lines import Contact, Switchboard
from farkle_workers.lone_match import LoneMatch
from farkle_workers.match_loop import MatchLoop
from farkle_workers.remote import RemoteBot
from tests.benchmarks.measuring import alternating, deployed, played, row, running

GAMES, SEED = 300, "bench"


def loop_games(url, batch_size=1, games=GAMES):
    with closing(Switchboard(BotNetworks.parse("loopback"))) as switchboard:
        contacts = [
            Contact(name, "bench", url, (new_signing_secret(),), 4, batch_size, 5000) for name in "ab"
        ]
        sides = tuple(RemoteBot(switchboard, one, Attendance(0), last_chance=True) for one in contacts)
        for game in LoneMatch(switchboard, MatchLoop(DEFAULT_RULES, SEED, 0, sides), DEFAULT_RULES).games(
            games
        ):
            assert game.faults == [0, 0]
            yield game


def bodies_of(finished):
    game = Game(DEFAULT_RULES, finished.dice)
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
            at_least=1.5,
        ),
        row(
            "The same, `batch_size` 100",
            said["batched"],
            "the bare loop",
            cpu["bare"] / cpu["batched"],
            at_least=4,
        ),
        row(
            "CPU with grading, storage and scheduling",
            said["whole"],
            "the match loop",
            cpu["whole"] / cpu["single"],
            at_most=2.5,
        ),
    ]
