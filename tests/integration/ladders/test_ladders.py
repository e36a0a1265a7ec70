"""The standing ladder, with real bots, jobs and Redis, and short matches."""

import csv
import threading
import time
from collections import Counter
from dataclasses import replace

import pytest

from farkle_arena.actions import ladder_entries, ladder_play
from farkle_arena.store.core.keys import LadderKeys
from farkle_workers.scheduler import ladders
from farkle_workers.scheduler.loop import Scheduler
from tests.support.arena import Arena
from tests.support.bots import example, is_practice
from tests.support.commands import report
from tests.support.ladders import GAMES, LADDER, Entrant, shorten, stored_keys
from tests.support.polling import Poller, ignore_stalls, register_connected


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    shorten(monkeypatch)


@pytest.fixture
def entrant(arena, new_bot):
    return lambda name="mine", **options: Entrant(arena, new_bot(**options), name)


class Hook:
    """For a bot's `misbehave`: from its `after`-th real call on, `act` sees every call first."""

    def __init__(self, after, act):
        self._left, self._act, self.began, self.on = after, act, False, True

    def __call__(self, handler, body):
        self._left -= not is_practice(body)
        self.began |= self._left <= 0
        return self._act(handler, body) if self.began and self.on else False


def refuse(status):
    return lambda handler, body: handler.reply(b"", status)


def test_a_ladder_stores_and_plays_nothing_until_a_bot_enters(arena):
    arena.schedule()
    assert [row["games"] for row in arena.user.get(LADDER)["standings"]] == [0] * 5
    assert stored_keys(arena, "ladder", "tournament") == []


@pytest.mark.parametrize("typed", ["Five%20Dice", "five_dice", "FIVE-DICE"])
def test_a_ladders_name_is_read_as_people_type_it(arena, typed):
    assert arena.user.get(f"/v1/ladders/{typed}")["rules"] == "five-dice"


def test_a_preset_without_a_ladder_is_told_those_that_have_one(arena):
    assert "farkle, five-dice" in arena.user.call("GET", "/v1/ladders/zilch").json["detail"]


def test_a_bot_is_ranked_with_games_that_can_be_replayed_and_verified(arena, entrant, monkeypatch, tmp_path):
    shorten(monkeypatch, house_rated_after=1)
    mine, user = entrant("=Zoë"), arena.user
    assert mine.owner.ok("PUT", mine.path) == mine.entry
    arena.run_until(
        lambda: mine.entry["status"] == "ranked" and user.get(f"{LADDER}/entries/random")["games"]
    )
    entry, rows = mine.entry, user.get(LADDER)["standings"]
    assert [(row["rank"], row["name"]) for row in rows[:2]] == [(1, "solver"), (2, "=Zoë")]
    assert entry["rank"] == 2
    assert entry["rating_interval"][0] < entry["rating"] < rows[0]["rating"] == 2000
    saved = csv.DictReader(user.call("GET", f"{LADDER}?format=csv").body.decode("utf-8-sig").splitlines())
    assert [row["name"] for row in saved][:2] == ["solver", "'=Zoë"]
    second = user.get(f"{LADDER}?limit=4&cursor=" + user.get(f"{LADDER}?limit=4")["next_cursor"])
    assert (len(second["standings"]), second["next_cursor"]) == (2, None)

    (version,) = entry["versions"]
    assert sum(one["games"] for one in version["opponents"]) == entry["games"]
    for game in version["latest_games"]:
        replay = user.get(f"/v1/matches/{game['match_id']}/games/{game['game']}")
        assert (replay["winner_id"] == mine.id) == (game["result"] == "won")
    export = tmp_path / "games.ndjson"
    export.write_bytes(user.call("GET", f"/v1/tournaments/{replay['tournament_id']}/games").body)
    assert report("verify", export)[1]["games_verified"] == GAMES
    assert user.call("GET", f"/matches/{game['match_id']}").status == 200

    leaks = user.get(f"{LADDER}/leaks?bot={mine.id}")
    worst = user.get(f"{LADDER}/mistakes?bot={mine.id}")["items"][0]
    assert leaks["games"] == entry["games"]
    assert max(leak["example"]["cost"] for leak in leaks["items"]) == worst["cost"]
    step = user.get(f"/v1/matches/{worst['match_id']}/games/{worst['game']}")["steps"][worst["step"]]
    assert step["action"] == worst["played"]
    assert user.get("/v1/tournaments")["items"] == []
    assert stored_keys(arena, ":tournaments", "owner:ladder") == []


