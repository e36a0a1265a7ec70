"""What advice says besides values: risks, hands, and certain results. Redis is down throughout."""

import pytest

TWO = [{"score": 600}, {"score": 0}]
COSMIC = {"rules": "cosmic-wimpout", "players": [{"score": 100}, {"score": 0}]}


def advice(user, state, **rest):
    return user.ok("POST", "/v1/advice", {"state": state, **rest})["actions"]


def kinds(actions):
    return [action["type"] for action in actions]


def test_each_action_has_its_chance_of_a_farkle(stateless):
    actions = advice(stateless, {"players": TWO, "turn": {"points": 200, "roll": [1, 5, 3]}})
    risks = {(action["type"], action["dice_left"]): action["farkle_probability"] for action in actions}
    assert risks == {("bank", 1): 0, ("bank", 2): 0, ("roll", 1): 4 / 6, ("roll", 2): 16 / 36}


@pytest.mark.parametrize("objective", ["win_probability", "expected_points"])
@pytest.mark.parametrize("rules", ["farkle", "five-dice"])
def test_a_hand_is_valued_as_the_keep_that_leaves_it(stateless, rules, objective):
    state = {"rules": rules, "players": TWO}
    kept = advice(stateless, state | {"turn": {"points": 250, "roll": [1, 2, 3, 4]}}, objective=objective)
    held = advice(stateless, state, hand={"points": 350, "dice_left": 3}, objective=objective)
    assert held == [action | {"keep": [], "points": 0} for action in kept]


@pytest.mark.parametrize(
    ("state", "hand", "allowed"),
    [
        ({"current": 1}, {"points": 350, "dice_left": 3}, ["roll"]),
        ({"rules": "five-dice"}, {"points": 350, "dice_left": 5}, ["roll"]),
        ({"rules": "five-dice", "current": 1}, {"points": 600, "dice_left": 4}, ["bank"]),
        ({"rules": {"finish": "exact", "target": 1000}}, {"points": 400, "dice_left": 4}, ["bank"]),
        (COSMIC, {"points": 40, "dice_left": 2, "flash": 4}, ["roll"]),
        ({}, {"points": 0, "dice_left": 6}, ["roll"]),
    ],
)
def test_a_hand_has_only_the_actions_that_the_rules_allow(stateless, state, hand, allowed):
    assert kinds(advice(stateless, {"players": TWO} | state, hand=hand)) == allowed


@pytest.mark.parametrize(("sun_die_left", "farkles"), [(True, 12), (False, 16)])
def test_a_cosmic_hand_knows_the_sun_die(stateless, sun_die_left, farkles):
    actions = advice(stateless, COSMIC, hand={"points": 20, "dice_left": 2, "sun_die_left": sun_die_left})
    assert max(action["farkle_probability"] for action in actions) == farkles / 36


@pytest.mark.parametrize(
    ("state", "hand", "cause"),
    [
        ({}, {"points": 350}, "hand.dice_left: is required"),
        ({}, [350, 3], "hand: must be an object"),
        ({"rules": "five-dice"}, {"points": 350, "dice_left": 6}, "must be 1 to 5"),
        ({"turn": {"roll": [1, 2, 3, 4, 6, 6]}}, {"points": 350, "dice_left": 3}, "goes with phase start"),
        ({"rules": {"finish": "exact"}}, {"points": 9450, "dice_left": 3}, "would pass the target"),
        ({}, {"points": 350, "dice_left": 2, "flash": 4}, "for cosmic dice"),
        (COSMIC, {"points": 40, "dice_left": 3, "flash": 4}, "cannot leave 3"),
        (COSMIC, {"points": 40, "dice_left": 2, "flash": 1}, "hand.flash: must be one of"),
    ],
)
def test_a_hand_that_cannot_be_is_refused_with_the_cause(stateless, state, hand, cause):
    refusal = stateless.call("POST", "/v1/advice", {"state": {"players": TWO} | state, "hand": hand})
    assert refusal.status == 422
    assert cause in refusal.body.decode()


@pytest.mark.parametrize("ending", ["final_round", "equal_turns", "last_licks"])
@pytest.mark.parametrize("others", [[], [{"score": 1000}]])
def test_advice_on_points_never_banks_a_certain_loss(stateless, ending, others):
    state = {
        "rules": {"target": 5000, "ending": ending},
        "players": [{"score": 5200}, {"score": 2000}, *others],
        "current": 1,
        "closer": 0,
        "turn": {"points": 400, "roll": [1, 2, 3]},
    }
    roll, bank = advice(stateless, state)
    assert (roll["type"], bank["type"], bank["value"]) == ("roll", "bank", 500)
    assert roll["value"] < 500


@pytest.mark.parametrize(
    ("ending", "rival", "first"),
    [
        ("first_to_target", 0, "bank"),
        ("equal_turns", 0, "bank"),
        ("final_round", 5000, "bank"),
        ("final_round", 0, "roll"),
        ("last_licks", 5000, "roll"),
    ],
)
def test_advice_on_points_banks_a_certain_win_and_no_other(stateless, ending, rival, first):
    state = {
        "rules": {"target": 5000, "ending": ending},
        "players": [{"score": rival}, {"score": 4950}],
        "current": 1,
        "turn": {"roll": [1, 2, 3, 4, 6, 6]},
    }
    assert kinds(advice(stateless, state))[0] == first


@pytest.mark.parametrize("objective", ["expected_points", "win_probability"])
@pytest.mark.parametrize(
    ("ending", "rivals"),
    [
        ("last_licks", [{"score": 10_200}]),
        ("last_licks", [{"score": 10_200, "crosses": 2}]),
        ("final_round", [{"score": 3000}, {"score": 10_200, "crosses": 2}]),
    ],
)
def test_a_loss_that_no_cross_can_avert_is_last(stateless, objective, ending, rivals):
    state = {
        "rules": {"base": "five-dice", "ending": ending},
        "players": [{"score": 2000}, *rivals],
        "closer": len(rivals),
        "turn": {"points": 1000, "roll": [1, 2]},
    }
    assert kinds(advice(stateless, state, objective=objective)) == ["roll", "bank"]


@pytest.mark.parametrize(("crosses", "first"), [(0, "roll"), (1, "bank")])
def test_a_bank_is_no_certain_loss_while_two_crosses_may_come(stateless, crosses, first):
    state = {
        "rules": {"base": "five-dice", "ending": "final_round"},
        "players": [{"score": 8500}, {"score": 600}, {"score": 600}, {"score": 10_000, "crosses": crosses}],
        "closer": 3,
        "turn": {"points": 1000, "roll": [1, 2]},
    }
    assert kinds(advice(stateless, state))[0] == first


@pytest.mark.parametrize("finish", ["reach", "exact"])
def test_a_bank_whose_cross_brings_the_closer_down_is_worth_that_cross(stateless, finish):
    rules = {"base": "five-dice", "ending": "last_licks", "finish": finish}
    players = [{"score": 8500}, {"score": 10_000, "crosses": 2}]
    state = {"rules": rules, "players": players, "closer": 1, "turn": {"points": 1000, "roll": [1, 2]}}
    bank = advice(stateless, state, objective="win_probability")[0]
    banked = stateless.ok("POST", "/v1/games/advance", {"state": state, "action": bank})["state"]
    cross = advice(stateless, banked, objective="win_probability")[0]
    assert (bank["type"], cross["type"]) == ("bank", "cross")
    assert 0.5 < bank["value"] == pytest.approx(cross["value"], abs=0.01)
