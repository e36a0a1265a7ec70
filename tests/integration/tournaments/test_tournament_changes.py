"""What the API and the pages say of a tournament once its entrants change, leave or stay away."""

import re

import pytest

from farkle_arena.actions import running
from tests.support.arena import Arena
from tests.support.ladders import Entrant
from tests.support.pages import links, part, read, said, table, text
from tests.support.tournaments import HOUSE, SHORT


def test_a_tournament_ranks_by_skill_unless_told_otherwise_and_an_edit_keeps_its_setting(arena):
    admin = arena.user.admin
    usual, by_wins = admin.create([], entry="open"), admin.create([], entry="open", rank_by="wins")
    assert admin.get(usual)["rank_by"] == admin.get(f"{usual}/standings")["ranked_by"] == "skill"
    assert admin.ok("PATCH", by_wins, {"name": "Renamed", "rank_by": None})["rank_by"] == "wins"


def test_standings_and_leaks_follow_the_bots_until_the_start(arena):
    admin = arena.user.admin
    first, second = (admin.register(name, None, kind="connected")["id"] for name in "ab")
    path = admin.create([first, second], entry="open")
    assert list(admin.standings(path)) == ["a", "b"]
    assert admin.get(f"{path}/leaks?bot=a")["bot_id"] == first
    admin.ok("PATCH", f"/v1/bots/{second}", {"name": "renamed"})
    assert list(admin.standings(path)) == ["a", "renamed"]
    admin.ok("DELETE", f"/v1/bots/{first}")
    assert list(admin.standings(path)) == ["renamed"]
    assert admin.get(f"{path}/leaks?bot=renamed")["bot_id"] == second
    assert first.encode() not in admin.call("GET", f"{path}/standings?format=csv").body


def test_the_page_of_each_round_links_to_the_next_and_only_its_creator_may_add_one(arena):
    owner, stranger = arena.user.new_owner(), arena.user.new_owner()
    first = owner.create(HOUSE[:2], name="Round 1", **SHORT)
    arena.finish()
    assert "later-rounds" not in read(arena.user, first)
    follows = {"name": "Round 2", "bots": HOUSE[:2], "follows": owner.get(first)["id"]}
    assert stranger.call("POST", "/v1/tournaments", follows).refusal == (403, "forbidden")
    owner.create([], entry="open", name="Unrelated")
    second = owner.create(**follows)
    assert said(arena, first, "later-rounds") == "Next round: Round 2 Running"
    assert said(arena, second, "earlier-round", "span") == "follows Round 1"
    final = owner.admin.create(**follows | {"name": "Final", "entry": "open"})
    assert links(part(read(arena.user, first), "p", "later-rounds"), "/") == [second[3:], final[3:]]
    owner.ok("DELETE", second)
    assert said(arena, first, "later-rounds") == "Next round: Final Scheduled"
    assert owner.admin.ok("PATCH", final, {"follows": "another"})["follows"] == follows["follows"]
    owner.ok("DELETE", first)
    assert "earlier-round" not in read(arena.user, final)


@pytest.mark.parametrize("place", ["champion", "runner-up"])
def test_a_knockouts_words_and_rows_agree_after_a_finalist_is_disqualified(arena, place):
    path = arena.play(HOUSE[:4], format="knockout", seed="cup", **SHORT)
    champion, runner_up, *_ = arena.user.standings(path)
    before = said(arena, path, "winner")
    arena.user.admin.ok("DELETE", f"{path}/entries/{champion if place == 'champion' else runner_up}")
    if place == "champion":
        winner, words = runner_up, f"{runner_up} won the knockout, as the other finalist, {champion}, was"
    else:
        winner, words = champion, f"{before} {runner_up} was disqualified afterwards"
    assert said(arena, path, "winner").startswith(words)
    rows = arena.user.standings(path)
    assert next(iter(rows)) == winner
    assert [row["lost_in_round"] for row in rows.values()] == [None, 1, 1]
    shown = table(part(read(arena.user, path), "section", "standings"))
    assert [cells["Out in"] for cells in shown] == ["–", "Semis", "Semis"]


def test_a_page_says_whom_it_waits_for_and_for_how_long(redis_server):
    arena = Arena(redis_server.url, bot_wait_seconds=80)
    for name in ("Ann", "Bob"):
        arena.user.register(name, None, kind="connected")
    path = arena.user.admin.create(["Ann", "Bob", "bold", "cautious"], **SHORT)
    arena.run_until(lambda: "Waiting for 2 bots" in read(arena.user, path))
    waiting = r"Waiting for Ann and Bob, for up to (80|[67]\d) s more\."
    assert re.match(waiting, said(arena, path, "absent"))
    assert " left" not in said(arena, path, "headline", "header")
    arena.user.admin.ok("DELETE", f"{path}/entries/Ann")
    assert said(arena, path, "absent").startswith("Waiting for Bob, for")
    arena.user.admin.ok("POST", f"{path}/cancel")
    assert 'id="absent"' not in read(arena.user, path)


def test_house_rules_are_given_in_words(arena):
    path = arena.user.admin.create([], entry="open", rules={"target": 2000, "scoring": {"straight": 900}})
    assert "farkle with house rules" in said(arena, path, "headline", "header")
    rules = said(arena, path, "rules", "section")
    assert "The game is farkle, but the target is 2,000; a straight scores 900." in rules
    assert "Once someone has banked 2,000" in rules


def test_a_stored_reason_names_no_field_of_the_api(arena):
    path = arena.user.admin.create([], entry="open")
    stored_by_the_release = "Fewer than two bots had entered at starts_at."
    running.stop(arena.store, path.rpartition("/")[2], "cancelled", stored_by_the_release)
    assert arena.user.get(path)["reason"] == "Fewer than two bots had entered by the start time."
    assert said(arena, path, "reason").endswith("had entered by the start time.")


def test_a_borrowed_bot_whose_loan_ends_is_withdrawn_and_not_disqualified(arena, new_bot):
    lent, organiser = Entrant(arena, new_bot(), "lent"), arena.user.new_owner()
    path = organiser.create([lent.id, "bold"], format="knockout", **SHORT)
    lent.owner.ok("DELETE", lent.path)
    arena.run_until(lambda: organiser.get(path)["ended_at"])
    entrants = organiser.get(path)["entrants"]
    assert [(bot["disqualified"], bot["withdrawn"]) for bot in entrants] == [(True, True), (False, False)]
    assert organiser.get(f"{path}/standings")["withdrawn"] == [lent.id]
    assert said(arena, path, "winner") == "bold won the knockout, as the other finalist, lent, was withdrawn."
    assert "isqualif" not in text(read(organiser, path))
    assert "Withdrawn" in text(read(organiser, f"/yours{path[3:]}"))


def test_a_running_tournament_says_why_play_has_stopped_on_a_full_redis(own_redis):
    arena = Arena(own_redis.url)
    path = arena.user.admin.create(HOUSE[:2])
    own_redis.client.config_set("maxmemory", 1)
    assert arena.user.get(path)["reason"].startswith("Play has stopped")
    assert said(arena, path, "reason") == arena.user.get(path)["reason"]
    own_redis.client.config_set("maxmemory", 0)
    arena.schedule()
    assert arena.user.get(path)["reason"] is None
