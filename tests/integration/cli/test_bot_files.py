"""`duel` and `check` on a Python file."""

import json

import numpy
import pytest

import farkle_arena as farkle
from farkle_arena.solver.exact.offers import Source
from tests.support.bots import example
from tests.support.commands import PATIENT, refusal, report, run, words
from tests.support.programs import FIRST_ACTION, written
from tests.support.specs import ROOT

EXAMPLE = ROOT / "examples" / "bot.py"
SHORT = ("--games", 4, "--seed", "s", *PATIENT)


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


def test_what_a_bot_prints_stays_out_of_the_report_and_an_endless_loop_is_a_timeout(tmp_path):
    source = """
def play(request):
    print({"thinking": 1}); print("{}")
    while request["decision"] == 1 and not request["practice"]:
        pass
    return request["legal_actions"][0]
"""
    bot = f"{written(tmp_path / 'slow.py', source)}:play"
    result = run("duel", bot, "bold", *SHORT[:4], "--timeout-ms", 200, "--json")
    assert list(json.loads(result.stdout)["bots"][0]["fault_kinds"]) == ["timeout"]
    assert "{'thinking': 1}" in result.stderr
    assert ", in play" in result.stderr.partition("The bot was stopped here")[2]


@pytest.mark.parametrize(
    ("index", "own_file", "text"),
    [
        ("__import__('lib.tuning').tuning.INDEX", "lib/tuning.py", "INDEX = {}"),
        ("int(open('limit.txt').read())", "limit.txt", "{}"),
    ],
)
def test_two_versions_each_get_their_own_modules_and_data(tmp_path, index, own_file, text):
    for folder, value in (("new", 0), ("old", -1)):
        written(tmp_path / folder / own_file, text.format(value))
        written(
            tmp_path / folder / "mine.py", f"def decide(request): return request['legal_actions'][{index}]"
        )
    _, result = report("duel", tmp_path / "new" / "mine.py", tmp_path / "old" / "mine.py", *SHORT)
    assert [(bot["wins"], bot["faults"]) for bot in result["bots"]] == [(4, 0), (0, 0)]


def test_a_bots_random_numbers_follow_the_duels_seed_and_not_its_rivals(tmp_path):
    drawing = written(
        tmp_path / "drawing.py", f"import random\nprint('drew', random.random())\n{FIRST_ACTION}"
    )
    seeding = written(tmp_path / "seeding.py", f"import random\nrandom.seed(1)\n{FIRST_ACTION}")
    first, other, again = (
        run("duel", seeding, drawing, "--games", 2, "--seed", seed, *PATIENT).stderr for seed in "aba"
    )
    assert "drew 0." in first
    assert first == again != other


def test_numpy_integers_are_played(tmp_path):
    source = """
import numpy
def decide(request):
    action = request["legal_actions"][0]
    return {"type": action["type"], "keep": list(numpy.array(action["keep"]))}
"""
    _, result = report("duel", written(tmp_path / "bot.py", source), "bold", *SHORT)
    assert result["bots"][0]["faults"] == 0

    def decide(request):
        action = request["legal_actions"][0]
        return {"type": action["type"], "keep": numpy.array(action["keep"])}

    assert farkle.duel(decide, "bold", 4, "s").skill == result["skill"]


def test_a_module_of_the_bots_does_not_hide_one_that_runs_it(tmp_path):
    written(tmp_path / "json.py", "raise SystemExit")
    assert run("check", written(tmp_path / "random.py", FIRST_ACTION), "--rules", "greed").exit_code == 0


def test_a_file_that_cannot_be_loaded_is_refused(tmp_path):
    assert "There is no file or folder" in refusal("check", tmp_path / "absent.py")
    assert "has no function play" in refusal("duel", "bold", f"{EXAMPLE}:play")
    assert "SyntaxError" in refusal("check", written(tmp_path / "typo.py", "def decide(:"))


@pytest.mark.parametrize("typed", ["mine", "./mine", "mine.py:", "mine.py:decide()", "mine.java", "new/mine"])
@pytest.mark.parametrize("command", [("duel", "bold"), ("check",)])
def test_a_misnamed_file_is_not_taken_for_a_url(tmp_path, monkeypatch, command, typed):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "mine.py", "")
    assert "There is no file or folder" in refusal(command[0], typed, *command[1:])


def test_a_duel_says_what_a_file_returned(tmp_path):
    bot = written(tmp_path / "silent.py", "def decide(request):\n    pass\n")
    assert "It returned None" in refusal("duel", bot, "bold", *SHORT)


def test_games_are_saved_where_asked_though_the_bot_changes_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot = written(tmp_path / "bots" / "roaming.py", f"{EXAMPLE.read_text()}\nimport os\nos.chdir('/')\n")
    run("duel", bot, "bold", *SHORT, "--save", "games")
    assert len((tmp_path / "games").read_text().splitlines()) == 4


def test_a_check_with_nothing_to_grade_builds_nothing(tmp_path, monkeypatch):
    builds = []
    monkeypatch.setattr(Source, "fetch", lambda *arguments: builds.append(arguments))
    bot = written(tmp_path / "silent.py", "def decide(request):\n    pass\n")
    assert (run("check", bot, "--rules", "five-dice").exit_code, builds) == (1, [])


def test_one_error_at_the_start_of_each_game_does_not_end_a_duel(tmp_path):
    source = """
seen = set()
def decide(request):
    if request["game_id"] not in seen:
        seen.add(request["game_id"])
        raise KeyError
    return request["legal_actions"][0]
"""
    _, result = report(
        "duel", written(tmp_path / "bot.py", source), "bold", "--games", 30, "--rules", "greed", *PATIENT
    )
    assert (result["bots"][0]["faults"], result["bots"][0]["forfeits"]) == (30, 0)
