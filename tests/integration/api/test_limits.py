"""Past each limit comes a clear refusal, and up to it all is well."""

import json
from contextlib import ExitStack

import pytest

from farkle_arena.actions.ladders import VERSIONS_AN_HOUR
from farkle_arena.settings import BadSetting, Settings
from tests.support.arena import Arena


@pytest.fixture
def limited(redis_server, stop_clock):
    stop_clock(60_015.0)
    return lambda **limits: Arena(redis_server.url, **limits).user


def test_body_size(limited):
    user, body = limited(max_body_bytes=100), b'{"dice": [1]}'
    assert user.call("POST", "/v1/score", body.ljust(100)).status == 200
    for size in (101, 5000):
        assert user.call("POST", "/v1/score", body.ljust(size)).refusal == (413, "too_large")


def test_nesting_and_number_size(limited):
    def roll_with(note):
        action = {"type": "roll", "note": note}
        return user.call(
            "POST", "/v1/games/advance", {"state": {"players": [{"score": 0}] * 2}, "action": action}
        )

    user = limited(max_nesting=5, max_number_digits=6)
    assert roll_with([[[999_999, "1234567", 0.1234567]]]).status == 200
    assert roll_with([[[[]]]]).refusal == (422, "nested_too_deep")
    assert roll_with(-1_000_000).refusal == (422, "number_too_large")


def test_deep_nesting_is_refused_even_where_the_limit_allows_it(limited):
    body = b'{"dice": [1], "rules": {"scoring": %s}}' % (b"[" * 900 + b"]" * 900)
    assert list(limited(max_nesting=1000).call("POST", "/v1/score", body).json["errors"]) == ["rules.scoring"]


def test_the_largest_batch_fits_the_default_limits_even_when_indented(stateless):
    body = json.dumps({"rolls": [[1, 2, 3, 4, 5, 6]] * 1000}, indent=8).encode()
    assert len(stateless.ok("POST", "/v1/score/batch", body)["results"]) == 1000


def test_thousands_of_unknown_fields_make_a_short_error(stateless):
    reply = stateless.call("POST", "/v1/score", {f"{number:0100}": 1 for number in range(5000)})
    assert (reply.status, len(reply.body) < 3000) == (422, True)


def test_exports_cannot_take_every_thread(arena):
    path = arena.play(["bold", "cautious"], games_per_match=2) + "/games"
    with ExitStack() as unread:
        replies = [unread.enter_context(arena.app.test_client().get(path)) for _ in range(5)]
        assert [reply.status_code for reply in replies] == [200] * 4 + [503]
    assert arena.user.call("GET", path).status == 200


def test_name_length_and_bots_an_owner(limited, new_bot):
    owner, url = limited(max_name_length=5, max_bots_per_owner=2).new_owner(), new_bot().url
    assert owner.call("POST", "/v1/bots", {"name": "sixsix", "url": url}).status == 422
    owner.register("ééééé", url)
    owner.register("two", url)
    assert owner.call("POST", "/v1/bots", {"name": "three", "url": url}).refusal == (409, "too_many_bots")
    owner.ok("DELETE", "/v1/bots/two")
    owner.register("three", url)


@pytest.mark.parametrize(
    ("limit", "code"),
    [({"max_entrants": 2}, "too_many_entrants"), ({"max_games_per_tournament": 11}, "too_many_games")],
)
def test_entrants_and_games_hold_at_creation_and_at_entry(limited, limit, code):
    owner = limited(**limit).new_owner()
    wanted = {"name": "Big", "bots": ["bold", "cautious", "random"], "games_per_match": 4}
    assert owner.call("POST", "/v1/tournaments", wanted).refusal == (422, code)
    path = owner.create(["bold", "cautious"], entry="open")
    assert owner.call("POST", f"{path}/entries", {"bot": "random"}).refusal == (422, code)


def test_running_tournaments_an_owner(redis_server):
    arena = Arena(redis_server.url, max_tournaments_per_owner=1)
    owner, wanted = arena.user.new_owner(), {"name": "More", "bots": ["bold", "cautious"]}
    for end in (lambda path: arena.finish(), lambda path: owner.ok("POST", f"{path}/cancel")):
        end(path := owner.create(wanted["bots"]))
        owner.ok("DELETE", path)
    owner.ok("DELETE", owner.create(wanted["bots"]))
    owner.create(wanted["bots"])
    assert owner.call("POST", "/v1/tournaments", wanted).refusal == (409, "too_many_tournaments")


