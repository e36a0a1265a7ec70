"""Requests as people really type them give what clean ones give, or a message that names the cause."""

from urllib.parse import quote

import pytest

from farkle_arena.store.core import keys
from farkle_arena.store.tournaments.records import pack_tournament

TWO = ["cautious", "bold"]
STATE = {"players": [{"score": 0}, {"score": 0}], "turn": {"roll": [1, 1, 1, 2, 3]}}
WITH_RULES = {
    "score": {"dice": [1, 1, 1]},
    "score/batch": {"rolls": [[1, 1, 1]]},
    "games": {"players": ["Ann", "Bob"]},
    "games/advance": {"state": STATE, "action": {"type": "bank", "keep": [1, 1, 1]}},
    "advice": {"state": STATE},
}


def with_rules(body, rules):
    return body | ({"state": body["state"] | {"rules": rules}} if "state" in body else {"rules": rules})


@pytest.mark.parametrize("route", WITH_RULES)
class TestRulesInTheQuery:
    def test_they_are_honoured(self, stateless, route):
        body = WITH_RULES[route]
        expected = stateless.ok("POST", f"/v1/{route}", with_rules(body, "five-dice"))
        assert stateless.ok("POST", f"/v1/{route}?rules=Five+Dice", body) == expected

    @pytest.mark.parametrize("rules", ["five-dice", {"base": "five-dice", "min_bank": 50}])
    def test_a_body_that_agrees_stands(self, stateless, route, rules):
        body = with_rules(WITH_RULES[route], rules)
        expected = stateless.ok("POST", f"/v1/{route}", body)
        assert stateless.ok("POST", f"/v1/{route}?rules=five-dice", body) == expected

    def test_a_body_that_disagrees_is_refused_with_both_named(self, stateless, route):
        reply = stateless.call("POST", f"/v1/{route}?rules=zilch", with_rules(WITH_RULES[route], "five-dice"))
        assert reply.refusal == (422, "invalid_value")
        assert "five-dice in the body, but the query says zilch" in reply.json["detail"]

    def test_an_unknown_preset_is_refused(self, stateless, route):
        reply = stateless.call("POST", f"/v1/{route}?rules=yahtzee", WITH_RULES[route])
        assert reply.refusal == (422, "unknown_rules")


def test_a_tournament_takes_its_rules_from_the_query_and_ignores_a_harmless_one(arena):
    path = "/v1/tournaments?rules=zilch&format=json&_=1&games_per_match=100&name="
    assert arena.user.admin.ok("POST", path, {"name": "A", "bots": TWO})["rules"]["base"] == "zilch"


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("games?first=1", {"players": ["Ann", "Bob"]}, "first"),
        ("games?random_first=true", {"players": ["Ann", "Bob"]}, "random_first"),
        ("score?dice=155", {"dice": [2]}, "dice"),
        ("advice?objective=expected_points", {"state": {"players": STATE["players"]}}, "objective"),
        ("tournaments?format=swiss", {"name": "A", "bots": TWO}, "format"),
    ],
)
def test_another_field_in_the_query_is_never_ignored_in_silence(arena, path, body, field):
    reply = arena.user.admin.call("POST", f"/v1/{path}", body)
    assert (reply.status, list(reply.json["errors"])) == (422, [field])


@pytest.mark.parametrize("dice", ["155", "1-5-5", "(1, 5, 5)"])
def test_dice_may_be_text_on_every_route(stateless, dice):
    state = {"players": [{"score": 0}] * 2, "turn": {"points": 300, "roll": dice}}
    advanced = stateless.ok(
        "POST", "/v1/games/advance", {"state": state, "action": {"type": "bank", "keep": dice}}
    )
    assert [
        stateless.get(f"/v1/score?dice={quote(dice)}")["score"],
        stateless.ok("POST", "/v1/score", {"dice": dice})["score"],
        stateless.ok("POST", "/v1/score/batch", {"rolls": [dice]})["results"][0]["score"],
        advanced["events"][0]["points"],
    ] == [200] * 4


def test_a_tournaments_numbers_words_and_time_are_read_as_typed(arena):
    typed = {"format": "Round-Robin", "games_per_match": "1,000", "starts_at": "2127-01-05 14:00 UTC"}
    made = arena.user.get(
        arena.user.admin.create(TWO, rules={"base": "five dice", "target": "10,000"}, **typed)
    )
    assert [made[field] for field in typed] == ["round_robin", 1000, "2127-01-05T14:00:00.000Z"]
    assert (made["rules"]["base"], made["rules"]["target"]) == ("five-dice", 10_000)


def test_a_past_start_with_two_bots_starts_it(arena):
    path = arena.user.admin.create(TWO, starts_at="2020-01-01T00:00Z")
    arena.schedule()
    assert arena.user.get(path)["status"] == "running"


