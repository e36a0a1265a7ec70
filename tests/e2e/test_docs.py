"""The commands of the README and of every guide, run as a reader would run them.

Each test unpacks all of its page's blocks, so a block that is added to a page fails until it is run here.
"""

import csv
import json
import os
import re
import shlex
import shutil
import sys
from contextlib import closing

import pytest

from tests.support.docs import blocks
from tests.support.processes import FARKLE, Process, answers
from tests.support.specs import ROOT
from tests.support.users import User, over_http
from tests.support.waiting import free_port, wait_for

pytestmark = pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("make")), reason="The docs use curl and make."
)
CLASS_GUIDE = "docs/guides/run-a-class.md"


class Clone:
    """A folder like a clone after `make install`. Commands run in it on free ports, and only on loopback."""

    def __init__(self, folder):
        self.folder, self.port, self._bot_port, self._started = folder, free_port(), free_port(), []
        self.user = User(over_http(f"http://127.0.0.1:{self.port}"))
        for name in ("Makefile", "pyproject.toml", "deploy", "examples"):
            (folder / name).symlink_to(ROOT / name)
        (folder / ".venv/bin").mkdir(parents=True)
        for name, command in {"python": [sys.executable], "farkle": FARKLE}.items():
            program = folder / ".venv/bin" / name
            program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            program.chmod(0o755)
        for stamp in ("made", "installed", "installed-test"):  # These keep make from installing anything.
            (folder / ".venv" / stamp).touch()

    def start(self, script, program=("bash", "-c")):
        script = re.sub(r"(localhost|192\.168\.1\.20):8000", f"localhost:{self.port}", script)
        script = re.sub(r"farkle (up|serve)|--host 0\.0\.0\.0", self._with_port, script)
        script = re.sub(r"\b8001\b", str(self._bot_port), script)
        environment = {"no_proxy": "*", "PATH": f"{os.environ['PATH']}:{ROOT}/.redis/bin", "MAKEFLAGS": ""}
        log = self.folder / f"{len(self._started)}.log"
        self._started.append(Process([*program, script], log, environment, self.folder))
        return self._started[-1]

    def _with_port(self, command):
        return f"{command[0] if command[1] else ''} --port {self.port}"

    def run(self, script, status=0, program=("bash", "-eo", "pipefail", "-c")):
        process = self.start(script, program)
        assert process.popen.wait(180) == status, process.output
        return process.output

    def serve(self, script):
        arena = self.start(script)
        arena.wait_for_output("is ready at")
        return arena

    def admin(self):
        token = (self.folder / "farkle-data/admin-token").read_text().strip()
        return User(over_http(f"http://127.0.0.1:{self.port}"), token)

    def close(self):
        for process in self._started:
            process.kill()


@pytest.fixture
def clone(tmp_path):
    with closing(Clone(tmp_path)) as made:
        yield made


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A clone with a running arena. The class guide starts it, with the README's `make run` and options."""
    with closing(Clone(tmp_path_factory.mktemp("clone"))) as made:
        made.serve(blocks(CLASS_GUIDE, "sh")[0])
        (demo,) = wait_for(lambda: made.user.get("/v1/tournaments")["items"], "the demo", every=0.1)
        made.admin().call("POST", f"/v1/tournaments/{demo['id']}/cancel")  # It would slow the tests.
        yield made


def is_quoted(sample, output):
    return " ".join(sample.split()) in " ".join(output.split())


def test_use_the_referee(clone):
    page = "docs/guides/use-the-referee.md"
    serve, *requests = blocks(page, "sh")
    clone.start(serve)
    wait_for(lambda: answers(clone.user, "/healthz"), "the referee")

    score, thrown, recorded, refused, advice = (json.loads(clone.run(request)) for request in requests)
    assert (score["score"], score["farkle"]) == (200, False)
    assert (thrown["state"]["turn"]["points"], thrown["state"]["turn"]["roll"]) == (200, [1, 3, 4, 6])
    assert recorded["state"]["players"][0]["score"] == 650
    assert (refused["status"], refused["code"]) == (422, "below_opening")
    values = [action["value"] for action in advice["actions"]]
    assert (advice["objective"], values) == ("win_probability", sorted(values, reverse=True))

    (game,), (fetch,) = blocks(page, "python"), blocks(page, "js")
    assert clone.run(game, program=(sys.executable, "-c")).endswith(("Ann wins\n", "Computer wins\n"))
    if shutil.which("node"):
        assert clone.run(fetch, program=("node", "--input-type=module", "-e")) == "200\n"


def test_host_an_arena(clone):
    """test_proxy.py runs the guide's nginx block."""
    start, check, invite, back_up, restore = blocks("docs/guides/host-an-arena.md", "sh")
    arena = clone.serve(start)
    assert "code" not in json.loads(clone.run(check))
    assert clone.user.call("POST", "/v1/owners").status == 401
    invited = json.loads(clone.run(invite))
    clone.run(back_up)
    arena.kill()

    clone.serve(restore)
    owner = User(over_http(f"http://127.0.0.1:{clone.port}"), invited["token"])
    assert owner.get("/v1/owners/me")["id"] == invited["id"]
    assert clone.admin().get("/v1/owners/me")["admin"]


