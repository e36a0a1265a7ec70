"""The pages' content, held to what the API says. tests/e2e/test_browser.py has their behaviour."""

import gzip
import re
from urllib.parse import quote

import pytest

from farkle_arena.actions import running
from farkle_arena.http.web import home
from farkle_arena.http.web.bars import Axis
from farkle_arena.http.web.match import games as match_page
from tests.support.arena import Arena
from tests.support.pages import BROWSER, MARKUP, links, part, read, words
from tests.support.tournaments import HOUSE


def test_closed_registration_asks_for_a_token(redis_server):
    page = words(read(Arena(redis_server.url, registration="admin").user, "/"))
    assert "by invitation" in page
    assert "curl -sSL localhost/join | python3 - --name NAME --token TOKEN" in page


def test_each_reader_gets_commands_for_the_address_that_they_used(arena):
    for path in ("/", arena.user.admin.create([], entry="open")):
        assert "curl -sSL one.test/join" in words(read(arena.user, path, Host="one.test"))
        assert "one.test" not in read(arena.user, path, Host="two.test")


def test_paging_reaches_every_tournament_bot_and_game_once(arena, monkeypatch):
    monkeypatch.setattr(home, "TOURNAMENTS_A_PAGE", 2)
    monkeypatch.setattr(home, "BOTS_A_PAGE", 2)
    monkeypatch.setattr(match_page, "GAMES_A_PAGE", 3)

    def walk(path, onward, wanted):
        found, query = [], [""]
        while query:
            page = read(arena.user, path + query[0].lstrip("/").partition("#")[0])
            found += links(page, wanted)
            query = re.findall(f'href="(/?\\?{onward}=[^"]*)" rel="next"', page)
        return found

    paths = [arena.play(HOUSE[2:4], games_per_match=8)]
    paths += [arena.user.admin.create([], entry="open") for _ in range(3)]
    for path in paths[1:]:
        arena.user.admin.ok("POST", f"{path}/cancel")
    assert walk("/", "before", "/tournaments/tournament_") == [path[3:] for path in reversed(paths)]
    assert sorted(walk("/", "after", "/bots/")) == sorted(f"/bots/{name}" for name in HOUSE)
    played = "/matches/" + arena.user.get(f"{paths[0]}/matches")["items"][0]["id"]
    assert walk(played, "page", f"{played}/games/") == [f"{played}/games/{number}" for number in range(8)]
    for mangled in ("x", "-1", "0", "nan", "9" * 400, "%00"):
        assert "Game 0" in read(arena.user, f"{played}?page={mangled}")
        read(arena.user, f"/?before={mangled}&after={mangled}")
        read(arena.user, f"/bots/bold?before={mangled}&tournament={mangled}")


@pytest.mark.parametrize("kind", ["round_robin", "gauntlet", "swiss", "knockout"])
def test_a_tournament_shows_the_standings_and_every_match(arena, kind):
    path = arena.play(HOUSE, format=kind, games_per_match=2, rank_by="wins", seed="formats")
    page, rows = read(arena.user, path), arena.user.standings(path)
    assert re.findall('<tr id="row-([^"]+)"', page) == list(rows)
    for name, row in rows.items():
        shown = words(part(page, "tr", f"row-{name}"))
        low, high = row["win_rate_interval"]
        assert (
            f"{row['wins']} {row['losses']} {row['win_rate']:.1%} 95% interval: {low:.1%} to {high:.1%}"
            in shown
        )
    matches = arena.user.get(f"{path}/matches")["items"]
    assert set(links(page, "/matches/")) == {f"/matches/{one['id']}" for one in matches}
    for one in matches:
        if kind == "knockout":
            tie = words(re.search(f'<a class="tie" href="/matches/{one["id"]}">.*?</a>', page, re.S)[0])
            assert f"{one['winner_id']} goes through {max(one['wins'])}" in tie
        else:
            cell = part(page, "td", f"{one['id']}-{one['bots'][1]}")
            assert words(cell) == f"{one['wins'][1]}–{one['wins'][0]}"
    assert page.count("<i>Bye</i>") == (3 if kind == "knockout" else 0)
    assert arena.user.get(path)["seed"] in page
    downloads = [arena.user.call("GET", link).headers["Content-Type"] for link in links(page, "/v1/")]
    assert downloads == ["text/csv; charset=utf-8", "application/x-ndjson", "application/json"]


