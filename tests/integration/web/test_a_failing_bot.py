"""What a bot's author is told when the bot fails, and after it is mended."""

import re

import pytest

from farkle_arena.actions import running
from tests.support.bots import example, is_practice
from tests.support.ladders import Entrant, shorten
from tests.support.pages import MARKUP, links, part, read, text
from tests.support.users import User, in_process

SHORT = {"rules": "greed", "games_per_match": 4, "seed": "failing", "timeout_ms": 20_000}
ILLEGAL = {"type": "pass"}


def owners_page(arena, token, bot_id):
    return read(User(in_process(arena.app), token), f"/yours/bots/{bot_id}")


def step_at(arena, link):
    game, number = re.fullmatch(r"([^?]*)\?.*#step-(\d+)", link).groups()
    return arena.user.get(f"/v1{game}")["steps"][int(number) - 1]


def fails_late(request):
    """The starter, until it has 1,000 points."""
    return ILLEGAL if request["state"]["players"][request["seat"]]["score"] >= 1000 else example(request)


@pytest.mark.parametrize("table", [["bold"], ["bold", "cautious"]], ids=["pair", "table"])
def test_a_forfeit_costs_the_chance_that_was_left_and_faults_come_first(arena, new_bot, table):
    arena.user.register("mine", new_bot(fails_late).url)
    seats = 1 + len(table)
    path = arena.play(["mine", *table], **SHORT | {"players_per_game": seats, "games_per_match": seats})
    leaks, lost = arena.user.get(f"{path}/leaks?bot=mine"), 0
    for game in arena.user.games(path):
        seat = game["names"].index("mine")
        faults = [step for step in game["steps"] if step["fault"]]
        lost += sum(step["cost"] for step in faults)
        if len(faults) == 3:
            first = faults[-1]["win_probability"]
            lost += faults[-1].get("win_probabilities", [first, 1 - first])[seat]
    finding = leaks["findings"][0]
    assert (finding["kind"], finding["habit"]) == ("fault", "Forfeits games and loses turns through faults")
    assert finding["cost_per_game"] == pytest.approx(lost / seats, abs=1e-4)
    assert sum(one["share"] for one in leaks["findings"]) == pytest.approx(1)
    shown = part(read(arena.user, "/bots/mine"), "section", "leaks")
    assert step_at(arena, links(shown, "/matches/")[0])["fault"] == "illegal_action"


def test_a_bot_that_forfeits_its_whole_match_gives_away_about_half_a_win_each_game(arena, new_bot):
    arena.user.register("mine", new_bot(lambda request: ILLEGAL).url)
    path = arena.play(["mine", "solver"], **SHORT | {"games_per_match": 40})
    [finding] = arena.user.get(f"{path}/leaks?bot=mine")["findings"]
    assert finding["cost_per_game"] == pytest.approx(0.5, abs=0.1)


def test_games_forfeited_by_failing_calls_count_and_show_no_rivals_move(arena, new_bot):
    server = new_bot(misbehave=lambda handler, body: not is_practice(body) and handler.reply(b"not JSON"))
    arena.user.register("mine", server.url)
    path = arena.play(["mine", "bold"], **SHORT | {"games_per_match": 40})
    items = arena.user.get(f"{path}/leaks?bot=mine")["items"]
    assert sum(item["count"] for item in items) > 40 > arena.user.standings(path)["mine"]["faults"]
    assert {(item["kind"], item["example"]["played"]) for item in items} == {("fault", None)}


def test_a_failed_practice_call_is_explained_and_its_status_is_the_owners_alone(arena, new_bot):
    server = new_bot(misbehave=lambda handler, body: handler.reply(b"KeyError: private", 500))
    bot = arena.user.register("mine", server.url)
    owner = arena.user.with_token(bot["token"])

    def practise(until_failing):
        arena.store.presence.request_pings([bot["id"]])
        arena.run_until(lambda: bool(owner.get("/v1/bots/mine")["practice_fault"]) == until_failing)

    practise(until_failing=True)
    public, own = read(arena.user, "/bots/mine"), owners_page(arena, owner.token, bot["id"])
    assert "failed. The bot answered with an HTTP error. Look for an error in" in text(public)
    assert "The status was 500, not 200. The bot failed on this request" in text(own)
    assert "private" not in public + own  # This URL has not yet played a legal action.
    assert arena.user.get("/v1/bots/mine")["practice_fault"]["status"] is None
    assert "500" not in text(read(arena.user, f"/yours/bots/{bot['id']}/status"))
    server.misbehave = None
    practise(until_failing=False)
    assert "HTTP error" not in read(arena.user, "/bots/mine")


