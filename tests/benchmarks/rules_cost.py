"""The counted cost of odd rules against the CPU that a game takes, and the longest slices of their work.

python -m tests.benchmarks.rules_cost [RULE SETS] [SEED]
"""

import gc
import sys
from dataclasses import fields
from random import Random
from time import process_time

import numpy as np

from farkle_arena.engine import PRESETS, Scoring
from farkle_arena.game.dice import GameDice
from farkle_arena.game.game import RefereedGame
from farkle_arena.solver.coach import coach_for, warm_up
from farkle_arena.solver.cost import game_cost, too_costly
from farkle_arena.solver.grading import grading
from farkle_arena.solver.throws import throws_for
from farkle_arena.wire import BadValue, read_rules

SECONDS_ACCEPTED, SECONDS_REFUSED = 10, 1  # A game is cut short after so long.
AMOUNTS = ([50, 100, 500, 2500], [10, 20, 25, 750, 5000], [1, 7, 51, 333, 1501], [100, 10**4, 999_983])


def odd_rules(random):
    amounts = random.choice(AMOUNTS)
    names = [field.name for field in fields(Scoring) if field.name not in ("single", "custom")]
    scoring = {name: random.choice(amounts) for name in random.sample(names, random.choice([0, 1, 3, 8]))}
    faces = random.sample("123456", random.choice([0, 0, 0, 1, 2, 3, 4]))
    scoring["single"] = {face: random.choice([*amounts, 20, 30, 40]) for face in faces}
    penalty = random.choice([500, 1000, 10**6])
    options = {
        "dice": random.randint(2, 6),
        "opening": random.choice([0, 350, 1000, 2000, 5000, 20_000, 10**6]),
        "min_bank": random.choice([350, 1000, 2000, 5000]),
        "opening_bank": "must",
        "keep": "best",
        "hot_dice": "must_roll",
        "ending": random.choice(
            ["final_round", "first_to_target", "equal_turns", "last_licks", "last_licks"]
        ),
        "piggyback": True,
        "crosses": {"turn_points": random.choice([0, 1000]), "limit": 3, "penalty": penalty},
        "farkle_streak": {"length": random.choice([1, 3]), "penalty": penalty},
        "floor": None,
        "finish": "exact",
        "instant_win": [random.choices(range(1, 7), k=random.randint(2, 6))],
        "toxic": [random.choices(range(1, 7), k=random.randint(2, 6))],
        "full_farkle_penalty": penalty,
        "after_set": "must_roll",
        "pits": [[200, 900]],
        "dump_truck": 550,
        "overtake_penalty": penalty,
        "knock_back": True,
    }
    changes = {key: value for key, value in options.items() if random.random() < 0.2}
    target = random.choice([1000, 3000, 10_000, 20_000, 50_000, 100_000, 300_000, 10**6])
    changes["barrel"] = random.random() < 0.2 and target - random.choice([120, 900])
    base = random.choice([*PRESETS])
    if PRESETS[base].rules.dice_set == "cosmic":  # They allow no other changes.
        scoring, changes = {}, {key: changes[key] for key in ("opening", "ending") if key in changes}
    try:
        return read_rules({"base": base, "target": target, "scoring": scoring} | changes)
    except BadValue:
        return odd_rules(random)


def slices(work):
    """The CPU seconds of each."""
    times = [process_time(), *(process_time() for _ in work), process_time()]
    return np.diff(times).tolist()


def measure(rules, number):
    coach = coach_for(rules)
    readying = slices(coach.preparing())
    game, moves, began = RefereedGame(rules, GameDice("cost", 0, number)), [0.0], process_time()
    patience = SECONDS_REFUSED if too_costly(rules) else SECONDS_ACCEPTED
    while not game.outcome and (asked := process_time()) - began < patience:
        move = (coach.best, coach.max_score)[game.state.current](game.state, game.moves)
        moves.append(process_time() - asked)
        game.choose(move)
    graded = slices(grading(coach, game.steps))
    seconds = process_time() - began
    return {
        "seconds a game": seconds,
        "measured / counted": seconds * 1e6 / game_cost(coach.evaluator, throws_for(rules, False)).work,
        "ms of readying": 1e3 * sum(readying),
        "ms, longest slice of readying": 1e3 * max(readying),
        "ms, longest house move": 1e3 * max(moves),
        "ms, longest slice of grading": 1e3 * max(graded),
    }


def main(count=150, seed=0):
    warm_up()
    random, groups = Random(seed), {"accepted": [], "refused": []}
    for number in range(count):
        gc.freeze()  # As servers do after warming up, or a full collection would pass for a slice.
        rules = odd_rules(random)
        figures = measure(rules, number)
        groups["refused" if too_costly(rules) else "accepted"].append(figures)
    for name, group in groups.items():
        print(f"{len(group)} {name}: median, 90th percentile, most")
        for key in group[0] if group else ():
            quantiles = np.quantile([figures[key] for figures in group], [0.5, 0.9, 1])
            print(f"  {key:32}", *(f"{quantile:8.2f}" for quantile in quantiles))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
