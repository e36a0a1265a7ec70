"""Which values a tournament of `five-dice` is played and shown with."""

import json

import numpy as np
import pytest

from farkle_arena.solver import coach
from farkle_arena.solver.exact import offers as exact
from farkle_arena.solver.exact import value_iteration
from tests.support.commands import refusal, report

OPTIONS = {"rules": "five-dice", "games_per_match": 4, "seed": "kept"}
BOTS = ["solver", "cautious"]


def skill_by_replays(games):
    results = [(game["bots"].index("solver"), game) for game in games]
    return sum((game["winner"] == seat) - game["luck"][seat] for seat, game in results) / len(games)


def test_a_tournament_of_two_is_exact(arena):
    path = arena.play(BOTS, **OPTIONS)
    games, solver = arena.user.games(path), arena.user.standings(path)["solver"]
    mistakes = arena.user.get(f"{path}/mistakes")["items"]
    assert {one["exact"] for one in games + mistakes} == {True}
    assert games[0]["start_win_probability"] == pytest.approx(0.523022, abs=1e-5)
    assert solver["error_rate"] == pytest.approx(0, abs=1e-6)
    assert solver["skill"] == pytest.approx(skill_by_replays(games), abs=1e-4)


def test_one_that_began_with_the_estimate_keeps_it(arena, redis_server):
    path = arena.user.admin.create(BOTS, **OPTIONS)
    key = f"farkle:tournament:{path.rpartition('/')[2]}"
    record = json.loads(redis_server.client.hget(key, "record"))
    del record["exact_offers"]
    redis_server.client.hset(key, "record", json.dumps(record))
    arena.finish()
    games, mistakes = arena.user.games(path), arena.user.get(f"{path}/mistakes")["items"]
    assert {one["exact"] for one in games + mistakes} == {False}
    # As the first release played and graded these games.
    assert [game["luck"][0] for game in games] == [-0.753891, -0.457217, 0.305571, 0.99493]
    assert arena.user.standings(path)["solver"]["skill"] == pytest.approx(skill_by_replays(games), abs=1e-4)


def test_a_server_without_the_offers_shows_the_estimate_until_they_come(arena, monkeypatch, tmp_path):
    path = arena.play(BOTS, **OPTIONS)
    replay = f"/v1/matches/{arena.user.get(f'{path}/matches')['items'][0]['id']}/games/0"
    state = arena.user.ok("POST", "/v1/games", {"players": ["A", "B"], "rules": "five-dice"})["state"]

    def exactness():
        return arena.user.get(replay)["exact"], arena.user.ok("POST", "/v1/advice", {"state": state})["exact"]

    monkeypatch.setattr(exact, "_HELPER", ("true",))
    monkeypatch.setattr(coach, "_source", exact.Source())
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_CACHE_HOME", str(tmp_path))
        elsewhere.setattr("tempfile.tempdir", str(tmp_path))
        assert exactness() == (False, False)
    coach._source._helper.wait()
    assert exactness() == (True, True)


def test_a_duel_is_exact():
    _, duel = report("duel", "solver", "bold", "--rules", "five-dice", "--games", 4, "--seed", 1)
    assert duel["exact"]


def test_the_command_writes_chances_as_they_ship(monkeypatch, tmp_path):
    def solving_wins(throws, estimate):  # The real one takes minutes, and is tested on small games.
        yield 0.5
        return exact.shipped_wins()

    monkeypatch.setattr(value_iteration, "solving_wins", solving_wins)
    _, solved = report("solve", "five-dice", "--exact", "--output", tmp_path / "wins.npz")
    assert (solved["exact"], round(solved["first_player_wins"], 6)) == (True, 0.523022)
    assert np.array_equal(np.load(tmp_path / "wins.npz")["wins"], exact.shipped_wins())


def test_only_five_dice_is_solved_with_its_offers():
    assert "only for five-dice" in refusal("solve", "zilch", "--exact")
