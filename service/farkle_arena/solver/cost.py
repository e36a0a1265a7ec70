"""Which rules cost too much to play in a tournament, judged by counted work and never by a clock.

The count is for one game of `solver` against `max-score`, the players that compute most, and its grading.
"""

from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from farkle_arena.engine import Rules, first_bank

from . import coach, points
from .evaluator import Evaluator
from .hands import FREE
from .reach import chance_of_reaching
from .tables.shipped import preset_like
from .tables.solving import RAREST_BANK
from .throws import Throws, hardest_bank, throws_for

# The referee's limits.
MOST_TURNS = 1000  # Of both players together.
MOST_THROWS = 200  # In one turn.

# Two bots that never bank make a game of MOST_TURNS such turns, which every replay of it must go through.
LONGEST_TURN = 50

# Work is counted in about the microseconds of one core; tests.benchmarks.rules_cost checks how well.
MOST_WORK = 3_000_000
_WORK_A_THROW = 70  # Refereeing it, and valuing its moves.
_WORK_A_PASS = 80  # Setting up one turn's table.
_WORK_A_CELL = 0.002  # One node in one row of it.
_NODES_A_BANK = 10  # Valuing a bank takes about as long.
_GRADING = 0.3  # A turn solved side by side with others, as a share of one solved alone.
_BLOCKS_MET = 16  # The blocks of expected points that a game comes to need, from one origin.
_RARE = 1e-6  # A penalty with less chance than this in a turn changes nothing.
_HARD_BANKS = {
    "pits": ("a bank out of a pit", "Make the pits narrower"),
    "barrel": ("a bank from the barrel", "Move the barrel nearer to the target"),
}


class GameCost(NamedTuple):
    """An average game."""

    turns: float
    throws: float
    work: float


@lru_cache(maxsize=64)
def too_costly(rules: Rules) -> str | None:
    """Why a tournament cannot be played under these rules, and what to change; None if it can."""
    if preset_like(rules):
        return None
    longest = longest_turn(throws_for(rules, True))
    if longest > LONGEST_TURN:
        return (
            f"So few throws are a farkle that a turn can last {longest:.0f} throws on average, and the limit "
            f"is {LONGEST_TURN}. Let fewer faces score as singles."
        )
    evaluator = coach.coach_for(rules).evaluator
    needed, option = hardest_bank(rules)
    if chance_of_reaching(evaluator.throws, evaluator.table.reach, needed) < RAREST_BANK:
        bank, mend = _HARD_BANKS.get(option, ("a first bank", f"Lower {option}"))
        return (
            f"Fewer than one turn in {1 / RAREST_BANK:,.0f} reaches the {needed:,} points that {bank} needs, "
            f"so games would run to the turn limit. {mend}."
        )
    game = game_cost(evaluator, throws_for(rules, False))
    if game.work <= MOST_WORK:
        return None
    mend = "Lower the target or the penalties" if rules.has_penalties else "Lower the target"
    times = ceil(10 * game.work / MOST_WORK) / 10
    return (
        f"A game would last about {game.turns:,.0f} turns and {game.throws:,.0f} throws, with points counted "
        f"in steps of {evaluator.throws.divisor:,}. That is {times} times the work allowed for playing and "
        f"grading one. {mend}, or make all points multiples of a rounder number, none far above the rest."
    )


def game_cost(evaluator: Evaluator, for_points: Throws) -> GameCost:
    """`for_points` are the throws that `max-score` plays with."""
    rules, throws, stats = evaluator.rules, evaluator.throws, evaluator.stats
    turns = _turns_a_game(evaluator)
    # The longer a turn is played on, the likelier it is to end in a farkle.
    throws_a_turn = 2 + stats.farkle_chance * longest_turn(throws)
    to_goal = max(rules.target, first_bank(rules))
    rows = evaluator.rows_needed(to_goal, None if rules.ending == "first_to_target" else 0, coach.BLOCK)
    a_pass = _work_of_pass(throws, rows)
    # Where keeps are rounded to rows, no two decisions can share a table.
    passes_a_turn = throws_a_turn
    if throws.unrounded:
        passes_a_turn = min(passes_a_turn, 1 + stats.mean / throws.unit / coach.BLOCK)
    origins = for_points.unit // for_points.divisor
    if rules.finish == "exact" or points.depends_on_score(rules):  # Each score has its own blocks.
        origins *= throws.rows(rules.target)
    blocks = min(turns * throws_a_turn / 2, origins * _BLOCKS_MET)
    a_block = _work_of_pass(for_points, 3 * (2 * points.BLOCK + for_points.largest_keep_rows))
    a_turn = throws_a_turn * _WORK_A_THROW + (passes_a_turn / 2 + _GRADING) * a_pass
    return GameCost(turns, turns * throws_a_turn, turns * a_turn + blocks * a_block)


