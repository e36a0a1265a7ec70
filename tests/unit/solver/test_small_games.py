"""Small games against plain value iteration over the engine's own states and transitions."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

from farkle_arena.engine import SIDES, legal_moves, new_game, play, score
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.tables.shipped import solve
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


HOUSE_RULES = [
    {"toxic": [[1, 5]]},
    {"instant_win": [[2, 2], [1, 1, 1]], "toxic": [[5, 5]]},
    {"instant_win": [[3, 4]], "opening": 150, "opening_bank": "must", "min_bank": 100},
    {"finish": "exact", "target": 300},
    {"finish": "exact", "target": 400, "opening": 150, "min_bank": 100, "hot_dice": "must_roll"},
    {"finish": "exact", "target": 400, "opening": 150, "opening_bank": "must", "toxic": [[1, 5]]},
]

CUSTOM = [{"dice": [2, 3], "points": 100}, {"dice": [1, 5], "points": 200}]
BANK_RULES = [
    {"scoring": {"three_of_a_kind": 150, "custom": CUSTOM}},
    {"after_set": "must_roll"},
    {"pits": [[100, 250], [300, 400]]},
    {"pits": [[0, 175]], "opening_bank": "must"},
    {"barrel": 250},
    {"dump_truck": 250},
    {"overtake_penalty": 100},
    {"pits": [[100, 200]], "barrel": 300, "dump_truck": 200, "overtake_penalty": 50},
]


@cache
def throws(rules, count, with_sun_die, flash):
    """One throw for each thing that can come of it, with its chance."""
    alike = defaultdict(list)
    for throw in rules.cubes.throws(count, with_sun_die):
        scored = score(rules, throw.dice, throw.sun_die)
        alike["void" if flash in throw.dice else (scored.keeps, scored.special)].append(throw)
    return [(group[0], sum(throw.ways for throw in group) / SIDES**count) for group in alike.values()]


class Graph:
    """A node is a throw about to be made by seat 0. An edge is (node, whether the turn has passed)."""

    def __init__(self, rules, cap):
        self.cap, self.numbers, self.nodes, self.decisions = cap, {LOST: 0, WON: 1}, [], []
        self.banks = {}
        self.edge(start := new_game(rules, "AA"), legal_moves(start)[0])
        self.outcomes = []
        for number, (state, move) in enumerate(self.nodes, 2):  # The list grows as it is read.
            for throw, chance in throws(rules, move.throws, move.sun_die_left, move.flash):
                after = play(state, move, throw.dice, throw.sun_die)[0]
                if after.phase == "keep":
                    edges = [self.edge(after, option) for option in legal_moves(after)]
                    self.decisions.append((after, edges))
                else:
                    edges = [self.next_turn(after)]
                self.outcomes.append((number, chance, edges))

    def edge(self, state, move):
        if move.type == "bank":
            # Many keeps lead to the same bank, which is slow to play.
            key = state.players, state.closer, state.first, move.turn_points, move.dice_left
            if key not in self.banks:
                self.banks[key] = self.next_turn(play(state, move)[0])
            return self.banks[key]
        # More points change nothing once they top the closer for good, and little once they reach the cap.
        rules, (mover, rival) = state.rules, state.players
        enough = max(rival.score + 50 - mover.score, rules.opening, rules.min_bank)
        open_ended = state.closer is None or rules.ending == "last_licks" or rules.finish == "exact"
        points = min(move.turn_points, self.cap if open_ended else enough)
        key = (
            state.players,
            state.closer,
            state.first,
            points,
            move.dice_left,
            move.sun_die_left,
            move.flash,
        )
        if key not in self.numbers:
            self.numbers[key] = len(self.numbers)
            self.nodes.append((state, move._replace(turn_points=points)))
        return self.numbers[key], False

    def next_turn(self, state):
        if state.phase == "over":
            return self.numbers[LOST if state.winner else WON], False
        # Last licks raise both scores without bound, and ask only for the difference.
        rules, lowered = state.rules, 0
        if state.closer is not None and rules.ending == "last_licks" and rules.finish == "reach":
            lowered = state.players[1].score - rules.target if state.players[1].on_board else 0
        players = tuple(
            player._replace(farkles=0, score=player.score - lowered) for player in reversed(state.players)
        )
        first, closer = None if state.first is None else 1 - state.first, None if state.closer is None else 1
        swapped = state._replace(players=players, current=0, closer=closer, first=first)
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
    for state, edges in decisions[:: len(decisions) // 200 + 1]:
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


@pytest.mark.parametrize("options", HOUSE_RULES, ids=str)
def test_house_rules(options):
    rules = read_rules(SMALL | {"target": 300, "ending": "first_to_target"} | options)
    check(rules, cap=rules.target, most_points=rules.target)


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        ("final_round", HOUSE_RULES[2]),
        ("final_round", HOUSE_RULES[3]),
        ("equal_turns", OPTIONS[3]),
        ("equal_turns", HOUSE_RULES[4]),
        ("last_licks", OPTIONS[3]),
        ("last_licks", HOUSE_RULES[1]),
        ("last_licks", HOUSE_RULES[5]),
    ],
    ids=str,
)
def test_endings(ending, options):
    check(read_rules(SMALL | {"ending": ending} | options), cap=1500, most_points=200)


@pytest.mark.parametrize("options", BANK_RULES, ids=str)
def test_rules_about_banks(options):
    check(read_rules(SMALL | {"target": 400, "ending": "first_to_target"} | options), 400, 400)


@pytest.mark.parametrize(
    "options",
    [
        {"ending": "final_round"},
        {"ending": "last_licks", "overtake_penalty": 0},
        {"finish": "exact"},
    ],
    ids=str,
)
def test_rules_about_banks_with_other_endings(options):
    together = {"pits": [[50, 150]], "barrel": 150, "dump_truck": 100, "overtake_penalty": 50}
    check(read_rules(SMALL | together | {"after_set": "must_roll"} | options), cap=1200, most_points=200)


def test_cosmic_dice():
    rules = read_rules({"base": "cosmic-wimpout", "target": 20, "opening": 15, "ending": "first_to_target"})
    check(rules, cap=20, most_points=20)
