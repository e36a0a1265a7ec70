"""The Gymnasium environment."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import farkle_arena as farkle
from examples import learn
from farkle_arena.engine import PRESETS
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.grading import grade
from tests.support.bots import example

HOUSE_RULES = {
    "target": 1500,
    "finish": "exact",
    "toxic": [[2, 2, 2, 2]],
    "instant_win": [[1] * 5],
    "ending": "equal_turns",
}


def episode(env, seed, choose=None):
    """Each step's observation, reward and info."""
    env.action_space.seed(seed)
    observation, info = env.reset(seed=seed)
    steps, over = [], False
    while not over:
        mask = info["action_mask"]
        action = choose(observation, mask) if choose else env.action_space.sample(mask)
        observation, reward, over, _, info = env.step(action)
        assert observation in env.observation_space
        steps.append((observation.tolist(), reward, info | {"action_mask": None}))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": "five-dice", "opponent": example, "players": 3},
        {"opponent": "random", "reward": "luck_free"},
    ],
)
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make("farkle_arena.gym:Farkle-v0", **options).unwrapped)


@pytest.mark.parametrize("rules", [*PRESETS, HOUSE_RULES], ids=str)
def test_every_legal_action_has_a_number_and_a_seed_repeats_a_game(rules):
    env = farkle.FarkleEnv(rules, "random", players=3)
    steps = episode(env, 1)
    assert steps == episode(env, 1) != episode(env, 2)
    assert [reward for _, reward, _ in steps] == [0] * (len(steps) - 1) + [steps[-1][2]["result"]]


def test_the_numbers_mean_what_actions_says():
    env = farkle.FarkleEnv()
    _, info = env.reset(seed=3)
    numbered = env.legal_actions()
    assert (
        np.flatnonzero(info["action_mask"]).tolist()
        == np.flatnonzero(env.action_masks()).tolist()
        == sorted(numbered)
    )
    assert [(env.actions[number].type, list(env.actions[number].keep)) for number in numbered] == [
        (action["type"], action["keep"]) for action in env.request()["legal_actions"]
    ]


def test_luck_free_rewards_are_each_choices_cost_and_add_up_to_the_adjusted_result():
    env = farkle.FarkleEnv(reward="luck_free")
    steps = episode(env, 4)
    graded, seat = grade(coach_for(env.rules), env._game.steps), env._seat
    assert sum(reward for _, reward, _ in steps) == pytest.approx(steps[-1][2]["result"] - graded.lucks[seat])
    assert sum(info["cost"] for *_, info in steps) == pytest.approx(graded.errors[seat], abs=1e-5)
    assert all(reward == -info["cost"] for _, reward, info in steps[:-1])


def test_three_masked_actions_forfeit_the_game():
    env = farkle.FarkleEnv(reward="luck_free")
    steps = episode(env, 5, lambda observation, mask: 2)
    assert (len(steps), steps[-1][2]["result"]) == (3, 0)
    assert steps[0][1] < 0
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_policy_sees_the_same_through_decide():
    env, seen = farkle.FarkleEnv("five-dice", players=3), []
    decide = env.decider(lambda observation, mask: seen.append(observation) or mask.argmax())
    observation, info = env.reset(seed=6)
    while info["action_mask"].any():
        number = info["action_mask"].argmax()
        assert decide(env.request()) == env.legal_actions()[number]
        assert seen.pop().tolist() == observation.tolist()
        observation, *_, info = env.step(number)


def test_the_example_learns():
    untaught = farkle.duel(learn.decide, "cautious", 10, "s")
    learn.learn(40)
    assert farkle.duel(learn.decide, "cautious", 10, "s").cost_per_game < untaught.cost_per_game / 2


@pytest.mark.parametrize("action", [1.5, None, -1, 10_000, np.array([3, 4])])
def test_what_is_no_actions_number_is_refused(action):
    env = farkle.FarkleEnv()
    env.reset(seed=1)
    with pytest.raises(farkle.BadValue, match="action: must be a whole number from 0 to 271"):
        env.step(action)


def test_it_takes_what_training_libraries_pass():
    env = gymnasium.make("farkle_arena.gym:Farkle-v0", render_mode=None)
    number = env.reset(seed=1)[1]["action_mask"].argmax()
    as_array = env.step(np.array([number]))[0]
    env.reset(seed=1)
    assert env.step(number)[0].tolist() == as_array.tolist()


def played_out(env):
    """The observations and rewards of taking the first legal action until the game ends."""
    steps = []
    while (mask := env.unwrapped.action_masks()).any():
        observation, reward, *_ = env.step(mask.argmax())
        steps.append((observation.tolist(), reward))
    return steps


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    "options",
    [
        {"rules": "greed", "opponent": "solver", "reward": "luck_free"},
        {"rules": "cosmic-wimpout", "opponent": "random", "players": 3},
        {"rules": "greed", "opponent": learn.decide},
    ],
)
def test_a_copy_plays_on_as_the_original_does_and_leaves_it_alone(clone, options):
    env = gymnasium.make("farkle_arena.gym:Farkle-v0", **options)
    unstarted = clone(env)
    observation, info = env.reset(seed=1)
    assert unstarted.reset(seed=1)[0].tolist() == observation.tolist()
    env.step(info["action_mask"].argmax())
    twin = clone(env)
    assert twin.unwrapped.rules.cubes is env.unwrapped.rules.cubes
    assert played_out(twin) == played_out(env) != []
    assert twin.reset()[0].tolist() == env.reset()[0].tolist()


ENDGAME = {"players": [{"score": 9000}, {"score": 9500}], "current": 1, "turn": {"roll": [1, 5, 2, 3, 3, 6]}}


@pytest.mark.parametrize("given", [ENDGAME, farkle.from_json(ENDGAME)], ids=["state", "game"])
def test_reset_starts_from_a_position_with_the_learner_to_move(given):
    env = farkle.FarkleEnv(reward="luck_free")
    env.reset(seed=1, options={"state": given})
    assert env.request()["state"] == farkle.to_json(ENDGAME)
    first = played_out(env)
    env.reset(seed=1, options={"state": given})
    assert played_out(env) == first
    env.reset(seed=2, options={"state": given})
    assert played_out(env) != first
    env.reset(seed=1)
    assert max(player["score"] for player in env.request()["state"]["players"]) < 9000


def test_a_position_without_rules_has_those_of_the_environment_and_shows_what_an_undo_would_leave():
    env = farkle.FarkleEnv("dix-mille")
    players = [{"score": 1500, "earlier_scores": [0, 1200]}, {"score": 500}]
    observation, _ = env.reset(options={"state": {"players": players, "turn": {"roll": [1, 2]}}})
    assert observation[[-16, -9, -8, -1]].tolist() == pytest.approx([0.15, 0.12, 0.05, 0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sate": ENDGAME}, "did you mean state"),
        ({"state": ENDGAME | {"rules": "zonk"}}, r"other rules \(zonk\) than this environment \(farkle\)"),
        ({"state": {"players": [{"score": 0}] * 3}}, "has 3 seats"),
        ({"state": {"players": [{"score": 10_000}, {"score": 0}], "winner": 0}}, "is over"),
        ({"state": 7}, "must be an object"),
    ],
)
def test_a_position_that_does_not_fit_is_refused_and_the_game_goes_on(options, cause):
    env = farkle.FarkleEnv()
    env.reset(seed=1)
    waiting = env.request()
    with pytest.raises(farkle.BadValue, match=cause):
        env.reset(options=options)
    assert env.request() == waiting
