"""The routes for a real table, and cosmic dice on every stateless route."""

import pytest

from farkle_arena.actions import autoplay as autoplaying
from farkle_arena.solver.house import HOUSE_BOTS
from tests.support import commands
from tests.support.arena import Arena
from tests.support.positions import kinds

THREE = {
    "players": [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 0}, {"name": "Cy", "score": 850}]
}
OVER = {"players": [{"score": 0}, {"score": 10_000}], "winner": 1}
COSMIC = {"rules": "cosmic-wimpout", "players": [{"score": 100}, {"score": 0}]}
ROLL = {"type": "roll"}
HOUSE_RULES = {
    "target": 1000,
    "finish": "exact",
    "toxic": ["222"],
    "piggyback": True,
    "ending": "equal_turns",
}


def call(user, route, state, **rest):
    return user.ok("POST", f"/v1/games/{route}", {"state": state, **rest})


def test_an_evening_is_kept_by_sending_positions_back(stateless):
    position = stateless.ok("POST", "/v1/games", {"players": ["Ann", "Bob"], "rules": {"target": 2000}})
    said = []
    for route, body in [
        ("record", {"points": "1,650"}),
        ("join", {"name": " Zoë "}),
        ("record", {"points": 0}),
        ("record", {"points": 2000}),
        ("leave", {"player": 1}),
        ("record", {"points": 400}),
    ]:
        position = stateless.ok("POST", f"/v1/games/{route}", position | body)
        said += kinds(position["events"])
    assert said == ["banked", "joined", "farkled", "banked", "final_round", "left", "banked", "won"]
    assert [(one["name"], one["score"], one["out"]) for one in position["state"]["players"]] == [
        ("Ann", 2050, False),
        ("Bob", 0, True),
        ("Zoë", 2000, False),
    ]


@pytest.mark.parametrize(
    ("route", "body", "code", "cause"),
    [
        ("record", {}, "invalid_value", "points: is required"),
        ("record", {"points": -50}, "invalid_value", "points: must be a whole number from 0"),
        ("record", {"points": 10**15}, "invalid_value", "no score goes above"),
        ("record", {"points": 50, "dice_left": 0}, "invalid_value", "dice_left"),
        ("record", {"points": 50, "state": THREE | {"current": 1}}, "below_opening", "needs 500"),
        ("join", {"name": " "}, "invalid_value", "blank"),
        ("join", {"name": "Dee", "state": OVER}, "game_over", "seat 1 won"),
        ("leave", {"player": 3}, "invalid_value", "player: must be a seat from 0 to 2"),
        ("leave", {"player": 0, "state": OVER}, "game_over", "seat 1 won"),
        ("autoplay", {"bot": "mine"}, "invalid_value", "one of random, cautious"),
        ("autoplay", {"bot": "bold", "mistakes": 30}, "invalid_value", "from 0 to 1"),
        ("autoplay", {"bot": "bold", "mistakes": True}, "invalid_value", "from 0 to 1"),
        ("autoplay", {"bot": "bold", "mistakes": "nan"}, "invalid_value", "from 0 to 1"),
        ("autoplay", {"bot": "bold", "state": OVER}, "game_over", "seat 1 won"),
        ("advance", {"action": ROLL, "dice": [1, 2, 3, 4, 5, 10]}, "invalid_value", "from 1 to 6, not 10"),
        ("advance", {"action": ROLL | {"keep": [0]}}, "invalid_value", "action.keep"),
        ("advance", {"action": ROLL, "dice": "123456", "sun_die": 2}, "invalid_value", "no sun die"),
        (
            "advance",
            {"state": COSMIC, "action": ROLL, "dice": "12345", "sun_die": 2},
            "invalid_value",
            "not 1",
        ),
        (
            "advance",
            {"state": COSMIC, "action": ROLL, "dice": "23456"},
            "invalid_value",
            "sun_die: is required",
        ),
        ("advance", {"state": COSMIC, "action": ROLL, "sun_die": 2}, "invalid_value", "goes with dice"),
    ],
)
def test_bad_input_is_a_422_that_names_the_cause(stateless, route, body, code, cause):
    reply = stateless.call("POST", f"/v1/games/{route}", {"state": THREE} | body)
    assert reply.refusal == (422, code)
    assert cause in reply.json["detail"]


@pytest.mark.parametrize("rules", [{"base": "five-dice"}, {"base": "cosmic-wimpout"}, HOUSE_RULES])
def test_every_house_bot_plays_one_whole_turn(stateless, rules):
    players = [{"score": 100}, {"score": 0, "out": True}, {"score": 150}, {"score": 0}]
    for bot in HOUSE_BOTS:
        position = call(stateless, "autoplay", {"rules": rules, "players": players}, bot=bot, mistakes="0.1")
        assert (position["state"]["phase"], position["state"]["current"]) in [("start", 2), ("over", 0)]
        assert position["events"][0]["type"] == "rolled"


