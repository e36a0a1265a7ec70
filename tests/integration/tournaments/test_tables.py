"""Tables of three to six, through the whole arena."""

import html
import json
import re
from collections import Counter

import pytest

from tests.support.arena import Arena
from tests.support.bots import example, first_action
from tests.support.commands import report
from tests.support.misbehaviour import outage, says

HOUSE = ["cautious", "bold", "random", "max-score", "solver"]
TOTALS = ("games", "wins", "losses", "draws", "forfeits", "faults")
SHORT = {"base": "five-dice", "target": 2500}


def verified(games, tmp_path):
    (tmp_path / "games.ndjson").write_text("\n".join(map(json.dumps, games)))
    return report("verify", tmp_path / "games.ndjson")


def totals(rows):
    return {row["name"]: [row[total] for total in TOTALS] for row in rows}


def page_text(arena, path):
    page = arena.app.test_client().get(path)
    assert page.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.text)).split())


def crossing(request):
    """Crosses whenever it may, and the last rival at that."""
    crosses = [action for action in request["legal_actions"] if action["type"] == "cross"]
    return crosses[-1] if crosses else example(request)


def clumsy(request):
    """It faults often enough to leave some games, and never ten times in a row."""
    return {"type": "dance"} if request["decision"] % 13 == 5 else first_action(request)


@pytest.fixture
def hasty(redis_server):
    """An arena with next to no patience for a bot that is away."""
    return Arena(redis_server.url, bot_wait_seconds=0)


@pytest.mark.parametrize("rules", [SHORT, {"base": "cosmic-wimpout", "target": 150}], ids=lambda r: r["base"])
def test_tables_play_on_without_a_dead_bot_and_their_export_verifies(hasty, new_bot, tmp_path, rules):
    servers = {"keen": new_bot(crossing), "clumsy": new_bot(clumsy), "dead": new_bot()}
    for name, server in servers.items():
        hasty.user.admin.register(name, server.url, max_concurrency=1 if name == "dead" else 4)
    servers["dead"].stop()
    path = hasty.play([*servers, "bold"], rules=rules, players_per_game=3, games_per_match=6, seed="tables")
    rows, games = hasty.user.standings(path), hasty.user.games(path)
    assert totals(rows.values())["dead"][:3] == [18, 0, 18]
    seats = [(game, game["names"].index("dead")) for game in games if "dead" in game["names"]]
    assert all(seat in game["forfeited"] or game["faults"][seat] < 3 for game, seat in seats)  # A short game.
    assert any(seat in game["forfeited"] and game["faults"][seat] < 3 for game, seat in seats)  # Given up on.
    assert rows["keen"]["faults"] == rows["keen"]["forfeits"] == 0
    assert sum(row["wins"] for row in rows.values()) == len(games) == 24
    assert any(game["ending"] == "won" and game["forfeited"] for game in games)
    code, audit = verified(games, tmp_path)
    assert (code, audit["problems"]) == (0, [])
    assert totals(audit["bots"]) == totals(rows.values())


def test_a_bot_that_is_down_does_not_win_by_being_asked_last(hasty, new_bot, tmp_path):
    for name in "abc":
        hasty.user.admin.register(name, new_bot(misbehave=says(b"no", 500)).url)
    path = hasty.play(list("abc"), rules="greed", players_per_game=3, games_per_match=6)
    assert [(row["wins"], row["forfeits"]) for row in hasty.user.results(path)] == [(0, 6)] * 3
    assert verified(hasty.user.games(path), tmp_path)[0] == 0


def test_a_table_waits_for_a_bot_that_is_away_and_plays_the_same_games(arena, new_bot):
    away = new_bot()
    arena.user.admin.register("away", away.url)
    arena.user.admin.register("steady", new_bot().url)
    options = {"rules": SHORT, "players_per_game": 3, "games_per_match": 3, "seed": "away"}
    undisturbed = arena.user.games(arena.play(["away", "steady", "bold"], **options))
    away.misbehave = outage(0.3, says(b"Later", 503))
    games = arena.user.games(arena.play(["away", "steady", "bold"], **options))
    assert [game["steps"] for game in games] == [game["steps"] for game in undisturbed]


@pytest.fixture
def four(arena, new_bot):
    """A finished table of four, with its games."""
    arena.user.admin.register("keen", new_bot(crossing).url)
    rules = SHORT | {"crosses": {"turn_points": 300}}
    path = arena.play(["keen", *HOUSE[:3]], rules=rules, players_per_game=4, games_per_match=4, seed="four")
    return path, arena.user.games(path)