def test_neighbours_meet_and_one_keeps_their_match_when_the_other_is_deleted(arena, entrant, monkeypatch):
    shorten(monkeypatch, games_to_rank=GAMES, neighbour_every=1, burst=1)
    first = entrant("first")
    arena.run_until(lambda: first.games)
    shorten(monkeypatch, games_to_rank=GAMES, neighbour_every=1, burst=2)
    second = entrant("second")
    arena.run_until(lambda: first.games > GAMES)
    ((_, theirs), (_, ours)) = (bot.entry["versions"][0]["opponents"] for bot in (first, second))
    assert (theirs["name"], theirs["wins"], theirs["skill"]) == (
        "second",
        ours["losses"],
        pytest.approx(1 - ours["skill"], abs=2e-6),
    )
    first.owner.ok("DELETE", "/v1/bots/first")
    game = second.entry["versions"][0]["latest_games"][0]
    assert (game["opponent_id"], game["opponent"]) == (first.id, None)
    assert "first" in arena.user.get(f"/v1/matches/{game['match_id']}/games/0")["names"]


def test_no_match_spans_two_versions_and_going_back_finishes_the_one_cut_short(arena, entrant, monkeypatch):
    monkeypatch.setattr("farkle_workers.runner.tasks.SAVE_SECONDS", 0.01)
    answered, label, gate = {}, ["1"], threading.Event()

    def decide(request):
        answered.setdefault((request["game_id"], request["decision"]), set()).add(label[0])
        return example(request)

    hook = Hook(12, lambda handler, body: gate.wait(5) and False)
    mine = entrant(decide=decide, misbehave=hook, delay=0.001)
    arena.run_until(lambda: hook.began and (mine.take_version("2"), label.insert(0, "2"), gate.set()))
    (cut_short,) = arena.store.ladders.read("farkle").open
    path = f"/v1/tournaments/{cut_short}"
    done = arena.user.get(path)["progress"]["games_done"]
    arena.run_until(lambda: mine.games >= GAMES)
    assert [one["games"] for one in mine.entry["versions"]] == [done, GAMES]
    assert arena.user.get(path)["progress"]["games_done"] == done < GAMES

    mine.take_version("1")
    label.insert(0, "1")
    arena.run_until(lambda: arena.user.get(path)["status"] == "finished")
    entry = mine.entry
    assert [(one["version"], one["games"]) for one in entry["versions"]][-1] == ("1", GAMES)
    game_ids = {game["game_id"] for game in arena.user.games(path)}
    assert all("1" in labels for (game_id, _), labels in answered.items() if game_id in game_ids)
    assert {one["version"] for one in arena.user.get(f"{LADDER}/mistakes?bot=mine")["items"]} == {"1"}


def test_the_games_that_a_version_finished_count_for_it_once(arena, new_bot, monkeypatch):
    shorten(monkeypatch, match_games=8)
    monkeypatch.setattr("farkle_workers.runner.tasks.SAVE_SECONDS", 0.01)
    mine = Entrant(arena, new_bot(), "mine", max_concurrency=1)
    arena.schedule()
    (path,) = (f"/v1/tournaments/{one}" for one in arena.store.ladders.read("farkle").open)
    arena.run_until(lambda: arena.user.get(path)["progress"]["games_done"] >= 2 and mine.take_version("2"))
    assert mine.entry["versions"][0]["games"] == arena.user.get(path)["progress"]["games_done"]
    mine.take_version("1")
    arena.run_until(lambda: arena.user.get(path)["status"] == "finished")
    (met,), row = mine.entry["versions"][-1]["opponents"], arena.user.standings(path)["mine"]
    assert (met["games"], met["wins"], met["skill"]) == (
        8,
        row["wins"],
        pytest.approx(row["skill"], abs=2e-6),
    )


