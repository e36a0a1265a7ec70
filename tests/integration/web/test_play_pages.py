"""What the server draws for the page where people play, held to the API. tests/e2e/test_play.py plays."""

import html
import json
import re
from itertools import combinations

import pytest

from farkle_arena.engine import PRESETS, score
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.solver.thresholds import to_scale
from farkle_arena.views import sharing
from farkle_arena.words.rules_card import scoring_rows

ON_BOARD = [{"name": "Ann", "score": 600}, {"name": "Bob", "score": 600}]


def drawn(user, state, events=(), **more):
    reply = user.call("POST", "/play/scenes", {"state": state, "events": events, **more})
    assert reply.status == 200, reply.body
    return reply.body.decode()


def text(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def choices(page):
    """Each selection, with the markup of its note and buttons."""
    return re.findall(r'<template class="choice" data-picked="([\d ]*)"[^>]*>(.*?)</template>', page, re.S)


def as_action(action):
    return json.dumps({key: action[key] for key in ("type", "keep", "target")})


@pytest.mark.parametrize("preset", PRESETS)
def test_the_buttons_are_the_legal_actions_and_every_selection_has_an_answer(stateless, preset):
    position = stateless.ok("POST", "/v1/games", {"players": ["A", "B", "C"], "rules": preset})
    for move in range(10):
        page, roll = drawn(stateless, position["state"]), sorted(position["state"]["turn"]["roll"])
        offered = [as_action(json.loads(one)) for one in re.findall("data-action='(.*?)'", page)]
        assert sorted(offered) == sorted(map(as_action, position["legal_actions"]))
        if "data-face" in page:
            every = {" ".join(map(str, some)) for size in range(7) for some in combinations(roll, size)}
            assert {picked for picked, _ in choices(page)} == every
        asked = {
            "state": position["state"],
            "action": position["legal_actions"][0],
            "seed": f"{preset}{move}",
        }
        position = stateless.ok("POST", "/v1/games/advance", asked)


@pytest.mark.parametrize(
    ("rules", "score", "roll", "picked", "words"),
    [
        ("farkle", 600, [1, 2, 3, 3, 4, 6], "1 2", "The 2 does not score."),
        ("farkle", 600, [2, 2, 2, 3, 4, 6], "2 2", "2 2 score only with more dice."),
        ("farkle", 0, [1, 2, 3, 3, 4, 6], "1", "Bank 100 Needs 500 to open"),
        ("farkle", 600, [1, 2, 3, 3, 4, 6], "1", "Throw 5 dice 7.7% farkle risk Bank 100 for a score of 700"),
        ("zilch", 600, [1, 2, 3, 3, 4, 6], "1", "Needs 300 to bank"),
        ("five-dice", 0, [1, 1, 1, 3, 4], "1 1 1", "Throw 2 dice These must be banked"),
        ("five-dice", 600, [1, 1, 1, 5, 5], "1", "All score: throw on"),
        ({"finish": "exact"}, 9950, [1, 5, 3, 3, 4, 6], "1", "That would pass 10,000"),
        ({"keep": "best"}, 600, [1, 5, 3, 3, 4, 6], "1", "only the keep with the most points"),
        ({"after_set": "must_roll"}, 600, [2, 2, 2, 3, 4, 6], "2 2 2", "Three alike: throw on"),
        ("thousand", 220, [1, 2, 3, 3, 6], "1", "Bank 10 Pit: needs 80"),
        ("thousand", 880, [1, 2, 3, 3, 6], "1", "Bank 10 Barrel: needs 120"),
        ("thousand", 875, [1, 2, 3, 3, 6], "1", "Bank 10 for a score of 880"),
        ("thousand", 545, [1, 2, 3, 3, 6], "1", "Bank 10 for a score of 0"),
        ("cosmic-wimpout", 50, [0, 4, 4, 2, 3], "0 4 4", "Bank 40 Clear the flash first"),
        ("cosmic-wimpout", 50, [0, 5, 4, 2, 3], "0 5", "for 15 , the sun as a 10. Make it a 5"),
        ("cosmic-wimpout", 50, [0, 5, 4, 2, 3], "0", "Keep every die that scores"),
    ],
)
def test_a_selection_says_what_it_does_or_why_not(stateless, rules, score, roll, picked, words):
    state = {"rules": rules, "players": [{"score": score}, {"score": 0}], "turn": {"roll": roll}}
    assert words in text(next(markup for one, markup in choices(drawn(stateless, state)) if one == picked))


@pytest.mark.parametrize(
    ("turn", "risk"),
    [
        ({"roll": [10, 10, 10, 2, 3], "sun_die": 10}, "64%"),  # 16 of the 25 throws without a 10.
        ({"roll": [4, 4, 4, 2, 3], "sun_die": 4}, "36%"),  # 9 of the 25 throws without a 4.
        ({"roll": [10, 10, 10, 2, 3], "sun_die": 2}, "48%"),  # 12 of 25, since the sun always scores.
        ({"points": 100, "roll": [10, 2], "flash": 10}, "64%"),
    ],
)
def test_the_risk_after_a_flash_allows_for_void_throws_being_made_again(stateless, turn, risk):
    state = {"rules": "cosmic-wimpout", "players": [{"score": 50}, {"score": 0}], "turn": turn}
    assert f"Throw 2 dice {risk} wimpout risk" in text(drawn(stateless, state))


@pytest.mark.parametrize(("preset", "has_sun_die"), [("farkle", False), ("cosmic-wimpout", True)])
def test_the_rules_card_explains_combinations_and_the_sun_die(stateless, preset, has_sun_die):
    card = text(drawn(stateless, {"rules": preset, "players": [{"score": 0}, {"score": 0}]}))
    assert "A combination must come in one throw." in card
    assert ("wild sun in place of its 3" in card) == has_sun_die


def test_the_scoreboard_says_who_is_in_a_pit_or_on_the_barrel(stateless):
    players = [{"name": "Ann", "score": 220}, {"name": "Bob", "score": 880}]
    board = text(drawn(stateless, {"rules": "thousand", "players": players}))
    assert "Ann 220 In a pit Bob 880 On the barrel" in board


def test_a_bots_turn_has_a_scene_for_each_throw_and_each_keep(stateless):
    state = {"players": ON_BOARD, "current": 1}
    events = stateless.ok("POST", "/v1/games/autoplay", {"state": state, "bot": "bold", "seed": "a"})[
        "events"
    ]
    page = drawn(stateless, state, events, bot="bold", seen=0)
    told = [text(words) for words in re.findall(r'<p class="told">(.*?)</p>', page, re.S)][:-1]
    assert len(told) > 2
    assert [words.split()[0] for words in told] == [
        {"rolled": "Threw", "kept": "Kept"}[event["type"]] for event in events if "dice" in event
    ]


@pytest.mark.parametrize("preset", [name for name in PRESETS if name != "cosmic-wimpout"])
def test_each_example_in_the_rules_scores_what_is_said(preset):
    rules = PRESETS[preset].rules
    for example, _, worth in scoring_rows(rules):
        points, _, by_face = worth.replace(",", "").partition(" × ")
        assert score(rules, example).keeps[0].points == int(points) * (example[0] if by_face else 1)


@pytest.mark.parametrize("part", ["scenes", "review"])
@pytest.mark.parametrize(
    "change",
    [{"state": None}, {"events": [7]}, {"bot": "nobody"}, {"x": 1}, {"state": {"players": ON_BOARD * 4}}],
)
def test_a_bad_game_is_refused(stateless, part, change):
    thrown = {"type": "rolled", "dice": [1, 2, 3, 4, 5, 6]}
    body = {"state": {"players": ON_BOARD}, "events": [thrown]} | change
    assert stateless.call("POST", f"/play/{part}", body).status == 422


@pytest.mark.parametrize(("bot", "usual"), [("cautious", 300), ("bold", 1000)])
def test_a_house_bots_description_has_its_figure_for_each_kind_of_dice(bot, usual):
    figures = [to_scale(PRESETS[preset].rules, usual) for preset in ("farkle", "thousand", "cosmic-wimpout")]
    assert list(map(int, re.findall(r"\d+", HOUSE_BOTS[bot]))) == figures


def test_whole_games_wait_for_room_and_a_move_does_not(stateless, monkeypatch):
    state = stateless.ok("POST", "/v1/games", {"players": ["A", "B"]})["state"]
    turn = stateless.ok("POST", "/v1/games/autoplay", {"state": state, "bot": "bold", "seed": "s"})["events"]
    monkeypatch.setattr(sharing, "MOST_FOR_A_SUBJECT", 0)
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 0)
    long_game = {"state": state, "events": turn[:1] * 501}
    for path in ("/v1/games/review", "/play/review", "/play/scenes"):
        assert stateless.call("POST", path, long_game).refusal == (503, "busy")
    drawn(stateless, state, turn)
