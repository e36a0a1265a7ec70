"""`duel` and `check` on programs that read and write lines."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import PATIENT, refusal, report, run
from tests.support.programs import FIRST_ACTION, as_command, line_program, processes_in, written
from tests.support.specs import ROOT

SHORT = ("--games", 2, "--seed", "s")
STARTER = ROOT / "examples" / "bot.js"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's threads")


def needs(command):
    return pytest.mark.skipif(not shutil.which(command), reason=f"{command} is not installed")


def played(bot, tmp_path, *options, **environment):
    """A's part of the report, and every step of the games."""
    saved = tmp_path / "games.ndjson"
    _, result = report("duel", bot, "bold", *SHORT, *(options or PATIENT), "--save", saved, **environment)
    return result["bots"][0], [json.loads(line)["steps"] for line in saved.read_text().splitlines()]


def test_every_way_to_name_a_program_plays_the_same_games(tmp_path):
    program = line_program(tmp_path / "my bot" / "run")
    unzipped = line_program(tmp_path / "unzipped" / "run")
    unzipped.chmod(0o644)
    unzipped.write_bytes(unzipped.read_bytes().replace(b"\n", b"\r\n"))
    written(tmp_path / "python" / "Bot.py", FIRST_ACTION)
    named = (program, program.parent, unzipped.parent, as_command(program), tmp_path / "python")
    first, *others = (played(bot, tmp_path)[1] for bot in named)
    assert others == [first] * 4


@needs("node")
def test_batches_change_no_game(tmp_path):
    one_by_one, batched = (played(STARTER, tmp_path, *PATIENT, "--batch-size", size) for size in (1, 5))
    assert (batched[0]["faults"], batched[1]) == (0, one_by_one[1])
    code, checked = report("check", STARTER, "--rules", "greed", "--batch-size", 100, *PATIENT)
    assert (code, checked["batch_size"]) == (0, 100)
    assert checked["latency"][0]["calls"] < checked["rules"][0]["positions"] / 10


def test_a_program_runs_in_its_folder_without_our_settings_and_its_prints_are_its_log(tmp_path):
    told = "print(os.getcwd(), [pair for pair in os.environ.items() if 'FARKLE' in pair[0]], '\\x1b[2J[1]')"
    bot = line_program(tmp_path / "bot" / "run", told)
    result = run("duel", bot, "bold", *SHORT, *PATIENT, "--json", FARKLE_ADMIN_TOKEN="a" * 40)
    assert json.loads(result.stdout)["bots"][0]["faults"] == 0
    assert f"{bot.parent} [('FARKLE_PROTOCOL', 'lines')] \\x1b[2J[1]\n" in result.stderr


@pytest.mark.parametrize(
    ("slip", "kind", "detail"),
    [
        ("time.sleep(1)", "timeout", "It did not answer within 400 ms."),
        ("sys.exit(7)", "unreachable", "It exited with status 7."),
        ("os.kill(os.getpid(), 9)", "unreachable", "It was killed by signal 9."),
        ("print([1], flush=True); time.sleep(0.05)", "bad_reply", "The reply is not an action."),
        ("print(json.dumps({'x': 'x' * 200_000}), flush=True)", "too_large", "The reply is longer than"),
        ("[print('x' * 999, end='') for _ in iter(int, 1)]", "timeout", "It did not answer within 400 ms."),
    ],
)
def test_one_slip_is_one_fault_and_no_late_answer_is_taken_for_the_next(tmp_path, slip, kind, detail):
    once = f"if not request['practice'] and not os.path.exists('did'): open('did', 'w'); {slip}"
    bot, _ = played(line_program(tmp_path / "run", once), tmp_path, "--timeout-ms", 400)
    assert bot["fault_kinds"] == {kind: 1}
    assert bot["last_fault"]["detail"].startswith(detail)


@on_linux
def test_a_programs_children_are_stopped_with_it_even_in_a_session_of_their_own(tmp_path):
    forks = "if request['practice'] and not os.fork(): os.setsid(); os.fork(); time.sleep(60); os._exit(0)"
    bot, _ = played(line_program(tmp_path / "run", forks), tmp_path)
    assert (bot["faults"], processes_in(tmp_path)) == (0, [])


@on_linux
def test_waiting_for_a_core_is_no_timeout(tmp_path):
    core = max(os.sched_getaffinity(0))
    pin = f"os.sched_setaffinity(0, [{core}])"
    think = "end = time.process_time() + 0.1; all(time.process_time() < end for _ in iter(int, 1))"
    once = f"if not request['practice'] and not os.path.exists('did'): open('did', 'w'); {pin}; {think}"
    bot = line_program(tmp_path / "run", once)
    # They take the core only once the bot thinks, and only for a second.
    crowd = f"""import os, time
{pin}
while not os.path.exists("did"): time.sleep(0.005)
end = time.time() + 1
while time.time() < end: pass"""
    others = [subprocess.Popen([sys.executable, "-IS", "-c", crowd], cwd=tmp_path) for _ in range(5)]
    try:
        result, _ = played(bot, tmp_path, "--timeout-ms", 250)
    finally:
        for other in others:
            other.kill()
            other.wait()
    assert result["faults"] == 0


def test_a_forgotten_flush_is_named(tmp_path):
    assert "flush standard output" in refusal("check", line_program(tmp_path / "run", flush=False))


def test_a_slow_start_is_no_fault_and_no_forgotten_flush(tmp_path):
    bot, _ = played(
        line_program(tmp_path / "run", "time.sleep(3.5 * request['practice'])"), tmp_path, "--margin", 1
    )
    assert bot["faults"] == 0


def test_a_bot_that_never_answers_its_practice_call_times_out(tmp_path):
    bot = written(tmp_path / "bot.py", "import time\ntime.sleep(60)")
    result = run("duel", bot, "bold", "--timeout-ms", 10)
    assert result.exit_code == 2
    assert "did not answer its practice call within the timeout of 10 s" in result.stderr
    assert "time.sleep(60)" in result.stderr


def test_what_is_missing_is_named(tmp_path):
    source = written(tmp_path / "Bot.java", "")
    assert "java is not installed" in refusal("check", source, PATH=str(tmp_path))
    assert "./absent cannot be run: No such file" in refusal("check", "cmd:./absent")
    assert "No closing quotation" in refusal("check", "cmd:echo 'a")
    notes = written(tmp_path / "other" / "notes.txt", "")
    assert "is not a bot" in refusal("check", notes)
    assert "holds no bot" in refusal("duel", "bold", notes.parent)


@needs("java")
def test_a_compile_error_is_quoted(tmp_path):
    source = written(tmp_path / "Bot.java", "class Bot { int x }")
    assert "Bot.java:1: error: ';' expected" in refusal("check", source)


@pytest.mark.parametrize(
    ("bots", "codes"),
    [
        (("cautious", "random"), [0, 0]),
        (("random", "cautious"), [1, 1]),
        (("bold", "bold", "--games", 2), [1, 0]),
    ],
)
def test_pass_if_exits_with_0_or_1(bots, codes):
    exits = [run("duel", *bots, "--seed", "s", "--pass-if", bar).exit_code for bar in ("better", "not-worse")]
    assert exits == codes
