"""Listing owners, and deleting one."""

import time
from itertools import product

import pytest
from redis.exceptions import ConnectionError as Disconnected

from farkle_arena.actions.actors import Actor
from farkle_arena.actions.admission import OWNER_DELETIONS_AN_HOUR
from farkle_arena.actions.owner_deletion import delete_owner
from farkle_arena.store import Store
from farkle_workers.scheduler.housekeeping import REST_SECONDS, Housekeeping
from tests.support.ladders import GAMES, Entrant, shorten
from tests.support.stored import full, keys_with

TWO = ["cautious", "bold"]


def id_of(user):
    return user.get("/v1/owners/me")["id"]


def test_owners_are_listed_largest_first(arena, new_bot):
    idle, small, large = (arena.user.new_owner() for _ in range(3))
    small.register("one", new_bot().url)
    small.create(TWO)
    small.ok("POST", "/v1/ladders", {"name": "Term"})
    large.ok("POST", large.create(TWO) + "/cancel")
    large.create(TWO, games_per_match=100_000)

    first = arena.user.admin.get("/v1/owners?limit=2")
    rest = arena.user.admin.get(f"/v1/owners?cursor={first['next_cursor']}")
    assert [(row["id"], row["bots"], row["tournaments"], row["ladders"]) for row in first["items"]] == [
        (id_of(large), 0, 2, 0),
        (id_of(small), 1, 1, 1),
    ]
    assert first["items"][0]["storage"] > first["items"][1]["storage"] > 0
    assert {row["id"]: row["storage"] for row in rest["items"]} == {"admin": 0, id_of(idle): 0}


class Leaver:
    """An owner who has one of everything, and two bots in the admin's results, one of them deleted."""

    def __init__(self, arena, new_bot):
        self.user, self.server = arena.user.new_owner(), new_bot()
        self.id = id_of(self.user)
        self.bots = [self.user.register(name, self.server.url) for name in ("spam now", "spam before")]
        self.own = self.user.create(["spam now", "bold"], games_per_match=2)
        self.others = arena.play(["spam now", "spam before", "bold"], games_per_match=2)
        self.waiting = arena.user.admin.create(["spam now", "bold"], entry="open")
        self.own_ladder = "/v1/ladders/" + self.user.ok("POST", "/v1/ladders", {"name": "spam"})["id"]
        self.closed = "/v1/ladders/" + arena.user.admin.ok("POST", "/v1/ladders", {"name": "Term"})["id"]
        for ladder, name in product((self.own_ladder, self.closed), ("spam now", "spam before")):
            self.user.ok("PUT", f"{ladder}/entries/{name}")
        arena.user.admin.ok("POST", f"{self.closed}/close")
        self.user.ok("DELETE", "/v1/bots/spam before")
        self.user.ok("POST", "/v1/tournaments", {"name": "Spam", "bots": TWO}, Idempotency_Key="once")
        self.user.ok("PUT", "/v1/ladders/farkle/entries/spam now")

    def traces(self, redis):
        secrets = [bot["signing_secret"] for bot in self.bots]
        found = [
            key for text in (self.id, "spam", self.server.url, *secrets) for key in keys_with(redis, text)
        ]
        figures = f"farkle:ladder:{self.closed.rpartition('/')[2]}:versions:".encode()
        named = [key for bot in self.bots for key in redis.keys(f"*{bot['id']}*")]
        return found + [key for key in named if not key.startswith(figures)]


@pytest.mark.parametrize("is_full", [False, True])
def test_a_deleted_owner_leaves_only_figures_under_neutral_names(arena, new_bot, redis_server, is_full):
    leaver, stays = Leaver(arena, new_bot), Entrant(arena, new_bot(), "stays")
    before = arena.user.get(f"{leaver.others}/standings")["standings"]

    with full(redis_server, is_full):
        leaver.user.ok("DELETE", f"/v1/owners/{leaver.id}")

    assert leaver.traces(redis_server.client) == []
    assert leaver.user.call("GET", "/v1/owners/me").refusal == (401, "invalid_token")
    assert [arena.user.call("GET", path).status for path in (leaver.own, leaver.own_ladder)] == [404, 404]
    neutral = {f"Deleted bot {bot['id'][-6:]}" for bot in leaver.bots}
    assert {row["name"] for row in arena.user.get(leaver.closed)["standings"] if not row["house"]} == neutral
    assert arena.user.get(leaver.waiting)["bots"] == ["bold"]
    assert stays.entry["name"] == "stays"
    after = arena.user.get(f"{leaver.others}/standings")["standings"]
    given_by_owner = dict.fromkeys(("name", "version", "versions"))
    assert [row | given_by_owner for row in after] == [row | given_by_owner for row in before]
    assert {row["name"] for row in after} == {"bold", *neutral}
    assert [one["house"] for one in arena.user.get(leaver.others)["entrants"]] == [False, False, True]
    tournament_id = leaver.others.rpartition("/")[2]
    for page in (f"/tournaments/{tournament_id}", f"/bots/{leaver.bots[0]['id']}?tournament={tournament_id}"):
        assert b"Deleted bot" in arena.user.call("GET", page).body
    assert arena.user.admin.call("DELETE", f"/v1/owners/{leaver.id}").status == 404


