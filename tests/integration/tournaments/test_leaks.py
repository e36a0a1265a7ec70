"""A tournament's leaks."""

import logging

import pytest

from farkle_workers.runner import match_job
from tests.support.bots import example


def errors_of(user, path, name):
    games = [game for game in user.games(path) if name in game["names"]]
    return sum(game["errors"][game["names"].index(name)] for game in games) / len(games)


def clumsy(request):
    """It makes two faults a game at most, and so forfeits none."""
    return {"type": "pass"} if request["decision"] in (7, 32) else example(request)


@pytest.mark.parametrize(
    "options",
    [{}, {"rules": "five-dice", "players_per_game": 3, "games_per_match": 3}],
    ids=["pairs", "table"],
)
def test_leaks_add_up_to_the_replays_errors_and_their_examples_are_in_them(arena, new_bot, options):
    user = arena.user
    user.register("mine", new_bot(clumsy).url)
    path = arena.play(["mine", "bold", "cautious"], timeout_ms=20_000, seed="leaks", **options)
    leaks = user.get(f"{path}/leaks?bot=mine")
    items = leaks["items"]
    assert leaks["games"] == user.standings(path)["mine"]["games"]
    assert leaks["cost_per_game"] == pytest.approx(errors_of(user, path, "mine"), abs=2e-5)
    assert sum(item["share"] for item in items) == pytest.approx(1)
    assert [item["share"] for item in items] == sorted((item["share"] for item in items), reverse=True)
    assert "fault" in [item["kind"] for item in items]
    page = user.call("GET", "/bots/mine").body.decode()
    assert page.index(leaks["findings"][0]["habit"]) < page.index("Worst mistakes")
    replays = {(game["match_id"], game["game"]): game for game in user.games(path)}
    for shown in [item["example"] for item in items]:
        step = replays[shown["match_id"], shown["game"]]["steps"][shown["step"]]
        assert (shown["played"], shown["best"]) == (step["action"], step["best"])
        assert shown["cost"] == pytest.approx(step["cost"], abs=1.1e-6)


def test_a_match_that_is_taken_up_again_and_again_has_the_same_leaks(arena, monkeypatch, caplog, capsys):
    def leaks():
        path = arena.play(["bold", "cautious"], seed="again", games_per_match=12)
        items = arena.user.get(f"{path}/leaks?bot=bold")["items"]
        return [item | {"example": item["example"] | {"match_id": None}} for item in items]

    at_one_go = leaks()
    monkeypatch.setattr(match_job, "LONGEST_RUN_SECONDS", 0.005)
    caplog.set_level(logging.INFO)
    assert leaks() == at_one_go != []
    assert capsys.readouterr().err.count("match_paused") > 1


def test_a_disqualified_bots_matches_count_for_nobody_else(arena):
    admin = arena.user.admin
    path = admin.create(["bold", "cautious", "random", "solver"], games_per_match=2)
    arena.schedule()
    tournament = arena.store.results.tournament(path.rpartition("/")[2])
    arena.finish()
    assert arena.store.mistakes.leaks(tournament, 0)[0].games == 6
    tournament.disqualified.append(2)
    assert [arena.store.mistakes.leaks(tournament, entrant)[0].games for entrant in (0, 2)] == [4, 6]


def test_games_without_stored_leaks_give_null(arena, redis_server):
    path = arena.play(["bold", "cautious"])
    redis_server.client.delete(*redis_server.client.keys("*:leaks:*"))
    leaks = arena.user.get(f"{path}/leaks?bot=bold")
    assert (leaks["games"], leaks["cost_per_game"], leaks["items"]) == (0, None, [])
    assert b"before the arena added up leaks" in arena.user.call("GET", "/bots/bold").body


def test_leaks_go_with_their_tournament(arena, redis_server):
    path = arena.play(["bold", "cautious"])
    assert len(redis_server.client.keys("*:leaks:*")) == 2
    arena.user.admin.ok("DELETE", path)
    assert redis_server.client.keys("*:leaks:*") == []


def test_the_bot_must_be_an_entrant(arena):
    path = arena.user.admin.create(["bold", "cautious"])
    assert arena.user.call("GET", f"{path}/leaks?bot=solver").json["code"] == "unknown_bot"
    assert arena.user.call("GET", f"{path}/leaks").status == 422