def test_entries_on_a_ladder_in_all_and_for_an_owner(limited):
    user = limited(max_ladder_entries=2, max_ladder_entries_per_owner=1)
    first, second, third = (user.new_owner() for _ in range(3))

    def enter(owner, name):
        owner.register(name, None, kind="connected")
        return owner.call("PUT", f"/v1/ladders/farkle/entries/{name}")

    assert enter(first, "a").status == 200
    assert enter(first, "b").refusal == (409, "too_many_ladder_entries")
    assert enter(second, "c").status == 200
    assert enter(third, "d").refusal == (409, "ladder_full")
    assert first.call("PUT", "/v1/ladders/farkle/entries/a").status == 200
    second.ok("DELETE", "/v1/ladders/farkle/entries/c")
    assert third.call("PUT", "/v1/ladders/farkle/entries/d").status == 200


def test_versions_an_hour_on_a_ladder(limited):
    owner = limited().new_owner()
    owner.register("mine", None, kind="connected")
    owner.ok("PUT", "/v1/ladders/farkle/entries/mine")
    labels = [2, *range(2, VERSIONS_AN_HOUR + 2)]  # Entering counts as one, and a repeated label as none.
    replies = [owner.call("PATCH", "/v1/bots/mine", {"version": str(label)}) for label in labels]
    assert [reply.status for reply in replies] == [200] * VERSIONS_AN_HOUR + [429]
    assert (replies[-1].json["code"], replies[-1].headers["Retry-After"]) == ("too_many_versions", "1185")
    assert owner.get("/v1/bots/mine")["version"] == str(VERSIONS_AN_HOUR)


@pytest.mark.parametrize(
    ("typed", "ladders"), [("", ()), ("None", ()), (" Five Dice; zilch,five-dice,", ("five-dice", "zilch"))]
)
def test_the_ladders_are_those_of_the_setting(typed, ladders):
    assert Settings.from_environment({"FARKLE_LADDERS": typed}).ladders == ladders


def test_a_ladder_of_no_preset_is_refused_by_name():
    with pytest.raises(BadSetting, match=r"FARKLE_LADDERS .* not 'farkel'"):
        Settings.from_environment({"FARKLE_LADDERS": "zilch,farkel"})


def test_one_owners_runaway_script_does_not_lock_out_the_class(limited):
    user = limited(max_writes_per_owner=3, max_writes_per_address=6)
    runaway = user.new_owner()
    assert [runaway.call("POST", "/v1/owners").status for _ in range(20)] == [201] * 3 + [429] * 17
    replies = [user.call("POST", "/v1/owners") for _ in range(3)]
    assert [reply.status for reply in replies] == [201, 201, 429]
    assert (replies[-1].json["code"], replies[-1].headers["Retry-After"]) == ("rate_limited", "45")
    assert (user.admin.call("POST", "/v1/owners").status, user.call("GET", "/v1/bots").status) == (201, 200)


@pytest.mark.parametrize(
    ("proxies", "statuses"), [(0, [201, 429, 429, 429, 429]), (1, [201, 201, 429, 201, 429])]
)
def test_the_rate_follows_the_address_that_a_trusted_proxy_saw(limited, proxies, statuses):
    user = limited(max_writes_per_address=1, trusted_proxies=proxies)
    seen = ("192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1", "2001:db8::1", "2001:db8::2")
    assert [user.call("POST", "/v1/owners", X_Forwarded_For=client).status for client in seen] == statuses


def test_a_class_behind_one_address_fits_the_default_rate(limited, new_bot):
    user, url = limited(), new_bot().url
    path = user.admin.create([], entry="open")
    for seat in range(40):
        student = user.with_token(user.register(f"bot {seat}", url)["token"])
        student.ok("PATCH", f"/v1/bots/bot {seat}", {"max_concurrency": 2})
        student.ok("POST", f"{path}/entries", {"bot": f"bot {seat}"})
    assert len(user.get(path)["bots"]) == 40
