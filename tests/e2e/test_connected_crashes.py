"""A connected bot's client, the API, the workers and Redis die in turn. No game changes."""

import socket
import sys

from farkle_arena.store.core import keys
from tests.support.polling import register_connected
from tests.support.processes import Process, answers
from tests.support.specs import ROOT
from tests.support.waiting import wait_for

BOTS = ["mine", "bold"]
OPTIONS = {"games_per_match": 6, "seed": "crash", "rules": "greed", "timeout_ms": 1000}


def games(user, path):
    assert user.wait_for_end(path)["status"] == "finished"
    return [game["steps"] for game in user.games(path)]


def hang_up_on_a_poll(deployment, redis, owner, path):
    polls = keys.exchange(path.split("/")[3], "open-polls")
    head = f"POST {path} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {owner.token}\r\nContent-Length: 2"
    with socket.create_connection(("127.0.0.1", deployment.port)) as client:
        client.sendall(f"{head}\r\n\r\n{{}}".encode())
        wait_for(lambda: redis.zcard(polls), "the poll", 10)
    wait_for(lambda: not redis.zcard(polls), "the poll to give up its place", 10)


def test_a_hang_up_and_then_a_crash_of_each_part(deployment, own_redis, arena, new_bot, tmp_path):
    user, slow, clients = deployment.start_all().user, tmp_path / "slow", []
    arena.user.register("mine", new_bot().url)
    undisturbed = games(arena.user, arena.play(BOTS, **OPTIONS))
    owner, polls = register_connected(user, "mine", max_concurrency=1)
    hang_up_on_a_poll(deployment, own_redis.client, owner, polls)

    def start_client():
        command = [sys.executable, "-m", "tests.support.polling", deployment.url, owner.token, polls, slow]
        clients.append(Process(command, tmp_path / f"client-{len(clients)}.log", cwd=ROOT))
        deployment.parts.append(clients[-1])

    def wait_until_a_call_is_held():
        held = clients[-1].output.count("holding")
        wait_for(lambda: clients[-1].output.count("holding") > held + 1, "play", 40, every=0.02)

    def crash_client():
        clients[-1].kill()
        start_client()

    def crash_api():
        deployment.api.kill()
        deployment.start("serve", "--port", deployment.port)

    def crash_workers():
        deployment.pool.kill()
        deployment.start("worker", "--processes", 2)

    def crash_redis():
        own_redis.kill()
        own_redis.start()

    slow.touch()
    start_client()
    path = owner.create(BOTS, **OPTIONS)
    for crash in (crash_client, crash_api, crash_workers, crash_redis):
        wait_until_a_call_is_held()
        crash()
    slow.unlink()
    wait_for(lambda: answers(user), "the API")
    assert games(user, path) == undisturbed
