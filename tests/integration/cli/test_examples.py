import json
import random
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import requests
from standardwebhooks import Webhook

from examples.bot import decide
from farkle_arena.bots.function import plain_request
from farkle_arena.engine import PRESETS
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from tests.support.commands import PATIENT, report
from tests.support.processes import Process, clean_environment

EXAMPLES = Path(__file__).parents[3] / "examples"
SECRET = "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0cw=="


@pytest.fixture
def start(tmp_path):
    started = []

    def start_example(name):
        program = shutil.which("node") if name.endswith(".js") else sys.executable
        if not program:
            pytest.skip("node is not on PATH.")
        command = [program, EXAMPLES / name, 0, "127.0.0.1"]
        started.append(Process(command, tmp_path / "bot.log", {"FARKLE_SIGNING_SECRET": SECRET}))
        started[-1].wait_for_output("/\n")
        return re.search(r"http://\S+", started[-1].output)[0]

    yield start_example
    for process in started:
        process.kill()


@pytest.mark.parametrize(("name", "batch_size"), [("bot.py", 1), ("bot.js", 1), ("flask_bot.py", 8)])
def test_a_starter_bot_is_sound_and_beats_random_at_four_games(start, name, batch_size):
    url, options = start(name), (*PATIENT, "--secret", SECRET, "--batch-size", batch_size)
    code, checked = report("check", url, *options)
    assert (code, checked["failures"]) == (0, [])
    # Thousand fixes the keep, so chance does better there.
    for rules, least in {"farkle": 0.7, "five-dice": 0.7, "dix-mille": 0.7, "thousand": 0.5}.items():
        _, duel = report("duel", url, "random", "--rules", rules, "--games", 6, "--seed", 1, *options)
        assert (duel["bots"][0]["faults"], duel["games"]) == (0, 6)
        assert duel["skill"] > least


@pytest.fixture(scope="module")
def requests_of_every_preset():
    """Those of a game of three for each preset, in which the starter's choices alternate with random ones."""
    found, chance = [], random.Random(1)
    for name, preset in PRESETS.items():
        game = RefereedGame(preset.rules, GameDice(name, 0, 0), seats=3)
        while not game.outcome:
            found.append(request := plain_request(name, game))
            actions = request["legal_actions"]
            action = decide(request) if chance.random() < 0.8 else chance.choice(actions)
            game.follow(bytes([actions.index(action)]))
    assert {request["state"]["phase"] for request in found} == {"start", "keep", "cross"}
    return found


@pytest.mark.parametrize(
    ("runner", "name"), [(sys.executable, "bot.py"), ("node", "bot.js"), ("java", "Bot.java")]
)
def test_as_programs_the_starters_choose_alike_under_every_preset(requests_of_every_preset, runner, name):
    if not shutil.which(runner):
        pytest.skip(f"{runner} is not on PATH.")
    sent = list(requests_of_every_preset)
    wanted = [decide(request) for request in sent]
    if name != "bot.py":  # A request that makes `decide` fail costs that decision alone, in a batch too.
        sent[:0] = [[sent[0], {"state": None, "note": 'a "}" \\'}]]
    lines = "".join(json.dumps(request) + "\n" for request in sent)
    environment = clean_environment(FARKLE_PROTOCOL="lines")
    printed = subprocess.check_output([runner, EXAMPLES / name], input=lines, text=True, env=environment)
    replies = [json.loads(line) for line in printed.splitlines()]
    if name != "bot.py":
        played, failed = replies.pop(0)
        assert (played, "decide threw" in failed["error"]) == (wanted[0], True)
    assert replies == wanted


def test_the_flask_bot_answers_only_calls_signed_lately_with_its_secret(start):
    url, now = start("flask_bot.py"), datetime.now(UTC)

    def status(secret=SECRET, sent=now, body="[]", **changed):
        headers = {
            "Content-Type": "application/json",
            "webhook-id": "msg_1",
            "webhook-timestamp": str(int(sent.timestamp())),
            "webhook-signature": "v1,b2xk " + Webhook(secret).sign("msg_1", sent, "[]"),
        } | {f"webhook-{name}": value for name, value in changed.items()}
        with requests.Session() as session:
            session.trust_env = False
            return session.post(url, body, headers=headers, timeout=60).status_code

    assert status() == 200
    assert status(secret="whsec_b3RoZXI=") == status(body="[ ]") == status(id="msg_2") == 401
    assert status(sent=now - timedelta(hours=1)) == status(timestamp="soon") == status(signature="é") == 401
    assert report("check", url, "--rules", "greed", *PATIENT, FARKLE_SIGNING_SECRET=SECRET)[0] == 0
