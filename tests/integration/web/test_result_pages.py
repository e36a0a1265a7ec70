"""What the pages say of tournaments and bots, held to the API's figures."""

import re

from tests.support.arena import Arena
from tests.support.pages import each, links, part, read, said, table, text
from tests.support.tournaments import HOUSE, SHORT


def test_a_swiss_shows_points_byes_and_tiebreaks_that_add_up_after_a_disqualification(arena):
    path = arena.play(HOUSE, format="swiss", rank_by="wins", seed="ties", **SHORT)
    arena.user.admin.ok("DELETE", f"{path}/entries/random")
    shown, rows = table(part(read(arena.user, path), "section", "standings")), arena.user.standings(path)
    assert "has a bye for that round instead, worth a drawn match: 1 point." in said(
        arena, path, "disqualified"
    )
    assert any(row["tiebreak"] for row in rows.values())
    for cells, row in zip(shown, rows.values(), strict=True):
        assert cells["Byes"] == str(row["byes"] or "–")
        assert float(cells["Points"]) == row["points"] == int(cells["Won"]) + row["byes"]
        assert cells["Tie-break"] == (f"{row['tiebreak_value']:g}" if row["tiebreak"] else "–")


def test_a_knockout_names_its_winner_and_explains_extra_games(arena):
    path = arena.play(HOUSE[:4], format="knockout", rank_by="wins", seed="cup", **SHORT)
    matches = arena.user.get(f"{path}/matches")["items"]
    (_, loser), (_, winner) = ranked = sorted(zip(matches[-1]["wins"], matches[-1]["bots"], strict=True))
    assert said(arena, path, "winner") == (
        f"{winner} won the knockout, beating {loser} in the final by {ranked[1][0]} games to {ranked[0][0]}."
    )
    extra = [str(one["games_done"] - 2) for one in matches if one["games_done"] > 2]
    assert re.findall(r"level, so they played (\d+) extra", read(arena.user, path)) == extra != []
    arena.user.admin.ok("DELETE", f"{path}/entries/{winner}")
    assert said(arena, path, "winner") == (
        f"{loser} won the knockout, as the other finalist, {winner}, was disqualified."
    )


def test_a_win_by_seeding_is_explained(arena, new_bot):
    for name in ("first", "second"):  # Each forfeits the games that it starts.
        arena.user.register(name, new_bot(lambda request: {"type": "pass"}).url)
    options = SHORT | {"rules": {"base": "greed", "opening": 0}, "seed": "level"}
    path = arena.play(["first", "second"], format="knockout", **options)
    [final] = arena.user.get(f"{path}/matches")["items"]
    assert final["decided_by"] == "seed"
    assert said(arena, path, "winner").endswith("beating second in the final as the higher seed.")
    for address in (path, f"/matches/{final['id']}"):
        assert "still level after 20 extra games, so the higher seed wins" in read(arena.user, address)


def test_a_gauntlet_names_its_challenger_and_who_came_first(arena):
    path = arena.user.admin.create(["bold", "solver", "random"], format="gauntlet", entry="open", **SHORT)
    assert said(arena, path, "challenger").startswith("bold, the first listed, is the challenger")
    arena.user.admin.ok("POST", f"{path}/start")
    arena.finish()
    rows = arena.user.standings(path)
    assert said(arena, path, "challenger").endswith(f"only it. It won {rows['bold']['wins']} of 4 games.")
    assert re.findall("|".join(rows), said(arena, path, "winner")) == [
        name for name, row in rows.items() if row["rank"] == 1
    ]


def test_entrants_are_current_until_the_start(arena, new_bot):
    admin, url = arena.user.admin, new_bot().url
    kept, gone = (admin.register(name, url)["id"] for name in ("old", "gone"))
    path = admin.create([kept, gone, "bold"], entry="open", **SHORT)
    assert "3 bots" in read(admin, path)
    admin.ok("PATCH", f"/v1/bots/{kept}", {"name": "new"})
    admin.ok("DELETE", f"/v1/bots/{gone}")
    for view in (admin.get(path), admin.get("/v1/tournaments")["items"][0]):
        assert [bot["name"] for bot in view["entrants"]] == ["new", "bold"]
        assert (view["bots"], view["progress"]["games_total"]) == ([kept, "bold"], 2)
    assert [text(one).split()[0] for one in each(part(read(admin, path), "section", "entrants"), "li")] == [
        "new",
        "bold",
    ]
    assert arena.store.database.redis.keys(f"*{gone}*") == []


def test_a_bots_page_follows_it_from_entry_to_deletion(arena, new_bot):
    admin, owner = arena.user.admin, arena.user.new_owner()
    bot = owner.register("old", new_bot().url)["id"]
    page, path, left = f"/bots/{bot}", *(admin.create([bot, "bold"], entry="open", **SHORT) for _ in "12")
    admin.ok("DELETE", f"{left}/entries/{bot}")
    assert said(arena, page, "results", "section").count("Entered. The organiser will start it") == 1
    admin.ok("POST", f"{path}/start")
    arena.finish()
    owner.ok("PATCH", f"/v1{page}", {"name": "new"})
    assert "so it appears as old in" in said(arena, page, "renamed")
    assert "or change it. It is not on a ladder" in text(read(admin, page))
    admin.ok("DELETE", f"/v1{page}")
    assert "has been deleted" in read(admin, page)
    assert links(read(admin, page), "/tournaments/tournament_") == [path.removeprefix("/v1")]
    admin.ok("DELETE", path)
    read(admin, page, 404)


def test_a_failing_bots_page_starts_with_its_faults_and_it_is_level_with_nobody(arena, new_bot):
    arena.user.register("wrong", new_bot(lambda request: {"type": "pass"}).url)
    path = arena.play(["wrong", "bold", "cautious"], rank_by="skill", seed="wrong", **SHORT)
    page, rows = read(arena.user, "/bots/wrong"), arena.user.standings(path)
    faults = part(page, "section", "faults")
    assert page.index(faults) == page.index("<section")
    assert f"made {rows['wrong']['faults']} faults, and forfeited 4 of 4 games." in text(faults)
    assert "The bot chose an illegal action. Return one of the request's legal actions" in text(faults)
    address, step = links(faults, "/matches/")[0].split("#")
    assert "wrong to play Played Fault: the bot chose an illegal action" in said(arena, address, step, "li")
    assert "no move to improve on" not in page
    assert [row["rank_range"] for row in rows.values()] == [[1, 2], [1, 2], [3, 3]]
    assert "wrong" not in said(arena, path, "level")


def test_forfeits_without_a_kept_fault_still_lead_to_a_game(redis_server, new_bot):
    arena, server = Arena(redis_server.url, bot_wait_seconds=0), new_bot()
    bot = arena.user.register("dead", server.url)["id"]
    server.stop()
    path = arena.play([bot, "bold"], **SHORT)
    arena.user.admin.ok("DELETE", f"/v1/bots/{bot}")  # Its faults go with it.
    [address] = links(part(read(arena.user, f"/bots/{bot}"), "section", "faults"), "/matches/")
    assert address == f"/matches/{arena.user.games(path)[0]['match_id']}/games/1?bot={bot}"
    assert "dead forfeited" in said(arena, address, "ending")


def test_the_home_page_lists_what_runs_and_what_waits_before_newer_ones_that_have_ended(arena):
    admin = arena.user.admin
    running, waiting = admin.create(HOUSE[:2]), admin.create([], entry="open")
    for _ in range(11):
        admin.ok("POST", admin.create([], entry="open") + "/cancel")
    assert links(read(admin, "/"), "/tournaments/tournament_")[:2] == [running[3:], waiting[3:]]
