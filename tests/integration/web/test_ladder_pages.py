"""What the pages say of ladders and versions, held to what the API says."""

import re

import pytest

from farkle_arena.http.web.ladder import page as ladder_page
from tests.support.arena import Arena
from tests.support.bots import example, first_action
from tests.support.ladders import LADDER, Entrant, shorten
from tests.support.pages import MARKUP, links, part, read, words

LABEL = "<i>=new</i>"


def test_an_empty_ladder_says_how_to_enter_it(arena):
    for path, flag in (("/", "--ladder"), ("/ladders/Five%20Dice", "--ladder five-dice")):
        page = read(arena.user, path)
        assert f"| python3 - --name NAME {flag} Copy" in words(part(page, "div", "be-first"))
        assert page.count("The command downloads a starter bot") == 1


def test_an_unknown_ladder_names_those_that_there_are(arena):
    assert "This arena has farkle, five-dice." in words(read(arena.user, "/ladders/zilch", 404))


def test_an_arena_without_ladders_speaks_of_none(redis_server):
    user = Arena(redis_server.url, ladders="").user
    user.ok("POST", "/v1/bots", {"name": "mine", "kind": "connected"})
    assert [path for path in ("/", "/bots/mine") if "ladder" in words(read(user, path))] == []


def test_paging_reaches_every_row_once_and_a_bot_is_found_on_its_page(arena, new_bot, monkeypatch):
    monkeypatch.setattr(ladder_page, "ROWS_A_PAGE", 3)
    server = new_bot()
    for number in range(3):
        Entrant(arena, server, f"{number}{MARKUP}")
    pages = [read(arena.user, f"/ladders/farkle?page={number}") for number in (1, 2, 3)]
    listed = [row["bot_id"] for row in arena.user.get(LADDER)["standings"]]
    assert re.findall('id="row-([^"]*)"', "".join(pages)) == listed
    assert "<script>x" not in "".join(pages)
    found = arena.user.call("GET", f"/ladders/farkle?bot={listed[3]}")
    assert found.headers["Location"] == f"/ladders/farkle?page=2#row-{listed[3]}"
    assert arena.user.call("GET", "/ladders/farkle?bot=Solver").headers["Location"].endswith("#row-solver")


def test_a_bots_page_has_the_ladder_faults_of_its_present_version_alone(arena, new_bot, monkeypatch):
    shorten(monkeypatch)
    bot = Entrant(arena, new_bot(lambda request: {"type": "pass"}), "mine", version=LABEL)
    arena.run_until(lambda: bot.games)
    faults = part(read(arena.user, "/bots/mine"), "section", "faults")
    assert f"version {LABEL} made faults in its latest matches, and has forfeited 2 of 2 games" in words(
        faults
    )
    assert "The bot chose an illegal action" in words(faults)
    game, step = re.fullmatch(r"([^?]*).*#step-(\d+)", links(faults, "/matches/")[0]).groups()
    assert arena.user.get(f"/v1{game}")["steps"][int(step) - 1]["fault"] == "illegal_action"
    bot.take_version("mended")
    assert 'id="faults"' not in read(arena.user, "/bots/mine")


@pytest.fixture
def mended(arena, new_bot, monkeypatch):
    """A bot that banked too early, and is now the starter."""
    shorten(monkeypatch)
    bot = Entrant(arena, new_bot(first_action), "mine", version="timid")
    arena.run_until(lambda: bot.entry["status"] == "ranked")
    bot.take_version(LABEL)
    bot.server.decide = example
    assert "Banks too early" not in read(arena.user, f"/bots/{bot.id}")
    arena.run_until(lambda: bot.entry["status"] == "ranked")
    return bot


def test_a_bots_page_has_each_version_and_the_present_ones_leaks_and_games(arena, mended):
    page, entry = read(arena.user, f"/bots/{mended.id}"), mended.entry
    for one in entry["versions"]:
        low, high = map(round, one["rating_interval"])
        assert f"{round(one['rating'])} {low} to {high} {one['games']}" in words(
            part(page, "section", "history")
        )
    assert part(page, "section", "progress").count("<circle") == 2
    assert f'class="verdict {entry["comparison"]["verdict"]}"' in page
    assert LABEL not in page
    leaks = words(part(page, "section", "leaks"))
    assert leaks.startswith(f"Leaks of version {LABEL} ")
    assert arena.user.get(f"{LADDER}/leaks?bot=mine")["findings"][0]["habit"] in leaks

    own = entry["versions"][-1]["latest_matches"]
    assert {re.split("[/?]", link)[2] for link in links(page, "/matches/")} == set(own)
    match = read(arena.user, f"/matches/{own[0]}")
    assert f"mine version {LABEL}" in words(match)
    for shown in (match, read(arena.user, links(match, "/matches/")[0])):
        assert (links(shown, "/ladders/"), links(shown, "/tournaments/tournament_")) == (
            ["/ladders/farkle"],
            [],
        )
    assert 'id="progress"' in read(arena.user, links(match, "/bots/bot_")[0])
    hidden = arena.user.get(f"/v1/matches/{own[0]}")["tournament_id"]
    assert arena.user.call("GET", f"/tournaments/{hidden}").headers["Location"] == f"/matches/{own[0]}"


def test_off_the_ladder_old_mistakes_are_labelled_and_then_give_way_to_the_new(arena, new_bot):
    arena.user.admin.register("mine", new_bot(first_action).url, version="old")
    arena.play(["mine", "bold"], rules="greed", name="Monday")
    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"version": "new"})
    leaks = words(part(read(arena.user, "/bots/mine"), "section", "leaks"))
    assert leaks.startswith("Leaks of version old The bot is now version new")
    arena.play(["mine", "bold"], rules="greed", name="Tuesday", games_per_match=2)
    page = read(arena.user, "/bots/mine")
    assert "Monday" not in part(page, "section", "leaks") + part(page, "section", "mistakes")
    assert re.search("Tuesday version new .* Monday version old", words(part(page, "section", "results")))
