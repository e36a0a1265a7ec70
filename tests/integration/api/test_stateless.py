"""Scoring, refereeing and advice. Redis is down throughout."""

import codecs
from collections import Counter

import pytest

from farkle_arena.engine import PRESETS

TWO = [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 0}]
KEEPING = {"players": TWO, "turn": {"points": 200, "roll": [1, 3, 4, 6]}}
NOT_COSMIC = {"flash": None, "sun_die_left": False}


def advance(user, state, action, **rest):
    return user.call("POST", "/v1/games/advance", {"state": state, "action": action, **rest})


def test_a_score_has_every_keep_in_keep_order(stateless):
    assert stateless.ok("POST", "/v1/score", {"dice": [1, 2, 2, 2, 3, 4]}) == {
        "score": 300,
        "farkle": False,
        "hot_dice": False,
        "unused": [3, 4],
        "combinations": [
            {"name": "three_of_a_kind", "dice": [2, 2, 2], "points": 200},
            {"name": "single", "dice": [1], "points": 100},
        ],
        "options": [
            {"keep": [1, 2, 2, 2], "points": 300, "dice_left": 2, "hot_dice": False, **NOT_COSMIC},
            {"keep": [2, 2, 2], "points": 200, "dice_left": 3, "hot_dice": False, **NOT_COSMIC},
            {"keep": [1], "points": 100, "dice_left": 5, "hot_dice": False, **NOT_COSMIC},
        ],
        "special": None,
    }


def test_a_farkle_has_the_same_shape(stateless):
    expected = {
        "score": 0,
        "farkle": True,
        "hot_dice": False,
        "unused": [2, 6],
        "combinations": [],
        "options": [],
        "special": None,
    }
    assert stateless.get("/v1/score?dice=62") == expected


@pytest.mark.parametrize(
    "query", ["1,5,5", "155", "1%205%205", "1+5+5", "5,+1,+5&rules=", "[1,5,5]", "1&dice=5&dice=5"]
)
def test_dice_in_a_url_may_be_typed_in_any_usual_way(stateless, query):
    assert stateless.get(f"/v1/score?dice={query}")["score"] == 200


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain", ""])
def test_spellings_that_real_clients_send(stateless, content_type):
    body = codecs.BOM_UTF8 + b'{"dice": [1.0, "1", 1], "rules": "Five-Dice"}\r\n'
    assert stateless.ok("POST", "/v1/score", body, Content_Type=content_type)["score"] == 1000


def test_a_batch_gives_what_single_calls_give(stateless):
    rolls = [[6, 1, 6, 6], [2], [5, 4, 3, 2, 1]]
    singles = [stateless.ok("POST", "/v1/score", {"dice": roll, "rules": "kingdom-come"}) for roll in rolls]
    batch = stateless.ok("POST", "/v1/score/batch", {"rolls": rolls * 30, "rules": "kingdom-come"})
    assert batch == {"results": singles * 30}


def test_custom_rules_do_not_leak_into_the_next_request(stateless):
    before, custom = stateless.get("/v1/rules"), {"scoring": {"three_of_a_kind": {"1": 1000}}}
    bodies = [{"dice": [1, 1, 1], "rules": rules} for rules in (None, custom, None, "farkle", custom)]
    assert [stateless.ok("POST", "/v1/score", body)["score"] for body in bodies] == [
        300,
        1000,
        300,
        300,
        1000,
    ]
    assert stateless.get("/v1/rules") == before


