"""`farkle tournament`."""

import csv
import math
import signal
import subprocess
import sys

import pytest

from tests.support.commands import PATIENT, refusal, report, run, words
from tests.support.programs import FIRST_ACTION, processes_in, written
from tests.support.specs import ROOT
from tests.support.waiting import wait_for

SHORT = ("--games", 4, "--seed", "s", "--rules", "greed")
FICKLE = f"""{(ROOT / "examples" / "bot.py").read_text()}
import random
steady = decide
def decide(request):
    return random.choice(request["legal_actions"][:2]) if random.random() < 0.05 else steady(request)
"""
HOUSE = ("cautious", "bold", "random", "max-score")


def after_practice(slip):
    return f"""import os, time
def decide(request):
    if not request["practice"]: {slip}
    return request["legal_actions"][0]
"""


def submissions(folder, **sources):
    for name, source in sources.items():
        written(folder / name / "bot.py", source)
    return folder


def rows(*arguments):
    code, result = report("tournament", *arguments)
    assert code == 0
    return {row["name"]: row for row in result["standings"]}


def test_every_submission_gets_a_row_and_feedback_and_a_bad_one_costs_only_itself(tmp_path):
    folder = submissions(
        tmp_path / "class",
        **{"=Zoë": FICKLE, "copy": FICKLE, "typo": "def decide(:", "wrong": "def decide(request): return {}"},
        raises=after_practice("print('about to fail'); 1 / 0"),
    )
    written(folder / "late.zip", "")
    options = ("--against", "solver", *SHORT, *PATIENT)
    marks = rows(folder, *options, "--out", tmp_path / "out", "--save", tmp_path / "games")
    assert {name: (row["status"], row["rank"]) for name, row in marks.items()} == {
        "=Zoë": ("played", 1),
        "copy": ("played", 1),
        "raises": ("played", 3),
        **dict.fromkeys(["late", "typo", "wrong"], ("failed", None)),
    }
    assert marks["=Zoë"]["same_code_as"] == ["copy"]
    assert "SyntaxError" in marks["typo"]["reason"]
    assert "failed its practice call" in marks["wrong"]["reason"]
    alone = rows(folder / "copy", *options)["copy"]
    assert alone == marks["copy"] | {"same_code_as": []}
    assert alone["rating"] == pytest.approx(
        2000 + 400 * math.log10(alone["skill"] / (1 - alone["skill"])), abs=0.1
    )

    with (tmp_path / "out" / "standings.csv").open(encoding="utf-8-sig") as file:
        book = list(csv.DictReader(file))
    assert [line["name"] for line in book] == ["'=Zoë", *list(marks)[1:]]
    assert float(book[1]["skill"]) == alone["skill"]
    feedback = {path.stem: path.read_text() for path in (tmp_path / "out" / "feedback").iterdir()}
    assert feedback.keys() == marks.keys()
    assert "Its leaks" in feedback["copy"]
    assert "Zoë" not in feedback["copy"]
    assert "ZeroDivisionError" in feedback["raises"]
    assert "about to fail" in feedback["raises"]
    assert "not unpacked" in feedback["late"]
    code, verified = report("verify", tmp_path / "games")
    assert (code, verified["matches"], verified["games"]) == (0, 3, 12)


def test_one_seed_gives_one_result_at_any_number_of_jobs(tmp_path):
    folder = submissions(tmp_path / "class", ann=FICKLE, bo=FICKLE)
    results = [
        (rows(folder, "bold", *SHORT, *PATIENT, "--jobs", jobs, "--save", saved), saved.read_bytes())
        for jobs, saved in ((1, tmp_path / "one"), (3, tmp_path / "three"))
    ]
    assert results[0] == results[1]
    assert [row["games"] for row in results[0][0].values()] == [8, 8, 8]


@pytest.mark.parametrize(
    ("options", "games"),
    [
        (("--format", "Round Robin"), [12] * 4),
        (("--format", "gauntlet"), [4, 4, 4, 12]),
        (("--format", "swiss"), [8] * 4),
        (("--format", "knockout"), [4, 4, 8, 8]),
        (("--players", 4), [4] * 4),
    ],
)
def test_each_format_plays_its_schedule(options, games):
    assert sorted(row["games"] for row in rows(*HOUSE, *SHORT, *options, "--jobs", 1).values()) == games


def test_a_url_may_enter_and_one_that_is_down_fails(new_bot):
    up, down = new_bot(), new_bot()
    down.stop()
    marks = rows(f"{up.url}?key=hidden", down.url, "--against", "bold", *SHORT, *PATIENT, "--jobs", 1)
    assert {name: row["games"] for name, row in marks.items()} == {up.url: 4, down.url: 0}


