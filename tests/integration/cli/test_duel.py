import json
import signal

import pytest

from tests.support.bots import example, first_action
from tests.support.commands import PATIENT, parsed, refusal, report, run, words
from tests.support.processes import FARKLE, Process
from tests.support.waiting import wait_for

SHORT = ("--rules", "greed", "--seed", "test", *PATIENT)


@pytest.mark.parametrize(
    ("arguments", "code", "headline"),
    [
        (("solver", "random"), 0, "A is better than B"),
        (("Random", "cautious"), 3, "A is worse than B"),
        (("cautious", "cautious", "--margin", "10%"), 4, "A and B are equal, within 50% ± 10%"),
        (("cautious", "cautious", "--max-games", 10), 5, "Undecided, after 10 games"),
    ],
)
def test_each_verdict_has_its_exit_code(arguments, code, headline):
    result = run("duel", *arguments, *SHORT)
    assert result.exit_code == code
    assert headline in words(result)
    assert max(map(len, result.stdout.splitlines())) < 80


def test_it_stops_at_the_first_clear_pair_unless_the_length_is_fixed():
    _, stopped = report("duel", "solver", "random", *SHORT)
    assert stopped["skill_interval"][0] > 0.5
    assert stopped["mistakes"] == []
    for more, verdict in ((-2, "undecided"), (20, "better")):
        _, fixed = report("duel", "solver", "random", *SHORT, "--games", stopped["games"] + more)
        assert (fixed["games"], fixed["verdict"]) == (stopped["games"] + more, verdict)


def test_a_seed_gives_one_result_whatever_the_concurrency_and_batches(new_bot):
    def duel(*options):
        bot = new_bot()
        _, result = report("duel", bot.url, "random", *SHORT, *options)
        result["bots"][0] |= {"name": None, "latency_ms": None}
        return result, bot.most_at_once

    alone, most_at_once = duel("--concurrency", 1)
    assert (alone["verdict"], most_at_once) == ("better", 1)
    assert duel("--concurrency", 8)[0] == duel("--batch-size", 16)[0] == alone


@pytest.mark.parametrize("typed", ["1,000", "1 000", "1_000", " 1000.0"])
@pytest.mark.parametrize("option", ["games", "max_games", "timeout_ms"])
def test_numbers_are_read_as_people_type_them(option, typed):
    assert parsed("duel", "bold", "bold", f"--{option.replace('_', '-')}", typed)[option] == 1000


@pytest.mark.parametrize("typed", ["0.5", ".5", "0,5", "0.5 %"])
def test_a_margin_is_read_as_people_type_it(typed):
    assert parsed("duel", "bold", "bold", "--margin", typed)["margin"] == 0.005


@pytest.mark.parametrize("typed", ["max score", "Max_Score", "maxscore "])
def test_a_house_bot_is_found_however_its_name_is_typed(typed):
    assert parsed("duel", typed, "bold")["a"] == "max-score"


def test_a_run_without_a_seed_names_one_that_repeats_it():
    arguments = ("duel", "bold", "random", "--games", 4)
    first = report(*arguments)
    assert report(*arguments, "--seed", first[1]["seed"]) == first != report(*arguments)


def test_skill_and_mistakes_are_those_of_the_saved_games(new_bot, tmp_path):
    url, saved = new_bot(first_action).url, tmp_path / "games.ndjson"
    _, duel = report("duel", url + "?key=hidden", url, *SHORT, "--games", 10, "--save", saved)
    games = [json.loads(line) for line in saved.read_text().splitlines()]
    adjusted = [(game["winner_id"] == "A") - game["luck"][game["bots"].index("A")] for game in games]
    assert duel["skill"] == pytest.approx(sum(adjusted) / 10, abs=1e-5)
    costs = [step["cost"] for game in games for step in game["steps"] if game["bots"][step["player"]] == "A"]
    assert [mistake["cost"] for mistake in duel["mistakes"]] == sorted(costs, reverse=True)[:3]
    worst = duel["mistakes"][0]
    assert games[worst["game"]]["steps"][worst["step"]]["best"] == worst["best"]
    assert " ".join(map(str, sorted(worst["state"]["turn"]["roll"]))) in worst["words"]["position"]
    code, verified = report("verify", saved)
    assert code == 0
    assert {row["bot_id"]: row["wins"] for row in verified["bots"]} == {
        b["id"]: b["wins"] for b in duel["bots"]
    }
    assert "hidden" not in saved.read_text()


@pytest.mark.parametrize(
    "changed", [lambda url: url + "?key=hidden", lambda url: url.replace("//", "//me:hidden@"), str]
)
def test_urls_that_would_be_shown_alike_are_told_apart_without_their_secrets(new_bot, tmp_path, changed):
    url, saved = new_bot().url, tmp_path / "games.ndjson"
    _, duel = report("duel", changed(url), url, *SHORT, "--games", 2, "--save", saved)
    names = [f"{url} (A)", f"{url} (B)"]
    assert [bot["name"] for bot in duel["bots"]] == names
    assert json.loads(saved.read_text().splitlines()[0])["names"] == names
    assert "hidden" not in json.dumps(duel) + saved.read_text()


