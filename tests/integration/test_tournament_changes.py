"""What the API and the pages say of a tournament once its entrants change, leave or stay away."""

SHORT = {"rules": "greed", "games_per_match": 2}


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