def test_it_says_that_it_runs_code_and_shows_progress_and_standings(tmp_path):
    result = run("tournament", submissions(tmp_path, ann=FIRST_ACTION), "--against", "bold", *SHORT, *PATIENT)
    assert "This runs the code of 1 bot on this computer" in result.stderr
    assert "Matches played: 1 of 1" in result.stderr
    assert words(result).endswith("0 ann Matches of 4 games of greed, against bold. Seed: s")


def test_a_loose_submission_hides_no_module_from_another(tmp_path):
    written(tmp_path / "statistics.py", FIRST_ACTION)
    written(tmp_path / "ann.py", f"from statistics import mean\n{FIRST_ACTION}")
    assert {row["status"] for row in rows(tmp_path, *SHORT, *PATIENT).values()} == {"played"}


def test_an_exception_is_reported_from_a_folder_whose_name_is_not_utf8(tmp_path):
    folder = submissions(tmp_path, **{"Jos\udce9": "def decide(request): 1 / 0"})
    _, result = report("tournament", folder, "--against", "bold", *SHORT)
    assert "ZeroDivisionError" in result["standings"][0]["reason"]


@pytest.mark.parametrize("other", ["ann/bot.py", "ann/homework/bot.js", "ann.py"])
def test_a_starter_left_among_the_submissions_is_pointed_out(tmp_path, other):
    for name in ("bot.py", other):
        written(tmp_path / name, FIRST_ACTION)
    assert "is taken as one bot, because it holds bot.py" in " ".join(
        run("tournament", tmp_path).stderr.split()
    )


def test_a_starter_left_beside_a_students_own_bot_is_pointed_out(tmp_path):
    for name in ("ann/bot.py", "ann/Bot.java", "ann/mine/bot.py"):
        written(tmp_path / name, FIRST_ACTION)
    said = " ".join(run("tournament", tmp_path).stderr.split())
    assert "ann holds more than one bot. bot.py is played, not Bot.java, mine/bot.py." in said


def test_with_too_few_bots_it_is_not_played_and_the_rows_say_why(tmp_path):
    code, result = report("tournament", submissions(tmp_path, ann=FIRST_ACTION, bo=""), *SHORT)
    assert code == 2
    assert "has no function decide" in result["standings"][0]["reason"]


def test_no_marks_are_given_against_an_opponent_that_breaks(tmp_path):
    submissions(tmp_path, empty="", raises=after_practice("1 / 0"))
    assert "cannot play" in refusal("tournament", "bold", "--against", tmp_path / "empty", *SHORT)
    assert "stopped playing" in refusal("tournament", "bold", "--against", tmp_path / "raises", *SHORT[2:])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--games", 5), "a multiple of 2, such as 6"),
        (("--against", "solver", "--format", "swiss"), "not both"),
        (("--players", 3, "--format", "swiss"), "only in a round robin"),
        (("--wrap", "no-such-sandbox --x"), "no-such-sandbox is not installed"),
        (("./absent",), "There is no file or folder"),
        (("--out", "/dev/null/out"), "Cannot write"),
    ],
)
def test_bad_options_are_refused_before_any_play(options, said):
    assert said in refusal("tournament", *HOUSE, *options)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds a child that left its process group")
@pytest.mark.parametrize(
    ("arguments", "hung", "number", "status"),
    [
        (("tournament", "class", "--against", "bold", "--jobs", 2), 2, signal.SIGINT, 130),
        (("tournament", "class", "--against", "bold", "--jobs", 2), 2, signal.SIGKILL, -9),
        (("duel", "class/ann", "bold"), 1, signal.SIGINT, 130),
    ],
)
def test_no_process_outlives_the_command(tmp_path, arguments, hung, number, status):
    hangs = after_practice("os.fork() or (os.setsid(), open('hung', 'w')); time.sleep(60)")
    folder = submissions(tmp_path / "class", ann=hangs, bo=hangs, cy=hangs)
    command = [sys.executable, "-m", "farkle_cli", *map(str, (*arguments, *PATIENT))]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(lambda: len(list(folder.glob("*/hung"))) == hung, "the bots to hang")
            assert len(processes_in(folder)) == 3 * hung
            process.send_signal(number)
            assert process.wait(15) == status
            if number == signal.SIGKILL:
                wait_for(lambda: not processes_in(tmp_path), "the programs to end")
            assert processes_in(tmp_path) == []
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()