@pytest.mark.parametrize(
    "going", [refuse(503), refuse(404), lambda handler, body: time.sleep(0.3)], ids=["busy", "tunnel", "lid"]
)
def test_a_bot_that_goes_away_is_paused_and_comes_back_to_the_same_games(arena, entrant, monkeypatch, going):
    shorten(monkeypatch, timeout_ms=200)
    hook = Hook(8, going)
    mine = entrant(misbehave=hook)
    arena.run_until(lambda: mine.paused)
    assert (mine.entry["status"], mine.entry["rank"]) == ("paused", None)
    (held,) = arena.store.ladders.read("farkle").open
    hook.on = False
    arena.run_until(lambda: mine.games)
    row = arena.user.standings(f"/v1/tournaments/{held}")["mine"]
    assert (row["games"], row["faults"], mine.entry["status"]) == (GAMES, 0, "provisional")


def test_a_bot_that_answers_only_practice_calls_gets_no_other_games_and_ever_longer_waits(arena, entrant):
    mine = entrant(misbehave=lambda handler, body: not is_practice(body) and handler.reply(b"", 503))
    arena.run_until(lambda: arena.store.ladders.entries("farkle")[0].pauses == 2)
    (entry,) = arena.store.ladders.entries("farkle")
    assert (arena.store.ladders.read("farkle").matches_started, mine.entry["games"]) == (1, 0)
    waits = [ladders._may_return_at(entry._replace(paused_at=0, pauses=count)) for count in (1, 2, 3, 4)]
    assert waits == [0, *(times * ladders.FIRST_PROBE_SECONDS for times in (1, 2, 4))]


@pytest.mark.parametrize("crash", [lambda handler, body: 1 / 0, refuse(502)], ids=["bare", "behind a proxy"])
def test_a_bot_that_crashes_on_one_position_loses_that_turn_and_plays_on(arena, entrant, monkeypatch, crash):
    def misbehave(handler, body):
        if not (fatal or is_practice(body)):
            fatal.append(body)
        return crash(handler, body) if body in fatal else False

    shorten(monkeypatch, patience=30)
    monkeypatch.setattr("farkle_arena.bots.attendance.FIRST_PAUSE_SECONDS", 0.01)
    fatal = []
    mine = entrant(misbehave=misbehave)
    arena.run_until(lambda: mine.games, seconds=20)
    assert len(mine.owner.get("/v1/bots/mine/faults")["items"]) == 1


def test_a_connected_bot_plays_again_when_it_polls_with_no_probe(arena, monkeypatch):
    shorten(monkeypatch, first_probe=900)
    owner, calls = register_connected(arena.user)
    owner.ok("PUT", path := f"{LADDER}/entries/nat")
    arena.run_until(lambda: owner.get(path)["status"] == "paused")
    with Poller(owner, calls):
        arena.run_until(lambda: owner.get(path)["games"])


@pytest.mark.parametrize(("slept", "faults"), [(True, 0), (False, 1)])
def test_a_second_timeout_is_a_fault_unless_the_computer_slept(arena, monkeypatch, slept, faults):
    pauses = iter([1.7, 3.8 if slept else 1.7])
    ignore_stalls(monkeypatch)
    monkeypatch.setattr("farkle_workers.runner.connected_bot.SLEPT_SECONDS", 0)
    shorten(monkeypatch, timeout_ms=1500, patience=30)
    owner, calls = register_connected(arena.user, max_concurrency=1)
    owner.ok("PUT", f"{LADDER}/entries/nat")
    with Poller(owner, calls, lambda call: time.sleep(next(pauses, 0))):
        arena.run_until(lambda: arena.store.ladders.summary("farkle").games)
    assert len(owner.get("/v1/bots/nat/faults")["items"]) == faults


