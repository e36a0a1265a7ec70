"""How connect.py runs a bot's program, with no arena."""

import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

from farkle_arena.bots.decisions import practice_game
from farkle_arena.bots.function import plain_request
from farkle_arena.bots.programs.files import read_program
from farkle_arena.engine import DEFAULT_RULES
from farkle_cli.author.connect import connect_program
from tests.support.commands import PATIENT, refusal
from tests.support.processes import is_alive
from tests.support.waiting import wait_for

connect = connect_program()
PRACTICE = plain_request("game", practice_game(DEFAULT_RULES)) | {"practice": True}
FIRST = {"reply": PRACTICE["legal_actions"][0]}
PYTHON = f"#!{sys.executable} -S\n"
# Each request says what the program should do before it answers.
OBEDIENT = f"""{PYTHON}
import json, os, subprocess, sys, time
for line in sys.stdin:
    request = json.loads(line)
    exec(request.get("do", ""))
    print(json.dumps(request.get("say") or request["legal_actions"][0]), flush=True)
"""
COUNTS_ITS_BATCH = "batch = json.loads(line); request = {'say': [{'type': len(batch)}] * len(batch)}"


def call(**changes):
    return PRACTICE | {"practice": False, "timeout_ms": 30_000} | changes


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def start_bot(typed, batch_size=1):
            bot = stack.enter_context(closing(connect.open_bot(typed, None, connect.Problems())))
            bot.start(PRACTICE, batch_size)
            return bot

        yield start_bot


def why_it_does_not_start(start, typed):
    with pytest.raises(connect.Stop) as stop:
        start(typed)
    return str(stop.value)


@pytest.mark.parametrize("typed", ["my bot", "my bot/run", "my bot/play", "cmd:'my bot/play' --fast"])
def test_each_form_of_a_program_plays(start, typed):
    write("my bot/bot.py", "raise SystemExit('run comes first')")
    write("my bot/run", OBEDIENT.replace("\n", "\r\n"))
    write("my bot/play", OBEDIENT)
    Path("my bot/play").chmod(0o755)
    assert start(typed).answer(call()) == FIRST


def test_a_python_file_has_its_own_folder_modules_and_settings_and_may_return_numpy(start, monkeypatch):
    monkeypatch.setenv("FARKLE_ADMIN_TOKEN", "secret")
    write("limit.txt", "1")
    write("mine/limit.txt", "5")
    write("mine/lib/tuning.py", "COUNT = 2")
    write(
        "mine/bot.py",
        """
import numpy, os
def decide(request):
    from lib import tuning
    print({"type": "not the answer"})
    keep = list(numpy.full(tuning.COUNT, int(open("limit.txt").read())))
    return {"type": "roll", "keep": keep, "sees": [name for name in os.environ if "FARKLE" in name]}
""",
    )
    reply = {"type": "roll", "keep": [5, 5], "sees": ["FARKLE_PROTOCOL"]}
    assert start("mine/bot.py").answer(call()) == {"reply": reply}


FILES = {
    "bot.py": "def decide(request):\n    from brain import tuning\n    import helper",
    "helper.py": "",
    "brain/tuning.py": "LIMIT = 300",
    "brain/weights.json": "",
    "brain/__pycache__/tuning.py": "",
    "bot.js": "require('./lib/plan')",
    "lib/plan.js": "",
    "lib/node_modules/other.js": "",
    "Bot.java": "class Bot { Plan plan; }",
    "Plan.java": "",
    "connect.py": "",
    ".venv/other.py": "",
}


@pytest.mark.parametrize(
    ("typed", "own_files"),
    [
        ("bot.py", "bot.py helper.py brain/tuning.py"),
        ("bot.py:play", "bot.py helper.py brain/tuning.py"),
        ("bot.js", "bot.js lib/plan.js"),
        ("Bot.java", "Bot.java Plan.java"),
        (".", "bot.py helper.py brain/tuning.py bot.js lib/plan.js Bot.java Plan.java"),
    ],
)
@pytest.mark.usefixtures("start")
def test_a_version_follows_the_bots_own_files_and_is_the_one_that_farkle_gives(typed, own_files):
    for name, text in FILES.items():
        write(name, text)
    versions, changed_by = [connect.find_program(typed).version()], []
    for name, text in FILES.items():
        write(name, f"{text}\n;")
        versions.append(connect.find_program(typed).version())
        assert versions[-1] == read_program(typed).version()
        changed_by += [name] * (versions[-1] != versions[-2])
    assert changed_by == own_files.split()


@pytest.mark.parametrize(
    ("entry", "text", "edited"),
    [
        ("own/run", "exec php bot.php", "own/bot.php"),
        ("own/run", "exec ./compiled", "own/compiled"),
        ("bot.py", 'NAME = "tuning"\nimport_module(NAME)', "tuning.py"),
    ],
)
def test_a_version_follows_code_that_is_run_indirectly(tmp_path, monkeypatch, entry, text, edited):
    monkeypatch.chdir(tmp_path)
    write(entry, text)
    typed, versions = entry.partition("/")[0], set()
    for content in ("one", "two"):
        write(edited, content)
        versions |= {connect.find_program(typed).version(), read_program(typed).version()}
    assert len(versions) == 2


