import copy
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from random import Random

import orjson
import pytest

from farkle_arena.game.dice import GameDice, seed_hash
from farkle_arena.game.game import THROW_LIMIT, RefereedGame
from farkle_arena.game.replays import MatchHeading, replay_of
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from farkle_arena.solver.thresholds import bank_at
from farkle_arena.wire import read_rules
from tests.support.bots import example
from tests.support.commands import refusal, report, run, words

ROOT = Path(__file__).parents[3]
SEED = "sé"


def cautious(game):
    game.choose(bank_at(300, game.state, game.moves))


def played(act=cautious, number=0, rules="greed"):
    game = RefereedGame(read_rules(rules), GameDice(SEED, 0, number))
    while not game.outcome:
        act(game)
    return game


def exported(game, number=0):
    heading = MatchHeading("t", "t-0", 0, [("bot_a", "Zoë"), ("bot_b", "Bob")], SEED, True)
    coach = coach_for(game.state.rules)
    return json.loads(orjson.dumps(replay_of(heading, number, game, grade(coach, game.steps), coach.exact)))


@cache
def _match():
    return [exported(played(number=number), number) for number in range(4)]


@pytest.fixture
def games():
    return copy.deepcopy(_match())


def ndjson(games):
    return "".join(json.dumps(game) + "\n" for game in games)


def verify(games, *options):
    return report("verify", "-", *options, stdin=ndjson(games))


def test_a_tournament_s_export_verifies_and_adds_up_to_its_standings(arena, new_bot, tmp_path):
    flaky = new_bot(lambda request: {} if request["decision"] % 5 == 4 else example(request))
    arena.user.admin.register("flaky", flaky.url)
    arena.user.admin.register("wrong", new_bot(lambda request: {}).url)
    path = arena.play(["flaky", "wrong", "bold"], rules="five-dice", games_per_match=6, seed="export")
    (file := tmp_path / "games.ndjson").write_bytes(arena.user.call("GET", f"{path}/games").body)
    code, verified = report("verify", file, "--seed-hash", arena.user.get(path)["seed_hash"].upper())
    assert (code, verified["games"], verified["matches"]) == (0, 18, 3)
    standings = arena.user.standings(path)
    assert standings["wrong"]["forfeits"] > 0
    assert len(verified["bots"]) == 3
    assert all(row.items() <= standings[row["name"]].items() for row in verified["bots"])


def test_one_altered_die_is_caught_wherever_it_is(games):
    for index, step in enumerate(games[2]["steps"]):
        if dice := step["dice"]:
            step["dice"] = [*dice[:-1], dice[-1] % 6 + 1]
            result = run("verify", "-", stdin=ndjson(games[2:3]))
            assert result.exit_code == 1
            assert f"Line 1, match 0, game 2, step {index}: the file has dice {step['dice']}" in words(result)
            assert f"the seed gives {dice}" in words(result)
            step["dice"] = dice


def swap(game, *fields):
    for field in fields:
        game[field].reverse()


@pytest.mark.parametrize(
    ("alter", "said"),
    [
        (lambda game: game["steps"][0]["events"][0].update(dice=[1]), "events.0.dice"),
        (lambda game: game["steps"][3].update(scores=[50, 50]), "has scores [50, 50]"),
        (lambda game: game["steps"].pop(), "the game goes on"),
        (lambda game: game["steps"].append(game["steps"][-1]), "the game is over"),
        (lambda game: game.update(winner=1 - game["winner"]), "has winner "),
        (lambda game: game.update(winner_id=game["bots"][1 - game["winner"]]), "has winner_id"),
        (lambda game: game.update(forfeited=[0, 1]), "has forfeited"),
        (lambda game: game.update(faults=[1, 0]), "has faults"),
        (lambda game: game.update(game_id="0"), "has game_id"),
        (lambda game: game.update(seed="other"), "does not hash"),
        (lambda game: game.update(seed="other", seed_hash=seed_hash("other")), "not that of line 1"),
        (lambda game: game.update(tournament_id="other"), "one at a time"),
        (lambda game: game.update(bots=["bot_a", "bot_c"]), "not those of the same match"),
        (lambda game: game["rules"].update(target=2000), "rules are not those of line 1"),
        (lambda game: game.pop("ending"), "ending is missing"),
        (lambda game: swap(game, "bots", "names"), "seats are swapped"),
        (lambda game: swap(game, "names"), "another name"),
    ],
)
def test_an_altered_game_is_named(games, alter, said):
    alter(games[3])
    code, verified = verify(games)
    (problem,) = verified["problems"]
    assert (code, verified["games_verified"], problem["line"], problem["game"]) == (1, 3, 4, 3)
    assert said in problem["problem"]