def test_a_disqualified_bots_opponent_goes_through(arena):
    path = arena.user.admin.create(HOUSE[:4], format="knockout", games_per_match=2)
    assert read(arena.user, path).count("To be decided") == 2
    arena.user.admin.ok("DELETE", f"{path}/entries/solver")
    page = read(arena.user, path)
    assert "Final 4 bold To be decided" in words(page)
    assert "solver" in part(page, "p", "disqualified")
    assert "Disqualified" in read(arena.user, "/bots/solver")
    assert "left out of the standings" in read(arena.user, links(page, "/matches/")[0])


@pytest.mark.parametrize(
    ("status", "reason", "said"),
    [
        ("failed", "The <b>worker</b> died.", "failed. The <b>worker</b> died."),
        ("cancelled", None, "cancelled."),
    ],
)
def test_a_stopped_tournament_says_why(arena, status, reason, said):
    for options in ({}, {"entry": "open"}):
        path = arena.user.admin.create(HOUSE[:2], **options)
        running.stop(arena.store, path.rpartition("/")[2], status, reason)
        assert said in words(part(read(arena.user, path), "p", "reason"))


def test_names_stay_text_and_secrets_stay_off_every_page(arena, new_bot):
    server = new_bot()
    bot = arena.user.register(MARKUP, server.url)
    path = arena.user.admin.create([bot["id"], "random"], name=MARKUP, seed="chosen-seed", games_per_match=2)
    others = [
        arena.user.admin.create([bot["id"], "bold"], name=MARKUP, games_per_match=2, **options)
        for options in ({"entry": "open", "entry_code": "open-sesame"}, {"format": "knockout"})
    ]
    while not arena.user.get(path)["progress"]["games_done"]:
        arena.schedule()
        arena.work()
    assert arena.user.get(path)["status"] == "running"
    played = "/matches/" + arena.user.get(f"{path}/matches")["items"][0]["id"]
    for address in ("/", path, *others, played, f"{played}/games/0", f"/bots/{bot['id']}"):
        page = read(arena.user.admin, address)
        assert MARKUP in words(page)
        assert not re.search(r"<script>|[\"'] onfocus", page)
        for secret in (server.url, bot["token"], bot["signing_secret"], "chosen-seed", "open-sesame"):
            assert secret not in page
    assert "The organiser chose this seed" in read(arena.user, path)


def test_a_bots_mistakes_lead_to_their_steps(arena):
    path = arena.play(["random", "solver"], seed="mistakes")
    worst = arena.user.get(f"{path}/mistakes?bot=random&limit=6")["items"]
    examples = [one["example"] for one in arena.user.get(f"{path}/leaks?bot=random")["findings"][:3]]
    page = read(arena.user, "/bots/random")
    assert links(page, "/matches/") == [
        f"/matches/{one['match_id']}/games/{one['game']}?bot=random#step-{one['step'] + 1}"
        for one in examples + worst
    ]
    assert words(page).count("against solver") == 9
    address, step = links(page, "/matches/")[3].split("#")
    shown = part(read(arena.user, address), "li", step)
    assert f"The choice cost {worst[0]['cost']:.1%}" in shown
    assert "Dice " + " ".join(map(str, worst[0]["state"]["turn"]["roll"])) + ", keeping" in shown
    assert shown.count("die kept") == len(worst[0]["played"]["keep"]) + len(worst[0]["best"]["keep"])
    assert "no move to improve on" in read(arena.user, "/bots/solver")