def test_autoplay_finishes_a_turn_with_its_cross(stateless):
    state = THREE | {"rules": "five-dice", "turn": {"points": 1500, "roll": [1, 2]}}
    assert kinds(call(stateless, "autoplay", state, bot="cautious")["events"]) == [
        "kept",
        "banked",
        "crossed",
    ]


@pytest.mark.parametrize(("mistakes", "keeps"), [(0, {(1, 5)}), (1, {(1, 5), (1,), (5,)})])
def test_mistakes_are_picks_at_random(stateless, mistakes, keeps):
    state = THREE | {"turn": {"points": 1500, "roll": [1, 5, 2]}}
    positions = [call(stateless, "autoplay", state, bot="cautious", mistakes=mistakes) for _ in range(50)]
    assert {tuple(position["events"][0]["dice"]) for position in positions} == keeps


def test_a_turn_that_never_ends_is_lost_at_the_limit_on_throws(stateless, monkeypatch):
    monkeypatch.setattr(autoplaying, "fresh_throw", lambda rules, move: (1, 2, 3, 4, 5, 6))
    said = kinds(call(stateless, "autoplay", THREE | {"rules": {"target": 10**6}}, bot="bold")["events"])
    assert (said.count("rolled"), said[-1]) == (200, "farkled")


def test_the_bots_that_give_advice_away_can_be_kept_for_the_admin(redis_server):
    user = Arena(redis_server.url, advice="admin").user
    statuses = {
        bot: [
            one.call("POST", "/v1/games/autoplay", {"state": THREE, "bot": bot}).status
            for one in (user, user.admin)
        ]
        for bot in ("solver", "Max Score", "bold")
    }
    assert statuses == {"solver": [401, 200], "Max Score": [401, 200], "bold": [200, 200]}


def test_a_cosmic_score(stateless):
    scored = stateless.ok("POST", "/v1/score", {"dice": ["sun", 2, 2, 6, 6], "rules": "cosmic wimpout"})
    assert (scored["score"], scored["unused"]) == (60, [2, 2])
    assert [(one["keep"], one["flash"], one["sun_die_left"]) for one in scored["options"]] == [
        ([6, 6, 6], 6, False),
        ([2, 2, 2], 2, False),
    ]


def test_a_cosmic_score_in_a_url_and_in_a_batch(stateless):
    assert stateless.get("/v1/score?dice=10,2&sun_die=2&rules=cosmic-wimpout")["options"][0]["sun_die_left"]
    batch = stateless.ok(
        "POST", "/v1/score/batch", {"rolls": [[6] * 5, [10] * 5, [3]], "rules": "cosmic-wimpout"}
    )
    assert [(one["special"], one["farkle"]) for one in batch["results"]] == [
        ("instant_win", False),
        ("supernova", False),
        (None, True),
    ]


def test_a_batch_names_the_throw_that_cannot_be(stateless):
    reply = stateless.call("POST", "/v1/score/batch", {"rolls": [[5], [3] * 5], "rules": "cosmic-wimpout"})
    assert (reply.refusal, list(reply.json["errors"])) == ((422, "invalid_value"), ["rolls.1"])


def test_a_flash_is_cleared_with_real_dice(stateless):
    position = call(stateless, "advance", COSMIC, action=ROLL, dice=[4, 2, 4, 4, 6], sun_die=6)
    position = call(
        stateless, "advance", position["state"], action=position["legal_actions"][0], dice="4 sun"
    )
    assert position["state"]["turn"] == {"points": 40, "roll": [4, 0], "sun_die": 0, "flash": 4}
    position = call(stateless, "advance", position["state"], action=ROLL, dice=[10, 3], sun_die=10)
    assert [(one["type"], one["turn_points"]) for one in position["legal_actions"]] == [
        ("bank", 50),
        ("roll", 50),
    ]


def test_the_server_throws_cosmic_dice_with_the_sun_die_first(stateless):
    rolls = [call(stateless, "advance", COSMIC, action=ROLL)["events"][0] for _ in range(120)]
    assert {roll["sun_die"] for roll in rolls} == {roll["dice"][0] for roll in rolls} == {0, 2, 4, 5, 6, 10}
    assert {face for roll in rolls for face in roll["dice"][1:]} == {2, 3, 4, 5, 6, 10}


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (
            "sun 2 2 10",
            "30 points: flash 2 2 2 (20), single 10 (10) keep 2 2 2 10 30 hot dice, to clear the 2s",
        ),
        ("10 2 --sun-die 2", "10 points: single 10 (10) keep 10 10 1 left, with the sun die"),
        ("10 10 10 10 10", "A supernova: the player is out."),
    ],
)
def test_the_command_scores_cosmic_dice(typed, said):
    assert commands.words(commands.run("score", *typed.split(), "--rules", "cosmic-wimpout")) == said