def test_a_running_tournament_goes_on_without_a_deleted_owners_bot(arena, new_bot):
    owner, server = arena.user.new_owner(), new_bot()
    owner.register("spam", server.url)
    path = arena.user.admin.create(["spam", *TWO], games_per_match=2)
    arena.user.admin.ok("DELETE", f"/v1/owners/{id_of(owner)}")
    arena.finish()
    assert [row["forfeits"] for row in arena.user.results(path)] == [0, 0, 4]
    assert server.count == 0


def test_one_address_may_delete_only_so_many_owners(arena):
    owners = [arena.user.new_owner() for _ in range(2 * OWNER_DELETIONS_AN_HOUR + 1)]  # The hour may turn.
    statuses = [owner.call("DELETE", f"/v1/owners/{id_of(owner)}").status for owner in owners]
    assert set(statuses[:OWNER_DELETIONS_AN_HOUR]) == {204}
    assert 429 in statuses


def test_the_admin_cannot_be_deleted(arena):
    assert arena.user.admin.call("DELETE", "/v1/owners/admin").refusal == (403, "forbidden")


def cut_off_after(store, commands):
    """Make a store's connection break after so many commands."""
    send, left = store.database.redis.execute_command, iter(range(commands))

    def execute(*arguments, **options):
        if next(left, None) is None:
            raise Disconnected
        return send(*arguments, **options)

    store.database.redis.execute_command = execute


def test_the_scheduler_finishes_a_deletion_wherever_it_was_interrupted(arena, new_bot, redis_server):
    leaver, redis = Leaver(arena, new_bot), redis_server.client
    saved = {key: redis.dump(key) for key in redis.keys("farkle:*")}
    finished_later = 0
    for commands in range(0, 1000, 5):
        redis.flushall()
        for key, value in saved.items():
            redis.restore(key, 0, value)
        cut_off_after(store := Store(arena.settings), commands)
        try:
            delete_owner(store, Actor(leaver.id), leaver.id)
            break
        except Disconnected:
            store.database.redis.close()
        if arena.store.owners.identify(leaver.user.token):
            assert {key: redis.dump(key) for key in redis.keys("farkle:*")}.keys() == saved.keys()
            continue
        Housekeeping(arena.store, None).tick(time.time() + REST_SECONDS + 1)
        assert leaver.traces(redis) == [], f"after {commands} commands"
        finished_later += 1
    assert finished_later > 10


def test_a_deleted_owners_version_label_leaves_other_peoples_results(arena, new_bot, monkeypatch):
    shorten(monkeypatch, games_to_rank=GAMES, neighbour_every=1, burst=1)
    rude = Entrant(arena, new_bot(), "rude", version="spam")
    arena.run_until(lambda: rude.games)
    shorten(monkeypatch, games_to_rank=GAMES, neighbour_every=1, burst=2)  # The second is against `rude`.
    stays = Entrant(arena, new_bot(), "stays")
    arena.run_until(lambda: "spam" in str(stays.entry))
    path = arena.play(["rude", "bold"], games_per_match=2)
    match = "/matches/" + arena.user.get(f"{path}/matches")["items"][0]["id"]
    paths = [path + end for end in ("", "/standings", "/standings?format=csv", "/mistakes", "/games")]
    paths += [path.removeprefix("/v1"), match, f"/v1{match}", f"/bots/{rude.id}", stays.path, "/bots/stays"]

    def showing():
        return [one for one in paths if b"spam" in arena.user.call("GET", one).body]

    assert len(showing()) > 5
    arena.user.admin.ok("DELETE", f"/v1/owners/{id_of(rude.owner)}")
    assert showing() == []