def test_a_new_scheduler_soon_probes_a_bot_that_was_paused_long_ago(arena, entrant):
    mine = entrant()
    change = arena.store.ladders.begin_change(arena.store.ladders.read("farkle"), now=1.0)
    ladder_entries.pause(change, mine.id)
    change.commit()
    arena.run_until(lambda: not mine.paused, seconds=10)


def test_a_match_that_was_over_when_the_version_changed_ends(arena, entrant):
    mine = entrant()
    arena.schedule()
    (path,) = (f"/v1/tournaments/{one}" for one in arena.store.ladders.read("farkle").open)
    arena.work()  # This wakes the bot.
    arena.schedule()
    arena.work()  # This plays the match, and no scheduler looks at it before the bot's owner acts.
    assert arena.user.get(path)["progress"]["games_done"] == GAMES
    assert arena.store.ladders.read("farkle").open
    mine.take_version("2")
    assert arena.user.get(path)["status"] == "finished"
    assert [one["games"] for one in mine.entry["versions"]] == [GAMES, 0]


def test_a_failing_bot_forfeits_and_its_faults_push_out_no_tournaments(arena, entrant, monkeypatch):
    monkeypatch.setattr("farkle_arena.store.bots.faults.TOURNAMENTS_KEPT", 2)
    mine = entrant(decide=lambda request: {"type": "nonsense"})
    path = mine.owner.create(["mine", "bold"], games_per_match=2)
    arena.run_until(lambda: mine.games >= 3 * GAMES)
    assert mine.entry["versions"][0]["forfeits"] == mine.entry["games"]
    faults = Counter(one["ladder"] for one in mine.owner.get("/v1/bots/mine/faults?limit=1000")["items"])
    assert faults.keys() == {None, "farkle"}
    assert faults[None] == arena.user.standings(path)["mine"]["faults"]


@pytest.mark.parametrize("end", [("POST", "/cancel"), ("DELETE", "")])
def test_a_ladder_outlives_the_admins_ending_one_of_its_matches(arena, entrant, end):
    mine = entrant()
    arena.schedule()
    (path,) = (f"/v1/tournaments/{one}" for one in arena.store.ladders.read("farkle").open)
    assert mine.owner.call(end[0], path + end[1]).status == 403
    arena.user.admin.ok(end[0], path + end[1])
    arena.run_until(lambda: mine.games)


def test_redis_stops_growing_and_deleting_the_bot_clears_it(arena, redis_server, entrant, monkeypatch):
    def lasting(*words):
        return [key for key in stored_keys(arena, *words) if redis_server.client.ttl(key) < 0]

    def matches_stored():
        return sum(key.endswith(":matches") for key in lasting("tournament"))

    shorten(monkeypatch, matches_kept=2, max_versions=2)
    mine, stored = entrant(decide=lambda request: {"type": "nonsense"}), []
    for label in "abc":
        mine.take_version(label)
        arena.run_until(lambda: mine.games >= 3 * GAMES)
        stored.append(matches_stored())
    assert stored == [3, 5, 5]  # The present version's two, the other's one, and an open one of each.
    assert [one["version"] for one in mine.entry["versions"]] == ["b", "c"]
    assert redis_server.client.hlen(f"farkle:ladder:farkle:versions:{mine.id}") == 2
    mine.owner.ok("DELETE", "/v1/bots/mine")
    left = lasting("ladder", "tournament", "bot:")
    own = LadderKeys("farkle")
    assert left == [own.head, own.house, own.matches, "farkle:ladders", "farkle:ladders-due"]