@pytest.mark.parametrize(
    ("path", "body", "code", "field"),
    [
        ("score", {}, "invalid_value", "dice"),
        ("score", [1, 5], "invalid_value", "body"),
        ("score", {"dice": [1.5]}, "invalid_value", "dice"),
        ("score", {"dice": [True]}, "invalid_value", "dice"),
        ("score", {"dice": [0, 7]}, "invalid_value", "dice"),
        ("score", {"dice": []}, "wrong_dice_count", "dice"),
        ("score", {"dice": [9] * 30_000}, "wrong_dice_count", "dice"),
        ("score", {"dice": [1] * 6, "rules": "five-dice"}, "wrong_dice_count", "dice"),
        ("score", {"dice": [1], "rule": "zonk"}, "unknown_field", "rule"),
        ("score", {"dice": [1], "rules": "yahtzee"}, "unknown_rules", "rules"),
        ("score/batch", {"rolls": [[1], [8]]}, "invalid_value", "rolls.1"),
        ("score/batch", {"rolls": [[1]] * 1001}, "invalid_value", "rolls"),
        ("games", {"players": ["Ann"]}, "invalid_value", "players"),
        ("games", {"players": ["Ann", "B\nob"]}, "invalid_value", "players.1"),
        ("games", {"players": ["Ann", "Bob"], "first": 2}, "invalid_value", "first"),
        ("advice", {"state": {"players": TWO, "version": 2}}, "unsupported_version", "state.version"),
        ("advice", {"state": {"players": TWO, "current": 2}}, "invalid_state", "state"),
        ("advice", {"state": {"players": [{"points": 1}, {}]}}, "unknown_field", "state.players.0.points"),
    ],
)
def test_a_bad_value_is_a_short_422_that_names_its_field(stateless, path, body, code, field):
    reply = stateless.call("POST", f"/v1/{path}", body)
    assert (reply.refusal, list(reply.json["errors"])) == ((422, code), [field])
    assert field in reply.json["detail"]
    assert len(reply.body) < 1000


@pytest.mark.parametrize(
    "body",
    [b"", b"dice=1", b'{"dice": [1]', b"\xff\xfe", b"[" * 5000, b'{"dice": [%s]}' % (b"9" * 5000), b"NaN"],
)
def test_what_is_not_json_is_a_400(stateless, body):
    assert stateless.call("POST", "/v1/score", body).refusal == (400, "invalid_json")


def test_unknown_routes_and_methods_are_problems_too(stateless):
    assert stateless.call("GET", "/v1/scores").refusal == (404, "not_found")
    assert stateless.call("GET", "/v1/rules/yahtzee").refusal == (404, "not_found")
    reply = stateless.call("GET", "/v1/games")
    assert (reply.refusal, reply.headers["Allow"]) == ((405, "method_not_allowed"), "OPTIONS, POST")
    assert reply.headers["Content-Type"] == "application/problem+json"


def test_presets_come_in_full_and_are_accepted_back(stateless):
    presets = stateless.get("/v1/rules")["items"]
    assert [preset["name"] for preset in presets] == list(PRESETS)
    for preset in presets:
        assert stateless.get(f"/v1/rules/{preset['name'].upper()}") == preset
        for rules in (preset, preset["rules"]):
            game = stateless.ok("POST", "/v1/games", {"players": ["Ann", "Bob"], "rules": rules})
            assert game["state"]["rules"] == preset["rules"]


def test_a_position_after_a_keep(stateless):
    state = {"players": TWO, "turn": {"roll": [1, 1, 2, 3, 4, 6]}}
    reply = advance(
        stateless, state, {"type": "ROLL", "keep": [1, "1"], "note": "mine"}, dice=[6, 1, 4, 3]
    ).json
    keep = {
        "keep": [1],
        "target": None,
        "points": 100,
        "turn_points": 300,
        "dice_left": 3,
        "hot_dice": False,
        **NOT_COSMIC,
    }
    assert reply["state"]["turn"] == {"points": 200, "roll": [6, 1, 4, 3], "sun_die": None, "flash": None}
    assert reply["state"]["players"][0] == TWO[0] | {
        "on_board": True,
        "crosses": 0,
        "farkles": 0,
        "out": False,
    }
    assert reply["legal_actions"] == [{"type": "bank", **keep}, {"type": "roll", **keep}]
    assert reply["events"] == [
        {"type": "kept", "player": 0, "dice": [1, 1], "points": 200},
        {"type": "rolled", "player": 0, "dice": [6, 1, 4, 3], "sun_die": None},
    ]


