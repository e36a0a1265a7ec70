"""Small games against plain value iteration over the engine's own states and transitions."""

from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
import pytest

from farkle_arena.engine import FACES, Move, legal_moves, new_game, play, score
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.tables import solve
from farkle_arena.wire import read_rules

LOST, WON = "lost", "won"
# Small triples keep the final round, in which turn points have no bound, to few states.
SMALL = {"dice": 3, "target": 200, "opening": 0, "scoring": {"three_of_a_kind": 150}}
OPTIONS = [
    {},
    {"opening": 150},
    {"opening": 150, "opening_bank": "must"},
    {"opening": 150, "opening_bank": "must", "hot_dice": "must_roll", "min_bank": 100},
    {"min_bank": 150},
    {"keep": "best"},
    {"hot_dice": "must_roll"},
    {"opening": 300, "target": 180},
    {"dice": 2, "scoring": {"no_score": 50, "single": {"1": 50}}},
]


@cache
def throws(rules, count):
    """One throw for each set of legal keeps, with its chance."""
    alike = defaultdict(list)
    for dice in product(FACES, repeat=count):
        alike[score(rules, dice).keeps].append(dice)
    return [(group[0], len(group) / 6**count) for group in alike.values()]


class Graph:
    """A node is a throw about to be made by seat 0. An edge is (node, whether the turn has passed)."""

    def __init__(self, rules, cap):
        self.cap, self.numbers, self.nodes, self.decisions = cap, {LOST: 0, WON: 1}, [], []
        self.edge(new_game(rules, "AA"), Move("roll", (), None, 0, 0, rules.dice, False))
        self.outcomes = []
        for number, (state, move) in enumerate(self.nodes, 2):  # The list grows as it is read.
            for dice, chance in throws(rules, move.throws):
                after = play(state, move, dice)[0]
                if after.phase == "keep":
                    edges = [self.edge(after, option) for option in legal_moves(after)]
                    self.decisions.append((after, edges))
                else:
                    edges = [self.next_turn(after)]
                self.outcomes.append((number, chance, edges))

    def edge(self, state, move):
        if move.type == "bank":
            return self.next_turn(play(state, move)[0])
        # More points change nothing once they top the closer, and little once they reach the cap.
        mover, rival = state.players
        enough = max(rival.score + 50 - mover.score, state.rules.opening, state.rules.min_bank)
        points = min(move.turn_points, self.cap if state.closer is None else enough)
        key = (state.players, state.closer, points, move.dice_left)
        if key not in self.numbers:
            self.numbers[key] = len(self.numbers)
            self.nodes.append((state, move._replace(turn_points=points)))
        return self.numbers[key], False

    def next_turn(self, state):
        if state.phase == "over":
            return self.numbers[LOST if state.winner else WON], False
        players = tuple(player._replace(farkles=0) for player in reversed(state.players))
        swapped = state._replace(players=players, current=0, closer=None if state.closer is None else 1)
        return self.edge(swapped, legal_moves(swapped)[0])[0], True

    def iterate(self):
        owners, chances, edges = zip(*self.outcomes, strict=True)
        owners, chances = np.array(owners), np.array(chances)
        targets, passed = np.array([edge for group in edges for edge in group]).T
        starts = np.cumsum([0, *map(len, edges[:-1])])
        values = np.zeros(len(self.numbers))
        while True:
            best = np.maximum.reduceat(np.where(passed, 1 - values[targets], values[targets]), starts)
            before, values = values, np.bincount(owners, chances * best)
            values[self.numbers[WON]] = 1
            if np.abs(values - before).max() < 1e-11:
                return values


def check(rules, cap, most_points):
    graph, coach = Graph(rules, cap), coach_for(rules, solve(rules))
    values = graph.iterate()
    assert coach.advise(new_game(rules, "AA")).actions[0][1] == pytest.approx(values[2], abs=2e-7)
    # Nearer the cap, the graph's own values are cut short.
    decisions = [
        (state, edges)
        for state, edges in graph.decisions
        if max(state.turn_points, state.players[1].score - rules.target) <= most_points
    ]
    assert len(decisions) >= 100
    for state, edges in decisions[:: len(decisions) // 500 + 1]:
        advice = coach.advise(state)
        expected = [1 - values[node] if passed else values[node] for node, passed in edges]
        found = dict(advice.actions)
        assert advice.exact
        errors = [abs(found[move] - value) for move, value in zip(legal_moves(state), expected, strict=True)]
        assert max(errors) < 2e-7, state


def test_three_dice_to_500():
    rules = read_rules({"dice": 3, "target": 500, "opening": 0, "ending": "first_to_target"})
    check(rules, cap=500, most_points=500)


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_first_to_target(options):
    check(
        read_rules(SMALL | {"target": 300, "ending": "first_to_target"} | options), cap=300, most_points=300
    )


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_final_round(options):
    check(read_rules(SMALL | options), cap=1500, most_points=200)