def test_prints_are_logged_and_cannot_steer_the_terminal(start, capsys):
    write("run", OBEDIENT)
    bot = start("run")
    assert bot.answer(call(do=r"print('thinking \x1b[2J', 5); print(7); os.write(2, b'caf\xe9\n')")) == FIRST
    bot.close()
    assert sorted(capsys.readouterr().out.splitlines()) == ["7", "caf\ufffd", r"thinking \x1b[2J 5"]


@pytest.mark.parametrize(
    ("do", "timeout_ms", "answer", "printed"),
    [
        ("sys.exit('tired')", 30_000, "error", "It exited with status 1. tired"),
        ("print([1, 5])", 30_000, "error", "printed JSON that is not an answer: [1, 5]"),
        ("time.sleep(60)", 50, "late", "Does it loop or wait for ever?"),
    ],
)
def test_a_program_is_replaced_with_its_children_and_the_next_answer_is_its_own(
    start, monkeypatch, capsys, do, timeout_ms, answer, printed
):
    write("run", OBEDIENT)
    bot = start("run")
    spawn = "request['say'] = {'type': subprocess.Popen(['sleep', '60']).pid}"
    child = psutil.Process(bot.answer(call(do=spawn))["reply"]["type"])
    monkeypatch.setattr(connect, "OVERTIME_SECONDS", 0.1)
    assert list(bot.answer(call(do=do, timeout_ms=timeout_ms, say={"type": "stale"}))) == [answer]
    assert bot.answer(PRACTICE) == FIRST
    wait_for(lambda: not is_alive(child), "the child's end")
    assert printed in capsys.readouterr().out


def test_a_slow_answer_is_dropped_and_calls_are_handed_back_meanwhile(start):
    write("run", OBEDIENT)
    bot = start("run")
    waits = "while not os.path.exists('go'): time.sleep(0.01)"
    assert bot.answer(call(do=waits, timeout_ms=10, say={"type": "stale"})) == {"late": True}
    assert bot.answer(call(timeout_ms=10)) == {"away": True}
    write("go", "")
    assert bot.answer(call()) == FIRST


def test_a_restart_never_plays_edited_code_under_the_old_version(start):
    write("run", OBEDIENT)
    bot = start("run")
    write("run", OBEDIENT + "# An edit.")
    bot.answer(call(do="sys.exit()"))
    with pytest.raises(connect.Stop, match="its files have changed"):
        bot.answer(PRACTICE)


def test_a_program_gets_arrays_only_if_it_asked_for_them(start):
    write("single/run", OBEDIENT)
    error = {"error": "oops"}
    batch = [call(), call(say=error | {"traceback": "line 3"})]
    assert start("single").answer(batch) == {"reply": [FIRST["reply"], error]}
    write("arrays/run", OBEDIENT.replace("request = json.loads(line)", COUNTS_ITS_BATCH))
    bot = start("arrays", batch_size=2)
    assert bot.answer(batch) == {"reply": [{"type": 2}, {"type": 2}]}
    assert bot.answer(call()) == {"reply": {"type": 1}}


@pytest.mark.parametrize(("seconds", "size"), [(0.0, 20), (0.0045, 4), (0.5, 1)])
def test_a_batch_is_what_a_bot_decides_in_a_fiftieth_of_the_deadline(seconds, size):
    assert connect.batch_size_for([seconds] * 200) == size


@pytest.mark.parametrize(
    ("name", "text", "typed", "cause"),
    [
        ("bot.py", "", "absent.py", "There is no file or folder absent.py."),
        ("empty/notes.txt", "", "empty", "empty holds no bot."),
        ("notes.txt", "", "notes.txt", "notes.txt is not a bot."),
        ("bot.py", "", "cmd:no-such-ruby bot.rb", "no-such-ruby is not installed, or is not on the PATH."),
        ("bot.py", "def decide(request)", "bot.py", "It exited with status 1. SyntaxError: expected ':'"),
        ("Bot.java", "class Bot { int a }", "Bot.java", "Bot.java:1: error: ';' expected"),
    ],
)
def test_a_bot_that_does_not_start_gets_the_same_words_as_from_farkle_duel(start, name, text, typed, cause):
    if name == "Bot.java" and not shutil.which("java"):
        pytest.skip("java is not on PATH.")
    write(name, text)
    why = why_it_does_not_start(start, typed)
    assert cause in why
    assert why in refusal("duel", typed, "bold", *PATIENT)


def test_a_missing_java_is_named_as_farkle_names_it(start, monkeypatch):
    write("Bot.java", "")
    monkeypatch.setenv("PATH", "")
    why = why_it_does_not_start(start, "Bot.java")
    assert why == "Bot.java did not start. java is not installed, or is not on the PATH."
    assert why in refusal("duel", "Bot.java", "bold", *PATIENT)


def test_a_forgotten_flush_is_named_as_farkle_names_it(start, monkeypatch, capsys):
    write("run", OBEDIENT.replace(", flush=True", ""))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.setattr(connect, "PRACTICE_SECONDS", 0)
    monkeypatch.setattr(connect, "OVERTIME_SECONDS", 1.5)
    why = why_it_does_not_start(start, "run")
    assert "may have forgotten to flush" in capsys.readouterr().out
    assert "It answered only once its input was closed." in why
    assert why in refusal("duel", "./run", "bold", *PATIENT).replace("./run", "run")