def test_each_group_of_faults_links_to_its_step_and_a_mended_version_leads(arena, new_bot):
    def slips(handler, body):
        return not is_practice(body) and b'"decision":9,' in body and handler.reply(b"not JSON")

    server = new_bot(
        lambda request: ILLEGAL if request["decision"] > 20 else example(request), misbehave=slips
    )
    bot = arena.user.register("mine", server.url, version="old")
    path = arena.play(["mine", "bold"], **SHORT | {"games_per_match": 8})
    page = owners_page(arena, bot["token"], bot["id"])
    steps = [step_at(arena, link) for link in links(page, "/matches/")]
    assert sorted(step["fault"] for step in steps) == ["bad_reply", "illegal_action"]
    assert 'id="last-fault"' in page
    assert not re.search("[a-z]_[a-z]", text(read(arena.user, "/bots/mine")))

    arena.user.admin.ok("PATCH", "/v1/bots/mine", {"version": "new"})
    public, page = read(arena.user, "/bots/mine"), owners_page(arena, bot["token"], bot["id"])
    assert re.findall('<section id="([^"]*)"', public)[:2] == ["results", "earlier-faults"]
    assert "version old made" in text(part(public, "section", "earlier-faults"))
    assert 'id="faults"' in read(arena.user, links(public, "/bots/bot_")[0].partition("#")[0])
    assert 'id="last-fault"' not in page
    assert "Version new has no fault in its latest games" in text(page)

    arena.user.admin.ok("DELETE", path)
    gone = read(arena.user, links(public, "/matches/")[0].partition("#")[0], 404)
    assert links(gone, "/bots/") == [f"/bots/{bot['id']}"]


def test_every_link_to_a_ladder_match_leads_back_once_it_is_gone(arena, redis_server, new_bot, monkeypatch):
    shorten(monkeypatch)
    bot = Entrant(arena, new_bot(), MARKUP)
    arena.run_until(lambda: bot.games)
    first = {link.partition("#")[0] for link in links(read(arena.user, f"/bots/{bot.id}"), "/matches/")}
    onward = {link for address in first for link in links(read(arena.user, address), "/matches/")}
    assert len(first) >= 3
    assert onward
    redis_server.client.delete(*redis_server.client.keys("*tournament_*"))
    for address in first | onward:
        page = read(arena.user, address, 404)
        assert links(page, "/bots/")[0] == f"/bots/{bot.id}?ladder=farkle"
        assert f"Back to {MARKUP}" in text(page)


def test_a_bot_on_two_ladders_opens_on_the_one_asked_for_or_else_on_its_latest(arena, new_bot):
    bot = Entrant(arena, new_bot(), "mine")
    bot.owner.ok("PUT", f"/v1/ladders/five-dice/entries/{bot.id}")
    addresses = links(owners_page(arena, bot.owner.token, bot.id), "/bots/")
    shown = [re.search(r"On the (\S+) ladder", text(read(arena.user, one)))[1] for one in addresses]
    assert shown == ["five-dice", "farkle", "five-dice"]


def test_a_route_without_fields_says_so(arena):
    detail = arena.user.call("POST", "/v1/owners", {"name": "Ann"}).json["detail"]
    assert detail == "name: is not a known field; this request takes no fields, so leave it out."


def test_a_withdrawn_bots_pages_do_not_call_it_disqualified(arena, new_bot):
    lent = Entrant(arena, new_bot(), "lent")
    path = arena.user.new_owner().create([lent.id, "bold"], format="knockout", **SHORT)
    running.end_loan(arena.store, path.rpartition("/")[2], lent.id)
    arena.finish()
    match_id = arena.user.get(f"{path}/matches")["items"][0]["id"]
    assert "One of these bots was withdrawn" in text(read(arena.user, f"/matches/{match_id}"))
    assert "Withdrawn" in text(part(read(arena.user, "/bots/lent"), "section", "results"))