def test_the_scheduler_follows_a_bot_whose_change_did_not_reach_the_ladder(arena, entrant):
    changed, deleted = entrant("changed"), entrant("deleted")
    arena.store.bots.change(changed.id, lambda bot: replace(bot, version="2"))
    arena.store.bots.delete(deleted.id)
    arena.run_until(lambda: changed.games)
    assert [(one["version"], one["games"]) for one in changed.entry["versions"]] == [("1", 0), ("2", GAMES)]
    assert arena.user.get(LADDER)["entries"] == 1


def test_a_settled_ladder_adds_no_command_to_a_tick(arena, redis_server, entrant, monkeypatch):
    def commands_of_a_tick():
        scheduler = Scheduler(arena.store)
        scheduler.tick()
        before = redis_server.client.info("stats")["total_commands_processed"]
        scheduler.tick()
        return redis_server.client.info("stats")["total_commands_processed"] - before

    shorten(monkeypatch, burst=1)
    arena.schedule()
    empty, mine = commands_of_a_tick(), entrant()
    arena.run_until(lambda: mine.games)
    assert commands_of_a_tick() == empty


@pytest.mark.parametrize("held", [False, True])
def test_one_owner_cannot_fill_a_ladders_matches(redis_server, new_bot, held):
    arena, most = Arena(redis_server.url, max_ladder_entries_per_owner=100), ladders.MOST_FOR_AN_OWNER
    server, owner = new_bot(), arena.user.new_owner()
    many = [Entrant(arena, server, f"bot {number}", owner).id for number in range(most + 2)]
    last = Entrant(arena, server, "last")
    if held:
        change = arena.store.ladders.begin_change(arena.store.ladders.read("farkle"), time.time())
        for bot_id in many:
            ladder_play.start_match(change, [arena.store.bots.get(bot_id), arena.store.bots.get("solver")])
        for match in list(change.ladder.open):
            ladder_play.hold_match(change, match)
        change.commit()
    arena.schedule()
    playing = [
        one.players[0].bot_id for one in arena.store.ladders.read("farkle").open.values() if not one.held
    ]
    assert Counter(bot_id == last.id for bot_id in playing) == {False: most, True: 1}
    assert held or set(playing) == {*many[:most], last.id}


@pytest.mark.parametrize(
    ("terms", "most"),
    [
        ({}, 250),
        ({"players_per_game": 3}, 165),
        ({"format": "gauntlet"}, 1000),
        ({"format": "knockout"}, 332),
    ],
)
def test_anyone_may_list_a_ladders_bot_for_a_thousand_of_its_games(arena, entrant, terms, most):
    entrant()
    stranger, bots = arena.user.new_owner(), ["bold", "mine", "cautious", "random", "solver"]
    stranger.create(bots, games_per_match=most, **terms)
    more = {"name": "More", "bots": bots, "games_per_match": most + terms.get("players_per_game", 2), **terms}
    assert stranger.call("POST", "/v1/tournaments", more).refusal == (422, "too_many_games")


def test_no_change_and_no_second_tournament_lifts_a_borrowed_bots_limit(arena, entrant):
    mine, stranger, too_many = entrant(), arena.user.new_owner(), (422, "too_many_games")
    path = stranger.create(["bold", "mine", "random"], format="gauntlet", entry="open", games_per_match=1000)
    assert stranger.call("PATCH", path, {"games_per_match": 1002}).refusal == too_many
    stranger.ok("POST", f"{path}/entries", {"bot": "solver"})
    stranger.ok("DELETE", f"{path}/entries/bold")
    assert stranger.call("POST", f"{path}/start").refusal == (409, "too_many_games")
    stranger.ok("POST", stranger.create(["bold", "mine"]) + "/cancel")
    again = {"name": "Again", "bots": ["bold", "mine"], "games_per_match": 1002}
    assert stranger.call("POST", "/v1/tournaments", again).refusal == too_many
    mine.owner.ok("DELETE", mine.path)
    assert stranger.call("POST", "/v1/tournaments", again | {"games_per_match": 2}).status == 403