def test_faults_and_forfeits_are_told_and_a_deleted_bot_keeps_its_results(arena, new_bot):
    bot = arena.user.register("wrong", new_bot(lambda request: {"type": "pass"}).url)
    assert "has not entered a tournament yet" in read(arena.user, "/bots/wrong")
    path = arena.play([bot["id"], "random"], games_per_match=2, seed="faults")
    arena.user.admin.ok("DELETE", f"/v1/bots/{bot['id']}")
    tournament = read(arena.user, path)
    games = read(arena.user, links(tournament, "/matches/")[0])
    assert words(games).count("wrong : 3 faults, forfeited") == 2
    replay = words(read(arena.user, links(games, "/matches/")[0]))
    assert replay.count("Fault: the bot chose an illegal action. The turn is lost.") == 3
    assert "random won: wrong forfeited after three faults." in replay
    deleted = words(read(arena.user, links(tournament, "/bots/bot_")[0]))
    assert "has been deleted" in deleted
    assert "2 of 2" in deleted
    assert "has been deleted" in read(arena.user, f"/bots/{bot['id']}")
    assert "may have been renamed, or deleted" in read(arena.user, "/bots/wrong", 404)


def test_browsers_get_error_pages_and_other_clients_get_problems(arena):
    unplayed = "/matches/" + arena.user.get(arena.user.admin.create(HOUSE[:2]) + "/matches")["items"][0]["id"]
    assert "No game has finished yet" in read(arena.user, unplayed)
    missing = ["/nope", "/tournaments/x", "/matches/x", "/bots/%00", "/static/x.css"]
    for path in [*missing, f"{unplayed}/games/0", f"{unplayed}/games/{10**30}"]:
        assert "See the tournaments" in read(arena.user, path, 404)
        for headers in ({}, {"Accept": "*/*"}, {"Accept": "application/json"}):
            assert arena.user.call("GET", path, **headers).refusal == (404, "not_found")
    for path in ("/v1", "/v1/nope", "/v1/bots/nope"):
        assert arena.user.call("GET", path, Accept=BROWSER).refusal == (404, "not_found")


def test_without_redis_the_pages_say_what_still_works(stateless):
    assert "/v1/score?dice=1,5,5" in read(stateless, "/", 503)
    assert "Redis is not answering" in read(stateless, "/tournaments/x", 503)
    reply = stateless.call("GET", "/bots/bold")
    assert (reply.refusal, reply.headers["Retry-After"]) == ((503, "storage_unavailable"), "2")


def test_an_unchanged_page_is_not_sent_again(arena):
    path = arena.user.admin.create([], entry="open").removeprefix("/v1")
    packed = arena.user.call("GET", path, Accept_Encoding="gzip")
    assert gzip.decompress(packed.body).decode() == read(arena.user, path)
    assert arena.user.call("GET", path, If_None_Match=packed.headers["ETag"]).status == 304
    arena.user.admin.ok("POST", f"/v1{path}/entries", {"bot": "bold"})
    assert arena.user.call("GET", path, If_None_Match=packed.headers["ETag"]).status == 200


@pytest.mark.parametrize("name", ["team/1", "a//b", "/x/", "50% off?#"])
def test_a_bot_with_any_name_has_a_page_and_working_links(arena, new_bot, name):
    bot = arena.user.register(name, new_bot().url)
    path = arena.user.admin.create([bot["id"], "bold"])
    for address in (f"/bots/{quote(name, safe='')}", *links(read(arena.user, path), "/bots/bot_")):
        assert words(re.search("<h1>.*?</h1>", read(arena.user, address))[0]) == name


def test_the_bars_axis_holds_every_interval_and_stops_at_its_ends():
    axis = Axis.around([{"win_rate_interval": [0.52, 0.66], "skill_interval": [0.9, 1.2]}])
    assert axis == (0.4, 1)
    assert [axis.at(share) for share in (-0.1, 0.4, 0.7, 1.2)] == [0, 0, 50, 100]
