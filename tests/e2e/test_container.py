"""The image's command, given only what a hosting platform gives. `make image` runs it in the image itself."""

import json
import re
import subprocess
import sys

from farkle_arena.store.core.redis_errors import ACL_RULES
from tests.support.processes import FARKLE, Process, clean_environment, is_alive, run_farkle
from tests.support.specs import ROOT
from tests.support.users import User, over_http
from tests.support.waiting import free_port

DOCKERFILE = (ROOT / "Dockerfile").read_text()
COMMAND = [*json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1]), "--host", "127.0.0.1"]
HEALTH_CHECK = json.loads(re.search(r"^ +CMD (.*)", DOCKERFILE, re.M)[1])


def test_one_command_runs_the_whole_arena_within_the_documented_acl(own_redis, tmp_path):
    own_redis.client.execute_command("ACL", "SETUSER", "arena", "on", ">secret", *ACL_RULES.split())
    port, home = free_port(), tmp_path / "home"
    home.mkdir()
    given = {"PORT": str(port), "REDIS_URL": f"{own_redis.url}?username=arena&password=secret"}
    arena = Process([*FARKLE, *COMMAND, "--processes", 1], tmp_path / "log", given, cwd=home)
    try:
        arena.wait_for_output("is ready at")
        subprocess.run([sys.executable, *HEALTH_CHECK[1:]], env=clean_environment(**given), check=True)
        owner = User(over_http(f"http://127.0.0.1:{port}")).new_owner()
        path = owner.create(["bold", "cautious"])
        assert owner.wait_for_end(path)["status"] == "finished"
        owner_id = owner.get("/v1/owners/me")["id"]
        owner.ok("DELETE", path)
        parts = arena.descendants()
        assert arena.stop() == 0
    finally:
        arena.kill()
    assert (list(filter(is_alive, parts)), list(home.iterdir()), own_redis.denied()) == ([], [], [])
    lines = [json.loads(line) for line in arena.output.splitlines() if line.startswith("{")]
    assert {"pool_started", "tournament_finished"} <= {line["event"] for line in lines}
    posts = [(line["client"], line["owner_id"]) for line in lines if line.get("method") == "POST"]
    assert posts == [("127.0.0.1", None), ("127.0.0.1", owner_id)]
    assert owner.token not in arena.output
    assert "secret" not in arena.output


def test_without_a_redis_it_says_what_to_set():
    refused = run_farkle(*COMMAND, PORT=str(free_port()))
    assert (refused.returncode, "Set REDIS_URL" in refused.stderr) == (1, True)