def test_a_query_that_a_reply_repeats_stays_out_of_the_report(new_bot):
    bot = new_bot(misbehave=lambda handler, _: bot.count == 3 and handler.reply(handler.path.encode(), 404))
    _, duel = report("duel", bot.url + "?a=1&key=hidden", "bold", *SHORT, "--games", 2, "--concurrency", 1)
    assert duel["bots"][0]["last_fault"]["reply"].endswith("?…&…")


def test_a_wrong_path_is_not_waited_for(new_bot):
    bot = new_bot(misbehave=lambda handler, _: handler.reply(b"", 404), keep_calls=True)
    assert "404" in refusal("duel", bot.url, "bold", *SHORT)
    assert len(bot.practice_calls) == 4  # One try, with a call for each slot.


def test_the_hint_to_check_a_failing_bot_names_its_url_only_if_it_can_be_shown_whole(new_bot):
    url = new_bot(lambda request: {}).url
    assert f"`farkle check {url}` says more" in refusal("duel", url, url, *SHORT)
    assert "`farkle check` on B's URL says more" in refusal("duel", "bold", url + "?key=hidden", *SHORT)


def test_options_given_twice_go_to_a_and_then_b(new_bot):
    a, b = new_bot(keep_calls=True), new_bot(keep_calls=True)
    run("duel", a.url, b.url, *SHORT, "--games", 2, "--batch-size", 5, "--batch-size", 1)
    assert [{body[:1] for _, body in bot.calls} for bot in (a, b)] == [{b"["}, {b"{"}]


def test_custom_rules_are_solved_first():
    _, duel = report("duel", "solver", "bold", "--rules", '{"target": 1000}', "--games", 4, "--seed", 1)
    assert (duel["rules"], duel["exact"]) == ("custom farkle", True)
    assert duel["rules_words"] == "farkle, but the target is 1,000"
    assert duel["bots"][0]["error_rate"] == 0


@pytest.mark.parametrize("command", [("duel", "bold"), ("check",)])
def test_custom_rules_are_said_back_before_any_call(new_bot, command):
    bot = new_bot()
    bot.stop()
    assert (
        words(run(*command, bot.url, "--rules", '{"target": 1000}'))
        == "Rules: farkle, but the target is 1,000."
    )


def test_rules_that_an_arena_would_refuse_are_played_with_a_warning():
    rules = json.dumps({"target": 500, "scoring": {"single": dict.fromkeys("12345", 50)}})
    result = run("duel", "cautious", "bold", "--rules", rules, "--games", 2, "--seed", 1, "--json")
    assert json.loads(result.stdout)["games"] == 2
    assert "an arena would refuse these rules" in " ".join(result.stderr.split())


def test_faults_are_reported(new_bot):
    bot = new_bot(lambda request: {"type": "pass"} if request["decision"] % 7 == 6 else example(request))
    result = run("duel", "cautious", bot.url, *SHORT, "--games", 6, "--concurrency", 1)
    assert "B's faults count against its skill" in words(result)
    assert "illegal_action" in words(result)
    assert 'Reply: 200 {"type": "pass"}' in words(result)


def test_a_rival_that_is_not_running_gives_no_verdict(new_bot):
    bot = new_bot()
    bot.stop()
    assert "Start the bot" in refusal("duel", "solver", bot.url)


def test_a_rival_that_dies_midway_gives_no_verdict(new_bot):
    bot = new_bot(misbehave=lambda *_: bot.count > 30 and 1 / 0)
    line = refusal("duel", "cautious", bot.url, *SHORT, FARKLE_BOT_WAIT_SECONDS="0")
    assert "No verdict: B failed 10 calls in a row (unreachable)" in line


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("solvr", "bold"), "one of random, cautious, bold, max-score, solver"),
        (("bold", "localhost:8001"), "needs its scheme"),
        (("bold", "bold", "--games", 5), "even number"),
        (("bold", "bold", "--games", 0), "not in the range"),
        (("bold", "bold", "--games", "1.000"), "1.000 is ambiguous"),
        (("bold", "bold", "--timeout-ms", "1,5"), "'1,5' is not a whole number"),
        (("bold", "bold", "--margin", "1,000"), "give a percentage"),
        (("bold", "bold", "--games", 2, "--max-games", 2), "not both"),
        (("bold", "bold", "--margin", "nan"), "give a percentage"),
        (("bold", "bold", "--seed", ""), "some UTF-8 text"),
        (("bold", "bold", *("--concurrency", 1) * 3), "or twice"),
        (("bold", "bold", "--save", "no/such/folder"), "Cannot write no/such/folder"),
    ],
)
def test_bad_input_gets_one_clear_line(arguments, said):
    assert said in refusal("duel", *arguments)


def test_ctrl_c_ends_it_with_one_line(new_bot, tmp_path):
    bot = new_bot()
    duel = Process([*FARKLE, "duel", bot.url, "bold", "--games", 2000], tmp_path / "log")
    try:
        wait_for(lambda: bot.count > 50, "the duel to begin")
        assert duel.stop(signal.SIGINT) == 130
    finally:
        duel.kill()
    assert duel.output == "Interrupted before there was a result.\n"