def _work_of_pass(throws: Throws, rows: int) -> float:
    banks_a_row = throws.rules.dice if throws.rules.piggyback else 1
    return _WORK_A_PASS + rows * (len(throws.tree.parent) + banks_a_row * _NODES_A_BANK) * _WORK_A_CELL


def _turns_waiting(evaluator: Evaluator) -> float:
    """The turns that it takes to get on the board, out of the middle of each pit, and off the barrel."""
    rules = evaluator.rules
    needs = [first_bank(rules), *[(end - start) // 2 for start, end in rules.pits]]
    if rules.barrel is not None:
        needs.append(rules.target - rules.barrel)
    chances = [chance_of_reaching(evaluator.throws, evaluator.table.reach, needed) for needed in needs]
    return sum(1 / max(chance, 1 / MOST_TURNS) for chance in chances)


def _turns_a_game(evaluator: Evaluator) -> float:
    """The turns of both players, who gain what a turn brings less what penalties take.

    Overtaking and knock-backs are left out, because they never lower the highest score.
    """
    rules, stats = evaluator.rules, evaluator.stats
    gain, penalty_chance = stats.mean, 0.0
    if streak := rules.farkle_streak:
        whole_run = stats.farkle_chance**streak.length
        penalty_chance = whole_run * (1 - stats.farkle_chance) / (1 - whole_run)
        mean_bank = stats.mean / (1 - stats.farkle_chance)
        gain -= (mean_bank if streak.penalty == "last_bank" else streak.penalty) * penalty_chance
    if crosses := rules.crosses:
        penalty_chance += stats.cross_chance / crosses.limit
        gain -= crosses.penalty * stats.cross_chance / crosses.limit
    if rules.full_farkle_penalty:
        full_farkle = float(evaluator.throws.tree.farkle[rules.dice])
        penalty_chance += full_farkle
        gain -= rules.full_farkle_penalty * full_farkle
    to_target = rules.target / gain if gain > 0 else inf
    if rules.floor is not None and _RARE < penalty_chance < 1:
        # At worst a penalty sends a player back to the floor, and the game waits for a run without one.
        clean_run = (1 - penalty_chance) ** (rules.target / stats.mean)
        to_target = min(to_target, (1 / clean_run - 1) / penalty_chance if clean_run else inf)
    most = 1 / max(float(evaluator.throws.tree.instant_win[rules.dice]), 1 / MOST_TURNS)
    return min(2 * (to_target + _turns_waiting(evaluator)), most)


def longest_turn(throws: Throws) -> float:
    """The mean number of throws in a turn of a player who never banks, and keeps so as to last."""
    tree, hands, thrown = throws.tree, len(throws.hands.all), throws.hands.thrown
    # Each node's choices of hand, as bits; a parent comes before its children.
    choices = [0]
    for parent, column in zip(tree.parent[1:].tolist(), tree.column[1:].tolist(), strict=True):
        choices.append(choices[parent] | 1 << (column - (thrown if column > thrown else FREE) - 1))
    kinds, kind_of = np.unique(choices, return_inverse=True)
    chances = np.zeros((hands, len(kinds)))
    for hand in range(1, hands + 1):
        nodes = slice(tree.first[hand], tree.first[hand + 1])
        chances[hand - 1] = np.bincount(kind_of[nodes], tree.chance[nodes], len(kinds))
    offered = kinds[:, None] >> np.arange(hands) & 1
    to_come = np.zeros(hands)
    for _ in range(MOST_THROWS):
        to_come = 1 + chances @ (offered * to_come).max(axis=1)
    return float(to_come[throws.rules.dice - 1])
