"""The commands of the guide "Grade an assignment"."""

import csv
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.commands import PATIENT, run
from tests.support.docs import blocks
from tests.support.programs import FIRST_ACTION, processes_in, written
from tests.support.specs import ROOT

GUIDE = "docs/guides/grade-an-assignment.md"
MAKE_A_CLASS, GRADE, GRADE_IN_A_SANDBOX, FINAL = blocks(GUIDE, "sh")


@pytest.fixture(autouse=True)
def _a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    subprocess.run(["sh", "-ec", MAKE_A_CLASS], check=True)


def follow(block, *more):
    command, *arguments = shlex.split(block.replace("\\\n", ""))
    assert command == ".venv/bin/farkle"
    result = run(*arguments, *PATIENT, *more)
    assert result.exit_code == 0, result.output
    return result.stdout


def without_figures(output):
    """The tests play fewer games than the guide."""
    return re.sub(r"[\d.]+", "0", output).split()


def statuses():
    with open("marks/standings.csv", encoding="utf-8-sig") as file:
        return {row["name"]: row["status"] for row in csv.DictReader(file)}


def test_the_guide_shows_what_its_commands_print(tmp_path):
    (shown,) = blocks(GUIDE, "text")
    assert without_figures(follow(GRADE, "--games", 4)) == without_figures(shown)
    assert {path.stem for path in (tmp_path / "marks" / "feedback").iterdir()} == statuses().keys()
    assert "in a knockout" in follow(FINAL, "--games", 2)


def test_the_guides_sandbox_keeps_a_bot_from_other_files(tmp_path):
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    if not (shutil.which("bwrap") and shutil.which("python3", path="/usr/bin")) or subprocess.call(trial):
        pytest.skip("bubblewrap cannot run a bot here")
    prying = f"open({str(tmp_path / 'submissions' / 'Student 2' / 'bot.py')!r}).read()\n"
    written(tmp_path / "submissions" / "prying" / "bot.py", prying + FIRST_ACTION)
    follow(GRADE, "--games", 2)
    unwrapped = statuses()
    follow(GRADE_IN_A_SANDBOX, "--games", 2)
    assert unwrapped["prying"] == unwrapped["Student 1"] == "played"
    assert statuses() == unwrapped | {"prying": "failed"}
    assert processes_in(tmp_path / "submissions") == []