def test_an_illegal_action_is_named(games):
    next(step for step in games[0]["steps"] if not step["forced"])["action"]["keep"] = [2]
    assert "not legal" in verify(games)[1]["problems"][0]["problem"]


def test_repeated_and_missing_games_are_noticed_in_any_order(games):
    assert verify(games[::-1])[0] == 0
    assert "twice" in verify([*games, games[1]])[1]["problems"][0]["problem"]
    code, verified = verify([games[0], games[3]])
    assert (code, verified["problems"][0]["game"]) == (1, 1)
    assert "missing, with 1 more" in verified["problems"][0]["problem"]
    assert verify(games)[1]["notes"] == []
    assert "games are missing" in verify(games[:3])[1]["notes"][0]


def test_an_export_without_its_seed_needs_the_right_one(games):
    hidden = [game | {"seed": None} for game in games]
    assert "--seed" in refusal("verify", "-", stdin=ndjson(hidden))
    assert verify(hidden, "--seed", SEED)[0] == 0
    for options in (("--seed", "other"), ("--seed", SEED, "--seed-hash", seed_hash("other"))):
        code, verified = verify(hidden, *options)
        assert (code, verified["games_verified"], verified["problems"][0]["times"]) == (1, 0, 4)


def faulting(game):
    game.fault("timeout")


def test_every_kind_of_forfeit_verifies():
    def down(seats):
        return played(lambda game: game.forfeit(seats) if game.decision == 3 else cautious(game))

    third_fault, both_after_it = played(faulting), played(faulting)
    both_after_it.forfeit((0, 1))
    for game, wins, notes in (
        (third_fault, 1, 0),
        (both_after_it, 0, 1),
        (down((1,)), 1, 1),
        (down((0, 1)), 0, 1),
    ):
        code, verified = verify([exported(game)])
        assert (code, len(verified["notes"])) == (0, notes)
        assert sum(row["wins"] for row in verified["bots"]) == wins
        assert sum(row["forfeits"] for row in verified["bots"]) == 2 - wins
    blamed = exported(third_fault)
    assert verify([blamed | {"forfeited": [blamed["winner"]]}])[0] == 1


def test_the_turn_limit_and_the_throw_limit_verify():
    endless = played(lambda game: game.choose(game.moves[-1]))
    assert endless.outcome.ending == "turn_limit"
    code, verified = verify([exported(endless)])
    assert (code, verified["bots"][0]["draws"]) == (0, 1)

    def throw_on_at_first(game):
        safest = max(game.moves, key=lambda move: (move.type == "roll", move.dice_left))
        game.choose(safest if game.decision < 1000 else game.moves[0])

    singles = dict.fromkeys("12345", 50)
    long_turn = played(throw_on_at_first, rules={"base": "basic", "scoring": {"single": singles}})
    assert any(step.lost == THROW_LIMIT for step in long_turn.steps)
    assert verify([exported(long_turn)])[0] == 0


def test_files_as_other_tools_save_them_read_the_same(games):
    plain = verify(games)
    windows = "\ufeff" + ndjson(games).replace("\n", "\r\n\r\n")
    pretty = "\n".join(json.dumps(game, indent=2, sort_keys=True) for game in games)
    for game in games:
        step = game["steps"][0]
        for part in (game, game["rules"], game["rules"]["scoring"], step, step["action"], step["events"][0]):
            part["added_later"] = 1
    for text in (windows, pretty, ndjson(games)):
        assert report("verify", "-", stdin=text.encode()) == plain
    assert run("verify", "-", stdin=json.dumps(games[3], indent=4)).exit_code == 0


