"""Ranking by skill through the API, and the pages' words held to it."""

import csv
import io
import re

import pytest

from tests.support.kept import KEPT, load
from tests.support.pages import part, read, words
from tests.support.solver_copy import copy_of_the_solver

BOTS = ["bold", "solver", "cautious", "max-score"]


def test_skill_decides_each_match_of_a_knockout_and_a_disqualified_champion_loses_the_title(arena):
    path = arena.play(BOTS, format="knockout", rank_by="skill", seed="podium")
    matches = arena.user.get(f"{path}/matches")["items"]
    for one in matches:
        assert one["winner_id"] == one["bots"][one["skill"].index(max(one["skill"]))]
    assert any(one["wins"][one["bots"].index(one["winner_id"])] <= 2 for one in matches)
    champion, second, *_ = arena.user.standings(path)
    final = matches[-1]
    assert f"{champion} goes through {max(final['skill']):.1%}" in words(read(arena.user, path))
    assert "Won the match on skill" in words(read(arena.user, f"/matches/{final['id']}"))

    arena.user.admin.ok("DELETE", f"{path}/entries/{champion}")
    page = read(arena.user, path)
    last_tie = re.search(f'<a class="tie" href="/matches/{final["id"]}">.*?</a>', page, re.S)[0]
    assert re.findall('class="slot through.*?<bdi>(.*?)<', last_tie) == [second]
    assert next(iter(arena.user.standings(path))) == second
    assert arena.user.get(f"/v1/matches/{final['id']}")["winner_id"] is None


@pytest.mark.parametrize("kind", ["swiss", "gauntlet"])
def test_the_page_and_the_csv_show_the_rating_that_ranks(arena, kind):
    path = arena.play(BOTS, format=kind, rank_by="skill", seed="podium", games_per_match=2)
    page, rows = read(arena.user, path), list(arena.user.standings(path).values())
    assert arena.user.get(f"{path}/standings")["ranked_by"] == "skill_rating"
    assert rows == sorted(rows, key=lambda row: -row["skill_rating"])
    saved = arena.user.call("GET", f"{path}/standings?format=csv").body.decode("utf-8-sig")
    for row, line in zip(rows, csv.DictReader(io.StringIO(saved)), strict=True):
        shown, (best, worst) = words(part(page, "tr", f"row-{row['bot_id']}")), row["rank_range"]
        assert shown.startswith(f"{row['rank']} {row['name']} {best}–{worst} ")
        assert f"{row['skill_rating']:.0f} {row['best_move_rate']:.1%}" in shown
        assert (float(line["skill_rating"]), int(line["rank_worst"])) == (row["skill_rating"], worst)
    assert "Level at the top" in page


def test_a_bot_that_asks_the_solver_is_marked_and_the_house_solver_is_not(arena, new_bot):
    arena.user.admin.register("copy", new_bot(copy_of_the_solver()).url)
    path = arena.play(
        ["copy", "solver"], rules="farkle", games_per_match=10, timeout_ms=10_000, seed="podium"
    )
    rows, page = arena.user.standings(path), read(arena.user, path)
    marks = {name: (row["best_move_rate"], row["plays_like_solver"]) for name, row in rows.items()}
    assert marks == {"copy": (1, True), "solver": (1, False)}
    assert [name for name, row in rows.items() if "★" in part(page, "tr", f"row-{row['bot_id']}")] == ["copy"]


def test_older_data_has_a_skill_rating_and_no_best_move_rate(arena, redis_server):
    kept = load(KEPT / "redis-1.json", redis_server.client)
    arena.store.database.check_format()
    row = arena.user.standings(kept["finished"])["cautious"]
    assert (row["skill_rating"] > 1500, row["best_move_rate"]) == (True, None)
