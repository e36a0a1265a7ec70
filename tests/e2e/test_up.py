"""`farkle up` and `farkle score`, as a newcomer meets them."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

from farkle_arena.system.machine import memory
from tests.support.processes import is_alive, run_farkle
from tests.support.specs import ROOT
from tests.support.waiting import free_port


def one_line(refused):
    assert refused.returncode == 1
    (line,) = refused.stderr.splitlines()
    return line


def lend_kernels(site):
    """Give an installed package this checkout's compiled kernels, but for one that it must compile itself."""
    cache = Path("farkle_arena", "solver", "__pycache__")
    for file in (ROOT / "service" / cache).glob("*.nb[ic]"):
        if not file.name.startswith("turn._misalignment"):
            shutil.copy(file, site / cache)


def test_the_demo_runs_from_a_wheel_and_ctrl_c_leaves_nothing_but_the_data(up, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True, capture_output=True)
    installed = {"farkle": [site / "bin" / "farkle"], "PYTHONPATH": str(site)}
    lend_kernels(site)

    running = up("--demo", **installed)
    running.wait_for_output("/standings")
    assert str(site / "farkle_arena" / "examples" / "bot.py") in running.part("bot.py").cmdline()
    served = running.user.call("GET", "/starters/connect.py")
    assert served.body == (ROOT / "examples" / "connect.py").read_bytes()
    path = "/v1/tournaments/" + running.user.get("/v1/tournaments")["items"][0]["id"]
    rows = running.user.standings(path)
    assert (rows["example"]["games"], rows["example"]["faults"]) == (100, 0)
    assert f"{rows['example']['wins']}/100" in running.output
    assert [running.user.call("GET", page).status for page in ("/", "/docs/swagger-ui.css")] == [200, 200]
    assert running.redis().info()["maxmemory"] == memory() // 2
    assert (running.data / "admin-token").stat().st_mode & 0o777 == 0o600
    in_use = run_farkle("up", "--port", free_port(), "--data-dir", running.data)
    assert "Another arena is running" in one_line(in_use)

    parts = running.descendants()
    assert {os.getsid(part.pid) for part in parts} == {running.pid}  # Or their priorities might not count.
    assert running.stop(signal.SIGINT) == 0
    assert (len(parts) >= 9, [part for part in parts if is_alive(part)]) == (True, [])
    again = up(port=running.port, LC_ALL="xx_XX.UTF-8", **installed)  # A locale that is not installed.
    assert b"farkle_workers 0.0" not in again.user.call("GET", "/metrics").body
    assert again.user.with_token(running.user.token).get("/v1/bots/example")["url"]
    assert again.user.standings(path) == rows


def test_a_backup_taken_in_mid_tournament_restores_and_plays_on(up, arena, redis_server, tmp_path, new_bot):
    deep = tmp_path / "a folder whose name is too long for the path of a unix socket, with spaces in it"
    arena.store.database.check_format()  # It records the format, as a new process would have.
    owner, server = arena.user.new_owner(), new_bot(delay=0.02)
    owner.register("mine", server.url, max_concurrency=1)
    path = owner.create(["mine", "bold", "cautious"], rules="greed", games_per_match=10, timeout_ms=10_000)

    def backed_up_once_a_game_is_saved():
        if not owner.get(path)["progress"]["games_done"]:
            return False
        server.delay = 0.5
        redis_server.back_up_to(deep / "data")
        return True

    arena.run_until(backed_up_once_a_game_is_saved)
    assert owner.get(path)["status"] == "running"
    server.delay = 0
    arena.finish()
    second = up(folder=deep, workers="1,000", processes=1)
    assert [(pool["matches"], pool["processes"]) for pool in second.events("workers", "pool_started")] == [
        (1000, 1)
    ]
    restored = second.user.with_token(owner.token)
    assert restored.results(path) == owner.results(path)
    assert restored.get("/v1/bots/mine")["url"] == server.url


def test_an_arena_that_is_full_starts_and_plays_once_room_is_made(up, arena, redis_server, tmp_path):
    path = arena.user.admin.create(["cautious", "bold"], entry="open")
    arena.store.database.check_format()  # It records the format, as a new process would have.
    redis_server.client.setrange("filler", 30_000_000, "x")
    redis_server.back_up_to(tmp_path / "data")

    full = up(processes=1, FARKLE_MAX_MEMORY="20MB")
    full.wait_for_output("no game can be played. Redis is out of memory")
    full.user.ok("POST", f"{path}/start")
    assert full.user.get(path)["progress"]["games_done"] == 0
    full.redis().delete("filler")
    assert full.user.wait_for_end(path)["status"] == "finished"


def test_a_taken_port_gets_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: address already in use" in one_line(
            run_farkle("up", "--port", port, "--data-dir", tmp_path)
        )


def test_a_missing_redis_gets_one_clear_line(tmp_path):
    command = ("up", "--port", free_port(), "--data-dir", tmp_path)
    assert "No redis-server is on PATH" in one_line(run_farkle(*command, PATH=str(tmp_path)))
    assert "No Redis answers" in one_line(
        run_farkle(*command, FARKLE_REDIS_URL=f"unix://{tmp_path}/none.sock")
    )


def test_a_bad_setting_gets_one_clear_line():
    assert "FARKLE_ADVICE is open or admin" in one_line(run_farkle("up", FARKLE_ADVICE="no"))


def test_score_works_offline():
    assert run_farkle("score", 1, 5, 5).stdout.startswith("200 points")
    assert json.loads(run_farkle("score", "1,1,1", "--rules", "five-dice", "--json").stdout)["score"] == 1000
    refused = run_farkle("score", 7)
    assert (refused.returncode, "from 1 to 6" in refused.stderr) == (2, True)