def test_a_retry_under_a_key_that_release_0_1_stored_returns_its_tournament(arena, redis_server):
    """The request would now be refused, since its time has passed."""
    request = {
        "name": " Old ",
        "entry": "OPEN",
        "entry_code": "Dice ",
        "starts_at": "2020-01-01T00:00:00Z",
        "rounds": None,
        "games_per_match": "100",
        "rules": {"base": "zilch", "target": 5000},
        "seed": 7,
        "bots": ["Bold"],
        "id": "x",
    }
    stored_by_the_release = "765e504c9538abb247b357c1fc25cd774dfd1deddd58ee68b5a20f8322e461ee"
    earlier = arena.user.admin.create(TWO).rpartition("/")[2]
    redis_server.client.hset(
        keys.idempotency("admin", "k"), mapping={"id": earlier, "request": stored_by_the_release}
    )
    assert arena.user.admin.ok("POST", "/v1/tournaments", request, Idempotency_Key="k")["id"] == earlier


@pytest.fixture
def enter(arena, new_bot):
    guest = arena.user.with_token(arena.user.register("guest", new_bot().url)["token"])
    return lambda path, code: (
        guest.call("POST", f"{path}/entries", {"bot": "guest", "entry_code": code}).status
    )


@pytest.mark.parametrize(
    ("code", "typed", "status"),
    [
        ("dice", "Dice ", 201),
        ("Hot  Dice ", "hot dice", 201),
        ("dice", "dice1", 403),
        (" ", " ", 201),
        (" ", None, 403),
    ],
)
def test_an_entry_code_ignores_case_and_spacing(arena, enter, code, typed, status):
    assert enter(arena.user.admin.create([], entry="open", entry_code=code), typed) == status


@pytest.mark.parametrize(("code", "typed"), [("Dice ", "Dice "), ("Dice", " Dice"), ("dice", "Dice ")])
def test_an_entry_code_that_was_stored_exactly_as_typed_still_works(arena, redis_server, enter, code, typed):
    path = arena.user.admin.create([], entry="open", entry_code="any")
    tournament = arena.store.results.tournament(path.rpartition("/")[2])
    tournament.entry_code_digest = keys.digest(code)
    redis_server.client.hset(tournament.keys.head, "record", pack_tournament(tournament))
    assert enter(path, typed) == 201


def test_a_seed_is_taken_exactly(arena):
    hashes = {
        arena.user.get(arena.user.admin.create(TWO, seed=seed))["seed_hash"] for seed in ("dice", "Dice ")
    }
    assert len(hashes) == 2


SLASHED = ["team/1", "/a", "a//b", "a/b/c", "é/%2F"]
ONLY_ENCODED = ["a/faults", "a/secret", "a/", "/"]


@pytest.mark.parametrize(
    ("name", "safe"), [(name, "/") for name in SLASHED] + [(name, "") for name in SLASHED + ONLY_ENCODED]
)
def test_a_name_with_slashes_works_on_every_route(arena, new_bot, name, safe):
    owner, url, typed = arena.user.new_owner(), new_bot().url, quote(name, safe=safe)
    owner.register("a", url)
    bot_id, bot = owner.register(name, url)["id"], f"/v1/bots/{typed}"
    assert owner.get(bot)["id"] == bot_id
    assert owner.ok("PATCH", bot, {"batch_size": 2})["id"] == bot_id
    assert owner.ok("POST", f"{bot}/secret")["id"] == bot_id
    assert owner.get(f"{bot}/faults")["items"] == []
    path = owner.create([name, "a"], entry="open")
    assert owner.get(f"{path}/mistakes?bot={typed}")["items"] == []
    owner.ok("DELETE", f"{path}/entries/{typed}")
    assert [entrant["name"] for entrant in owner.get(path)["entrants"]] == ["a"]
    owner.ok("DELETE", bot)
    assert owner.get("/v1/bots")["items"][-1]["name"] == "a"


def test_an_unencoded_slash_that_could_be_a_routes_is_the_routes(arena, new_bot):
    owner, url = arena.user.new_owner(), new_bot().url
    for name in ("a", "a/", "a/faults"):
        owner.register(name, url)
    assert owner.get("/v1/bots/a/")["name"] == "a"
    assert (
        owner.get("/v1/bots/a/faults")
        == owner.get("/v1/bots/a/faults/")
        == {"items": [], "next_cursor": None}
    )


def test_a_wrong_method_below_a_bot_is_not_taken_for_a_missing_name(arena, new_bot):
    with arena.app.test_client().get("/v1/bots/a/secret") as reply:
        assert (reply.status_code, reply.headers["Allow"]) == (405, "OPTIONS, POST")
    assert arena.app.test_client().get("/v1/bots/a%2Fsecret").status_code == 404
    arena.user.register("a/secret", new_bot().url)
    assert arena.user.get("/v1/bots/a/secret")["name"] == "a/secret"