def test_what_cannot_be_checked_gets_one_clear_line(games, tmp_path):
    assert "version 99" in refusal("verify", "-", stdin=ndjson([games[0] | {"version": 99}]))
    assert "No such file" in refusal("verify", tmp_path / "missing")
    assert "64 hexadecimal" in refusal("verify", "-", "--seed-hash", "abc")
    assert "no games" in refusal("verify", "-", stdin="")
    assert "not a game" in refusal("verify", "-", stdin='{"code": "not_found"}')
    assert "JSON array" in refusal("verify", "-", stdin=json.dumps(games))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_an_export_in_another_encoding_is_said_not_to_be_utf8(games, encoding):
    text = "".join(json.dumps(game, ensure_ascii=False) + "\n" for game in games)
    assert "Line 1: not UTF-8 text" in refusal("verify", "-", stdin=text.encode(encoding))


@pytest.mark.parametrize("cut_after", [b'"steps', "Zoë".encode()[:-1]])
def test_a_cut_off_download_cannot_be_checked_and_names_its_line(games, cut_after):
    whole = b"\n".join(map(orjson.dumps, games))
    code, verified = report("verify", "-", stdin=whole[: whole.rindex(cut_after) + len(cut_after)])
    (problem,) = verified["problems"]
    assert (code, verified["verified"], verified["games_verified"], problem["line"]) == (2, False, 3, 4)
    assert "cut off" in problem["problem"]


def test_a_whole_line_that_is_not_json_is_not_called_cut_off(games):
    assert "Line 1: not JSON (" in refusal("verify", "-", stdin=json.dumps(games[0])[:-1] + ",}")


STRAY_LINES = ["HTTP/1.1 200 OK", "[info] saved", "{", '{"version": "1.2"}', "42"]


@pytest.mark.parametrize("stray", STRAY_LINES)
@pytest.mark.parametrize("before", [0, 2, 4])
def test_a_stray_line_cannot_be_checked_and_hides_no_mismatch(games, stray, before):
    def verify_with_stray():
        code, verified = report(
            "verify", "-", stdin=f"{ndjson(games[:before])}{stray}\n{ndjson(games[before:])}"
        )
        return code, verified["games"], verified["games_verified"]

    assert verify_with_stray() == (2, 4, 4)
    games[3]["winner"] ^= 1
    assert verify_with_stray() == (1, 4, 3)


def test_many_unreadable_lines_do_not_crowd_a_mismatch_out_of_the_report(games):
    later_formats = [games[0] | {"version": version} for version in range(99, 126)]
    games[3]["winner"] ^= 1
    code, verified = verify(later_formats + games)
    assert (code, verified["problems"][0]["game"]) == (1, 3)


def test_a_missing_game_is_a_mismatch_unless_a_broken_line_may_be_it(games):
    def code_with(second_line, rest):
        return run("verify", "-", stdin=f"{ndjson(games[:1])}{second_line}\n{ndjson(rest)}").exit_code

    broken = json.dumps(games[1])[:500]
    assert code_with(broken, games[2:]) == 2
    assert code_with(broken, games[3:]) == 1
    assert code_with("saved", games[2:]) == 1


def test_junk_in_any_checked_field_is_a_problem_and_never_a_traceback(games):
    junk, random = ([[]], {"single": [1]}, -7, 1e300, "\x1b[2J"), Random(0)
    unchecked = {"exact", "start_win_probability", "luck", "errors", "win_probability", "cost", "best"}
    game = games[1]
    decision = next(step for step in game["steps"] if not step["forced"])
    for part in (game, game["rules"], game["steps"][0], decision, decision["action"]):
        for field in sorted(part.keys() - unchecked):
            before = part[field]
            for part[field] in random.sample(junk, 2):
                result = run("verify", "-", stdin=ndjson(games[:2]))
                assert result.exit_code == 1, (field, part[field])
                assert "\x1b" not in result.output
            part[field] = before


def test_verify_help_and_mistyped_input_do_not_wait_for_the_compiler(games, tmp_path):
    (file := tmp_path / "games.ndjson").write_text(ndjson(games))
    commands = [
        ["verify", str(file)],
        *([name, "--help"] for name in ("verify", "duel", "check", "score", "solve")),
        ["duel", "solvr", "bold"],
        ["duel", "bold", "bold", "--games", "2", "--max-games", "2"],
        ["check", "localhost"],
        ["solve", "farkel"],
    ]
    program = (
        "import sys; from tests.support.commands import run\n"
        f"print([run(*command).exit_code for command in {commands}], 'numba' in sys.modules)"
    )
    said = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True, cwd=ROOT
    )
    assert said.stdout == f"{[0] * 6 + [2] * 4} False\n"