def test_the_api_and_the_pages_tell_of_one_table(arena, four):
    path, games = four
    [match] = arena.user.get(f"{path}/matches")["items"]
    wins = Counter(game["winner_id"] for game in games)
    assert match["wins"] == [wins[bot] for bot in match["bots"]]
    assert {game["names"].index("keen") for game in games} == {0, 1, 2, 3}
    assert all(sum(step["win_probabilities"]) == pytest.approx(1, abs=1e-5) for step in games[0]["steps"])
    assert sum(row["skill"] for row in arena.user.standings(path).values()) == pytest.approx(1, abs=0.2)
    listed = "".join(f"{name} {won}" for name, won in zip(match["names"], match["wins"], strict=True))
    assert listed in page_text(arena, path.removeprefix("/v1"))
    assert " v ".join(match["names"]) in page_text(arena, f"/matches/{match['id']}")
    game, crossed = next(
        (game, step["action"]["target"])
        for game in games
        for step in game["steps"]
        if step["action"]["target"]
    )
    assert f"Give {game['names'][crossed]} a cross" in page_text(
        arena, f"/matches/{match['id']}/games/{game['game']}"
    )
    mistake = arena.user.get(f"{path}/mistakes?bot=random")["items"][0]
    names, players = games[mistake["game"]]["names"], mistake["state"]["players"]
    assert names[mistake["state"]["current"]] == "random"
    assert f"keen on {players[names.index('keen')]['score']:,}" in page_text(arena, "/bots/random")


def test_a_tables_figures_are_called_estimates_even_under_rules_that_are_solved_for_two(arena):
    path = arena.play(HOUSE[:3], rules="greed", players_per_game=3, games_per_match=3, seed="estimates")
    assert {game["exact"] for game in arena.user.games(path)} == {False}
    assert {mistake["exact"] for mistake in arena.user.get(f"{path}/mistakes")["items"]} == {False}


def test_verify_catches_changed_seats_and_an_invented_forfeit(four, tmp_path):
    _, games = four
    for field in ("bots", "names"):
        games[1][field][:2] = games[1][field][1::-1]
    games[2]["forfeited"] = [(games[2]["winner"] + 1) % 4]
    code, audit = verified(games, tmp_path)
    assert (code, [problem["game"] for problem in audit["problems"]]) == (1, [1, 2])


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ({"players_per_game": 7}, "players_per_game", "2 to 6"),
        ({"players_per_game": 1}, "players_per_game", "2 to 6"),
        ({"players_per_game": 3, "format": "swiss"}, "players_per_game", "round_robin"),
        ({"players_per_game": 3, "games_per_match": 100}, "games_per_match", "try 102"),
        ({"players_per_game": 6}, "bots", "six bots or more"),
        ({"games_per_match": 7}, "games_per_match", "must be even"),
    ],
)
def test_terms_that_make_no_table_are_refused_with_the_cause(arena, options, field, words):
    reply = arena.user.admin.call("POST", "/v1/tournaments", {"name": "T", "bots": HOUSE, **options})
    assert (reply.status, list(reply.json["errors"])) == (422, [field])
    assert words in reply.json["detail"]


def test_an_open_tournament_starts_only_with_enough_for_a_table(arena):
    admin = arena.user.admin
    path = admin.create(HOUSE[:2], entry="open", players_per_game=3, games_per_match=None)
    reply = admin.call("POST", f"{path}/start")
    assert (reply.status, reply.json["detail"]) == (409, "It takes three bots to start, and 2 entered.")
    for bot in HOUSE[2:4]:
        admin.ok("POST", f"{path}/entries", {"bot": bot})
    started = admin.ok("POST", f"{path}/start")
    assert (started["games_per_match"], started["progress"]["games_total"]) == (99, 4 * 99)


def test_a_disqualified_bots_tables_are_called_off_and_the_rest_are_played(arena):
    path = arena.user.admin.create(HOUSE[:4], rules="greed", players_per_game=3, games_per_match=3)
    arena.user.admin.ok("DELETE", f"{path}/entries/random")
    arena.finish()
    assert [row["games"] for row in arena.user.results(path)] == [3, 3, 3]
    assert Counter(match["status"] for match in arena.user.get(f"{path}/matches")["items"]) == {
        "finished": 1,
        "cancelled": 3,
    }