@pytest.mark.parametrize(
    ("action", "dice", "code"),
    [
        ({"type": "roll", "keep": [1, 3]}, None, "illegal_keep"),
        ({"type": "pass"}, None, "wrong_phase"),
        ({"type": "roll", "keep": [1]}, [1, 1], "wrong_dice_count"),
        ({"type": "bank", "keep": [1]}, [1, 1, 1], "wrong_dice_count"),
    ],
)
def test_an_illegal_move_has_its_code(stateless, action, dice, code):
    assert advance(stateless, KEEPING, action, dice=dice).refusal == (422, code)


@pytest.mark.parametrize("base", ["farkle", "five-dice"])
def test_a_whole_game_is_played_by_sending_replies_back(stateless, base):
    wanted = {"players": ["Ann", "Zoë", "<b>"], "rules": {"base": base, "target": 1000}, "first": 2}
    position = stateless.ok("POST", "/v1/games", wanted)
    assert position["state"]["current"] == 2
    while position["legal_actions"]:
        position = stateless.ok(
            "POST", "/v1/games/advance", position | {"action": position["legal_actions"][0]}
        )
    assert position["state"]["players"][position["state"]["winner"]]["score"] >= 1000
    assert advance(stateless, position["state"], {"type": "roll"}).refusal == (422, "game_over")


def test_the_servers_dice_show_every_face_in_every_place_and_any_seat_may_be_first(stateless):
    seen, firsts = Counter(), set()
    for _ in range(150):
        seen.update(
            enumerate(advance(stateless, {"players": TWO}, {"type": "roll"}).json["events"][0]["dice"])
        )
    for _ in range(40):
        firsts.add(
            stateless.ok("POST", "/v1/games", {"players": ["a", "b"], "random_first": True})["state"][
                "current"
            ]
        )
    assert (set(seen), firsts) == ({(place, face) for place in range(6) for face in range(1, 7)}, {0, 1})


def test_advice_values_every_legal_action_best_first(stateless):
    state = {"players": [{"score": 9700}, {"score": 9700}], "turn": {"points": 150, "roll": [1, 2, 3]}}
    advice = stateless.ok("POST", "/v1/advice", {"state": state})
    assert (advice["objective"], advice["exact"]) == ("win_probability", True)
    assert [action["value"] for action in advice["actions"]] == sorted(a["value"] for a in advice["actions"])[
        ::-1
    ]
    assert {action["type"]: action["value"] for action in advice["actions"]}["bank"] == pytest.approx(
        0.5203, abs=5e-5
    )
    assert advance(stateless, state, advice["actions"][0]).status == 200


def test_advice_says_when_it_is_an_estimate_and_when_it_counts_points(stateless):
    def asked(**changes):
        advice = stateless.ok("POST", "/v1/advice", {"state": KEEPING | changes})
        return advice["objective"], advice["exact"]

    assert asked(rules="zilch") == asked(players=TWO * 2) == ("win_probability", False)
    assert asked(rules="five-dice") == ("win_probability", True)
    assert asked(rules={"target": 7000}) == ("expected_points", True)


def test_stateless_routes_allow_cors(stateless):
    preflight = stateless.call("OPTIONS", "/v1/games/advance", Origin="http://app.test")
    assert "Content-Type" in preflight.headers["Access-Control-Allow-Headers"]
    for reply in (
        preflight,
        stateless.call("GET", "/v1/score?dice=1"),
        stateless.call("GET", "/v1/score?dice=9"),
    ):
        assert reply.headers["Access-Control-Allow-Origin"] == "*"


def test_without_redis_the_process_is_healthy_and_the_arenas_routes_are_503(stateless):
    assert stateless.call("GET", "/healthz").status == 200
    assert b"farkle_redis_up 0.0" in stateless.call("GET", "/metrics").body
    for method, path in (("GET", "/readyz"), ("GET", "/v1/tournaments"), ("POST", "/v1/owners")):
        reply = stateless.call(method, path)
        assert (reply.refusal, reply.headers["Retry-After"]) == ((503, "storage_unavailable"), "2")