def test_the_readme(shared):
    make, score, register, tournament = blocks("README.md", "sh")
    planned = shared.run(make.replace("make ", "make --dry-run "))
    assert ("farkle up --demo" in planned, "pytest" in planned) == (True, True)
    assert json.loads(shared.run(score))["score"] == 300

    output = shared.run(register + tournament)
    standings, _ = json.JSONDecoder().raw_decode(output, output.index("{\n"))
    mine = next(row for row in standings["standings"] if row["name"] == "mine")
    assert (standings["status"], standings["ranked_by"]) == ("finished", "skill")
    assert (mine["games"], mine["faults"]) == (40, 0)


def test_run_a_class(shared):
    """The teacher's clicks are in test_forms.py. Here the reference's script stands in for them."""
    _, join = blocks(CLASS_GUIDE, "sh")
    create, start = blocks("docs/reference/tournaments.md", "sh")
    create = create.replace('"games_per_match": 20', '"games_per_match": 2')  # To be quick.
    told, variables = shared.run(create + "declare -p ID ADMIN").split("\n", 1)
    page = re.search(r"/tournaments/\w+", told)[0]
    path, short_id = f"/v1{page}", re.search(rb"/join/(\w+)", shared.user.call("GET", page).body)[1]

    student = shared.start(join.replace("3fa9c1", short_id.decode()))
    student.wait_for_output("is ready")
    assert (shared.folder / "bot.py").exists()
    assert shared.user.call("POST", "/v1/advice", {"state": {"players": [{"score": 0}] * 2}}).status == 401

    shared.run(variables + start)
    with (shared.folder / "standings.csv").open(encoding="utf-8-sig") as saved:
        assert {row["name"] for row in csv.DictReader(saved)} == {"cautious", "bold", "Ann"}
    wait_for(lambda: shared.user.get(path)["status"] == "finished", "the lesson's end", every=0.2)
    ann = next(row for row in shared.user.get(f"{path}/standings")["standings"] if row["name"] == "Ann")
    assert (ann["games"], ann["faults"]) == (4, 0)


def test_run_a_course(shared):
    """The teacher's clicks are in test_course_forms.py."""
    (join,) = blocks("docs/guides/run-a-course.md", "sh")
    admin = shared.admin()
    path = "/v1/ladders/" + admin.ok("POST", "/v1/ladders", {"name": "Course", "roster": ["Bea Lee"]})["id"]
    (item,) = admin.get(f"{path}/roster")["items"]
    short_id = re.search(rb"/join/(\w+)", shared.user.call("GET", path.removeprefix("/v1")).body)[1].decode()
    join = join.replace("3fa9c1", short_id).replace("bdk-mqr-tvx", item["code"]).replace("Ann", "Bea")
    shared.start(f"mkdir bea && cd bea\n{join}").wait_for_output("is ready")
    assert admin.get(f"{path}/roster")["items"][0]["name"] == "Bea"
    admin.ok("DELETE", path)


def test_write_a_bot(shared):
    page = "docs/guides/write-a-bot.md"
    copy, check, find_leaks, compare, tune, connect = blocks(page, "sh")
    leak, verdict = blocks(page, "text")
    shared.run(copy)
    assert "Sound" in shared.run(check)
    assert is_quoted(leak, shared.run(find_leaks, status=3))

    (edit,) = blocks(page, "diff")
    old, new = (f"\n{line[1:]}\n" for line in edit.splitlines())
    bot = shared.folder / "mybot.py"
    bot.write_text(bot.read_text().replace(old, new))
    assert is_quoted(verdict, shared.run(compare))
    cost = shared.run(tune, program=("bash", "-c")).strip()  # The duel itself exits with its verdict.
    assert f"This prints {cost}," in (ROOT / page).read_text()

    shared.start(connect).wait_for_output("Rating ")
    assert list(shared.folder.glob(".farkle-mybot-*.json"))
    shared.admin().ok("DELETE", "/v1/ladders/farkle/entries/mybot")  # Or it would play on beside other tests.


def test_train_in_python(shared):
    page = "docs/guides/train-in-python.md"
    install, train, check, connect = blocks(page, "sh")
    *training, trained = blocks(page, "python")
    assert "'.[train]'" in install  # It is not run, because the test tools already include Gymnasium.
    (shared.folder / "train.py").write_text("\n".join(training))
    (shared.folder / "trained.py").write_text(trained)

    assert float(re.search(r"Cost per game: (\S+)", shared.run(train))[1]) < 0.2
    assert "Sound" in shared.run(check)
    shared.start(connect).wait_for_output("Waiting for calls")
    shared.admin().ok("DELETE", "/v1/ladders/farkle/entries/trained")
