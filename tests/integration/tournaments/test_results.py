"""Standings, replays, mistakes, exports and metrics tell the same story."""

import csv
import io
from collections import Counter

import pytest
from prometheus_client.parser import text_string_to_metric_families

from farkle_arena.engine import PRESETS
from farkle_arena.solver.house import HOUSE_BOTS
from tests.support.bots import first_action


def test_standings_add_up_from_the_replays(arena):
    path = arena.play(["cautious", "bold", "random"], games_per_match=10, seed="sums")
    games, rows = arena.user.games(path), arena.user.standings(path)
    assert Counter(game["winner_id"] for game in games) == Counter(
        {name: row["wins"] for name, row in rows.items()}
    )
    for name, row in rows.items():
        own = [(game, game["bots"].index(name)) for game in games if name in game["bots"]]
        assert sorted(seat for _, seat in own) == [0] * 10 + [1] * 10
        adjusted = [(game["winner"] == seat) - game["luck"][seat] for game, seat in own]
        assert row["skill"] == pytest.approx(max(sum(adjusted) / 20, 0), abs=1e-5)
        decided = [
            step
            for game, seat in own
            for step in game["steps"]
            if step["player"] == seat and not step["forced"]
        ]
        assert row["error_rate"] == pytest.approx(
            sum(step["cost"] for step in decided) / len(decided), abs=1e-5
        )


def test_a_replay_is_the_line_of_the_export_and_the_referee_agrees_with_each_step(arena):
    path = arena.play(["solver", "bold"], rules="five-dice", games_per_match=2)
    match = arena.user.get(f"{path}/matches")["items"][0]
    replay = arena.user.get(f"/v1/matches/{match['id']}/games/1")
    assert (arena.user.get(f"/v1/matches/{match['id']}"), replay) == (match, arena.user.games(path)[1])
    assert (replay["bots"], replay["exact"]) == (["bold", "solver"], True)
    position = arena.user.ok("POST", "/v1/games", {"players": replay["names"], "rules": replay["rules"]})
    for step in replay["steps"]:
        move = {"state": position["state"], "action": step["action"], "dice": step["dice"]}
        position = arena.user.ok("POST", "/v1/games/advance", move)
        assert position["events"] == step["events"]
    assert position["state"]["winner"] == replay["winner"] == 1 - replay["steps"][-1]["win_probability"]
    for missing in (
        f"{match['id']}/games/2",
        f"{match['id']}/games/{10**30}",
        f"{match['id']}9",
        "match_x_0",
    ):
        assert arena.user.call("GET", f"/v1/matches/{missing}").refusal == (404, "not_found")


def test_mistakes_are_the_costliest_decisions_and_advice_agrees(arena):
    path = arena.play(["bold", "solver"], rank_by="skill", seed="mistakes")
    mistakes = arena.user.get(f"{path}/mistakes?bot=Bold&limit=3")
    costs = sorted((step["cost"] for game in arena.user.games(path) for step in game["steps"]), reverse=True)
    assert [mistake["cost"] for mistake in mistakes["items"]] == costs[:3]
    assert arena.user.get(f"{path}/mistakes?cursor={mistakes['next_cursor']}")["items"][0]["cost"] == costs[3]
    worst = mistakes["items"][0]
    valued = arena.user.ok("POST", "/v1/advice", {"state": worst["state"]})["actions"]
    played = next(action for action in valued if worst["played"].items() <= action.items())
    assert worst["best"].items() <= valued[0].items()
    assert valued[0]["value"] - played["value"] == pytest.approx(worst["cost"], abs=1e-5)
    assert arena.user.get(f"{path}/mistakes?bot=solver")["items"] == []
    assert list(arena.user.standings(path)) == ["solver", "bold"]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_house_bots_play_every_preset(arena, preset):
    rows = arena.user.results(
        arena.play(list(HOUSE_BOTS), rules=preset, format="gauntlet", games_per_match=2)
    )
    assert sum(row["wins"] for row in rows) == 8
    assert all(row["skill"] is not None for row in rows)


def test_custom_rules_are_solved_once_and_graded_exactly(arena):
    path = arena.play(["solver", "cautious"], rules={"dice": 4, "target": 1500, "opening": 200})
    assert {game["exact"] for game in arena.user.games(path)} == {True}
    assert arena.user.standings(path)["solver"]["error_rate"] == pytest.approx(0, abs=1e-6)


def test_rules_too_large_to_solve_are_played_with_the_estimate(arena):
    path = arena.play(["solver", "cautious"], rules={"target": 5000, "scoring": {"single": {"5": 51}}})
    assert {game["exact"] for game in arena.user.games(path)} == {False}


def test_csv_keeps_accents_and_formulas_stay_text(arena, new_bot):
    names, url = ["=1+1", "@SUM(A1)", "-2", 'Zoë, "the bold"'], new_bot(first_action).url
    for name in names:
        arena.user.admin.register(name, url)
    path = arena.play(names, format="gauntlet", games_per_match=2, rules="greed")
    reply = arena.user.call("GET", f"{path}/standings?format=csv")
    assert reply.body.startswith(b"\xef\xbb\xbfrank,bot_id,name,")
    rows = list(csv.DictReader(io.StringIO(reply.body.decode("utf-8-sig"))))
    assert {row["name"] for row in rows} == {"'=1+1", "'@SUM(A1)", "'-2", 'Zoë, "the bold"'}
    for row, expected in zip(rows, arena.user.standings(path).values(), strict=True):
        assert (int(row["wins"]), float(row["rating_low"])) == (
            expected["wins"],
            expected["rating_interval"][0],
        )


def test_metrics_count_games_calls_faults_and_the_queue(arena, new_bot):
    def metrics():
        families = text_string_to_metric_families(arena.user.call("GET", "/metrics").body.decode())
        return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    server = new_bot(lambda request: {"type": "pass"} if request["decision"] == 6 else first_action(request))
    arena.user.admin.register("mine", server.url)
    path = arena.user.admin.create(["mine", "bold", "cautious"], seed="metrics")
    assert metrics()["farkle_queue_depth",] == 3
    arena.finish()
    counted = metrics()
    assert (counted["farkle_games_total",], counted["farkle_queue_depth",]) == (12, 0)
    assert counted["farkle_bot_latency_seconds_count",] == server.count
    assert (
        counted["farkle_faults_total", "illegal_action"] == arena.user.standings(path)["mine"]["faults"] > 0
    )
