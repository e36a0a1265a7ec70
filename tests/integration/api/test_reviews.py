"""A refereed game's review, and the seed that makes a throw come again."""

import pytest

from farkle_arena.engine import PRESETS
from farkle_arena.game.retracing import MAX_EVENTS
from tests.support.arena import Arena

TWO = {"players": [{"score": 600}, {"score": 0}]}
ROLLED = {"type": "rolled", "player": 0, "dice": [1, 2, 3, 3, 4, 6]}
KEPT = {"type": "kept", "player": 0, "dice": [1], "points": 100}
BANKED = {"type": "banked", "player": 0, "points": 100, "score": 700}
HOT = [
    {**ROLLED, "dice": [1] * 6},
    {**KEPT, "dice": [1] * 6, "points": 3000},
    {"type": "hot_dice", "player": 0},
]


def review(user, state, events):
    return user.call("POST", "/v1/games/review", {"state": state, "events": events})


def autoplayed(user, rules, seats, turns):
    """A new game's state, and the events of its first turns."""
    start = state = user.ok("POST", "/v1/games", {"players": list("ABCDEF"[:seats]), "rules": rules})["state"]
    events = []
    for turn in range(turns):
        asked = {"state": state, "bot": "bold", "mistakes": 0.3, "seed": f"turn {turn}"}
        played = user.ok("POST", "/v1/games/autoplay", asked)
        state, events = played["state"], events + played["events"]
    return start, events


@pytest.mark.parametrize(("rules", "bots"), [("greed", 2), ("cosmic-wimpout", 2), ("five-dice", 3)])
def test_a_review_gives_the_figures_of_the_same_games_replay(arena, rules, bots):
    house = ["random", "bold", "cautious"][:bots]
    path = arena.play(house, rules=rules, players_per_game=bots, games_per_match=bots, seed="review")
    replay = arena.user.games(path)[0]
    start = arena.user.ok("POST", "/v1/games", {"players": house, "rules": rules})["state"]
    got = review(arena.user, start, [event for step in replay["steps"] for event in step["events"]]).json
    for total in ("exact", "luck", "errors"):
        assert got[total] == replay[total]
    for mark in ("player", "action", "dice", "luck", "cost", "best"):
        assert [step[mark] for step in got["steps"]] == [step[mark] for step in replay["steps"]]
    chosen = [step for step in replay["steps"] if step["player"] == 0 and not step["forced"]]
    assert got["decisions"][0] == len(chosen)
    assert got["best_moves"][0] == sum(not step["cost"] for step in chosen)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_presets_events_are_followed_before_the_end_too(stateless, preset):
    start, events = autoplayed(stateless, preset, 3, turns=4)
    got = review(stateless, start, events).json
    thrown = [event["dice"] for event in events if event["type"] == "rolled"]
    assert [sorted(step["dice"]) for step in got["steps"] if step["dice"]] == list(map(sorted, thrown))
    assert got["exact"] is False


def test_a_moves_cost_is_its_gap_in_the_advice(stateless):
    advice = stateless.ok("POST", "/v1/advice", {"state": TWO | {"turn": {"roll": ROLLED["dice"]}}})
    best, bank = advice["actions"]
    step = review(stateless, TWO, [ROLLED, KEPT, BANKED]).json["steps"][1]
    assert step["cost"] == pytest.approx(best["value"] - bank["value"], abs=1e-5)


def test_the_sun_die_may_stand_anywhere_in_a_throw(stateless):
    state = TWO | {"rules": "cosmic-wimpout", "players": [{"score": 50}, {"score": 0}]}
    throws = [{**ROLLED, "dice": dice, "sun_die": 5} for dice in ([5, 2, 3, 4, 6], [2, 3, 4, 6, 5])]
    first, last = (review(stateless, state, [throw]).json for throw in throws)
    assert first["luck"] == last["luck"]


def test_a_player_who_leaves_is_a_step(stateless):
    events = stateless.ok("POST", "/v1/games/leave", {"state": TWO, "player": 1})["events"]
    [step] = review(stateless, TWO, events).json["steps"]
    assert (step["player"], step["action"], step["win_probabilities"]) == (1, None, [1, 0])


@pytest.mark.parametrize(
    ("events", "field", "cause"),
    [
        ([], "events", "list of 1 to"),
        ([ROLLED] * (MAX_EVENTS + 1), "events", "5000"),
        (HOT * 201, "events.598", "200"),
        ([ROLLED, 7], "events.1", "must be an event"),
        ([{"type": ["rolled"]}], "events.0.type", "starts a move"),
        ([{**ROLLED, "dice": [1, 2]}], "events.0", "throws 6 dice"),
        ([{**ROLLED, "player": 1}], "events.0.player", "give 0"),
        ([ROLLED, {**KEPT, "dice": [2]}, BANKED], "events.1", "scores"),
        ([ROLLED, {**KEPT, "points": 10}, BANKED], "events.1.points", "give 100"),
        ([ROLLED, KEPT], "events.1", "its throw or its bank"),
        ([{**ROLLED, "dice": [2, 2, 3, 3, 4, 6]}], "events", "before a farkled"),
        ([BANKED], "events.0", "recorded"),
        ([{"type": "joined", "player": 2}], "events.0", "adds a seat"),
        ([{"type": "left", "player": 1}, {"type": "won", "player": 0}, ROLLED], "events.2", "after the end"),
    ],
)
def test_events_that_cannot_be_are_refused_by_their_place(stateless, events, field, cause):
    assert cause in review(stateless, TWO, events).json["errors"][field][0]


def test_a_review_is_advice(tmp_path):
    user = Arena(f"unix://{tmp_path}/none.sock", advice="admin").user
    assert review(user, TWO, [ROLLED]).refusal == (401, "token_required")
    assert review(user.admin, TWO, [ROLLED]).status == 200


def test_a_seed_throws_the_same_dice_however_many_are_thrown(stateless):
    def thrown(keep, seed):
        state = TWO | {"turn": {"roll": [1, 1, 2, 3, 4, 6]}}
        asked = {"state": state, "action": {"type": "roll", "keep": keep}, "seed": seed}
        return stateless.ok("POST", "/v1/games/advance", asked)["events"][1]["dice"]

    assert thrown([1, 1], "a") == thrown([1], "a")[:4]
    assert thrown([1], "a") != thrown([1], "b")


def test_a_seed_fixes_a_bots_whole_turn(stateless):
    assert autoplayed(stateless, "farkle", 2, turns=6) == autoplayed(stateless, "farkle", 2, turns=6)
