"""`duel` and `check` on a Python file."""

import json
import sys

import pytest

import farkle_arena as farkle
from farkle_arena.solver.exact.offers import Source
from farkle_cli.author.bot_files import bot_file
from tests.support.bots import example
from tests.support.commands import PATIENT, refusal, report, run, words
from tests.support.specs import ROOT

EXAMPLE = ROOT / "examples" / "bot.py"
SHORT = ("--games", 4, "--seed", "s", *PATIENT)


@pytest.fixture(autouse=True)
def _as_before(monkeypatch):
    """Loading a bot changes these, as importing it would."""
    for name in ("path", "argv", "dont_write_bytecode"):
        value = getattr(sys, name)
        monkeypatch.setattr(sys, name, list(value) if isinstance(value, list) else value)


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_a_bot_is_asked_and_plays_the_same_in_a_file_a_function_and_a_server(new_bot, tmp_path):
    served, called = [], []
    url = new_bot(lambda request: served.append(request) or example(request)).url
    saved = {}
    for bot in (url, EXAMPLE):
        _, result = report(
            "duel", bot, "random", *SHORT, "--rules", "five-dice", "--save", tmp_path / "games"
        )
        saved[bot] = [json.loads(line)["steps"] for line in (tmp_path / "games").read_text().splitlines()]
    here = farkle.duel(
        lambda request: called.append(request) or example(request), "random", 4, "s", "five-dice"
    )
    assert saved[url] == saved[EXAMPLE]
    assert (here.skill, here.leaks) == (result["skill"], result["leaks"])
    by_place = {(one["game_id"], one["decision"]): one | {"timeout_ms": 1000} for one in served}
    assert called == [by_place[one["game_id"], one["decision"]] for one in called]


def test_a_file_duels_a_server_and_its_leaks_come_before_its_mistakes(new_bot):
    said = words(run("duel", f"{EXAMPLE}:decide", new_bot().url, *SHORT))
    assert "0 faults" in said
    assert 0 < said.index("1. Keeps too many dice") < said.index("costliest mistakes")


def test_a_file_is_checked():
    said = words(run("check", EXAMPLE, "--rules", "farkle", *PATIENT))
    assert "Sound" in said
    assert 0 < said.index("1. Keeps too many dice") < said.index("Costliest choices")


@pytest.mark.parametrize("command", [("duel", "bold", *SHORT), ("check", "--rules", "farkle", *PATIENT)])
def test_an_error_shows_the_bots_own_traceback(tmp_path, command):
    bot = written(tmp_path / "broken.py", "def decide(request):\n    return request['scores']\n")
    result = run(command[0], bot, *command[1:])
    assert result.exit_code in (1, 2)
    assert f'File "{bot}", line 2, in decide' in result.output
    assert "KeyError: 'scores'" in result.output
    assert result.output.count('File "') == 1


def test_what_a_bot_prints_stays_out_of_the_report_and_a_late_return_is_a_fault(tmp_path):
    source = """
import time
print("loading")
def play(request):
    print("thinking")
    time.sleep(0.11 if request["decision"] < 2 else 0)
    return request["legal_actions"][0]
"""
    _, result = report(
        "duel", f"{written(tmp_path / 'slow.py', source)}:play", "bold", *SHORT[:4], "--timeout-ms", 100
    )
    assert list(result["bots"][0]["fault_kinds"]) == ["timeout"]


def test_two_versions_each_get_the_module_beside_them(tmp_path):
    for folder, index in (("new", 0), ("old", -1)):
        written(tmp_path / folder / "taste.py", f"INDEX = {index}")
        source = "import taste\ndef decide(request):\n    return request['legal_actions'][taste.INDEX]"
        written(tmp_path / folder / "mine.py", source)
    _, result = report("duel", tmp_path / "new" / "mine.py", tmp_path / "old" / "mine.py", *SHORT)
    assert [bot["wins"] for bot in result["bots"]] == [4, 0]


def test_a_file_that_cannot_be_loaded_is_refused(tmp_path):
    assert "There is no Python file" in refusal("check", tmp_path / "absent.py")
    assert "has no function play" in refusal("duel", "bold", f"{EXAMPLE}:play")
    assert "SyntaxError" in refusal("check", written(tmp_path / "typo.py", "def decide(:"))


@pytest.mark.parametrize(
    ("typed", "function"),
    [(r"C:\bots\bot.py", "decide"), (r"C:\my bots\BOT.PY:play", "play"), ("http://localhost/bot.py", None)],
)
def test_a_drive_letter_is_no_function_and_a_url_no_file(typed, function):
    assert getattr(bot_file(typed), "function", None) == function


@pytest.mark.parametrize("typed", ["mine", "./mine", "mine.py:", "mine.py:decide()", "mine.js"])
@pytest.mark.parametrize("command", [("duel", "bold"), ("check",)])
def test_a_misnamed_file_is_not_taken_for_a_url(tmp_path, monkeypatch, command, typed):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.py", "mine.js"):
        written(tmp_path / name, "")
    assert "FILE.py or FILE.py:FUNCTION" in refusal(command[0], typed, *command[1:])


def test_a_duel_says_what_a_file_returned(tmp_path):
    bot = written(tmp_path / "silent.py", "def decide(request):\n    pass\n")
    assert "not null" in refusal("duel", bot, "bold", *SHORT)


def test_games_are_saved_where_asked_though_the_bot_changes_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot = written(tmp_path / "bots" / "roaming.py", f"{EXAMPLE.read_text()}\nimport os\nos.chdir('bots')\n")
    run("duel", bot, "bold", *SHORT, "--save", "games")
    assert len((tmp_path / "games").read_text().splitlines()) == 4


def test_a_check_with_nothing_to_grade_builds_nothing(tmp_path, monkeypatch):
    builds = []
    monkeypatch.setattr(Source, "fetch", lambda *arguments: builds.append(arguments))
    bot = written(tmp_path / "silent.py", "def decide(request):\n    pass\n")
    assert (run("check", bot, "--rules", "five-dice").exit_code, builds) == (1, [])
