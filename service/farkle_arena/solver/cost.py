"""Which rules cost too much to play in a tournament, judged by counted work and never by a clock.

The count is for one game of `solver` against `max-score`, the players that compute most, and its grading.
"""

from functools import lru_cache
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from farkle_arena.engine import Rules

from . import coach, points
from .hands import FREE
from .outlook import Outlook
from .tables.shipped import preset_like
from .tables.solving import RAREST_BANK
from .throws import Throws, first_bank, throws_for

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
    outlook = coach.coach_for(rules).outlook
    if _opening_chance(outlook) < RAREST_BANK:
        key = "opening" if rules.opening > rules.min_bank else "min_bank"
        return (
            f"Fewer than one turn in {1 / RAREST_BANK:,.0f} reaches the {first_bank(rules, False):,} points "
            f"that a first bank needs, so games would run to the turn limit. Lower {key}."
        )
    game = game_cost(outlook, throws_for(rules, False))
    if game.work <= MOST_WORK:
        return None
    mend = "Lower the target or the penalties" if rules.has_penalties else "Lower the target"
    times = ceil(10 * game.work / MOST_WORK) / 10
    return (
        f"A game would last about {game.turns:,.0f} turns and {game.throws:,.0f} throws, with points counted "
        f"in steps of {outlook.throws.divisor:,}. That is {times} times the work allowed for playing and "
        f"grading one. {mend}, or make all points multiples of a rounder number, none far above the rest."
    )


def game_cost(outlook: Outlook, for_points: Throws) -> GameCost:
    """`for_points` are the throws that `max-score` plays with."""
    rules, throws, pace = outlook.rules, outlook.throws, outlook.pace
    turns = _turns_a_game(outlook)
    # The longer a turn is played on, the likelier it is to end in a farkle.
    throws_a_turn = 2 + pace.farkle_chance * longest_turn(throws)
    to_goal = max(rules.target, first_bank(rules, False))
    rows = outlook.rows_needed(to_goal, None if rules.ending == "first_to_target" else 0, coach.BLOCK)
    a_pass = _work_of_pass(throws, rows)
    # Where keeps are rounded to rows, no two decisions can share a table.
    passes_a_turn = throws_a_turn
    if throws.fine:
        passes_a_turn = min(passes_a_turn, 1 + pace.mean / throws.unit / coach.BLOCK)
    origins = for_points.unit // for_points.divisor
    if rules.finish == "exact":  # Each score has its own.
        origins *= throws.rows(rules.target)
    blocks = min(turns * throws_a_turn / 2, origins * _BLOCKS_MET)
    a_block = _work_of_pass(for_points, 3 * (2 * points.BLOCK + for_points.longest_climb))
    a_turn = throws_a_turn * _WORK_A_THROW + (passes_a_turn / 2 + _GRADING) * a_pass
    return GameCost(turns, turns * throws_a_turn, turns * a_turn + blocks * a_block)


def _work_of_pass(throws: Throws, rows: int) -> float:
    banks_a_row = throws.rules.dice if throws.rules.piggyback else 1
    return _WORK_A_PASS + rows * (len(throws.tree.parent) + banks_a_row * _NODES_A_BANK) * _WORK_A_CELL


def _opening_chance(outlook: Outlook) -> float:
    """The best chance that a turn puts a player on the board."""
    return float(outlook.table.chase[0, 0])


def _turns_a_game(outlook: Outlook) -> float:
    """The turns of both players, who gain what a turn brings less what penalties take."""
    rules, pace = outlook.rules, outlook.pace
    gain, penalty_chance = pace.mean, 0.0
    if streak := rules.farkle_streak:
        whole_run = pace.farkle_chance**streak.length
        penalty_chance = whole_run * (1 - pace.farkle_chance) / (1 - whole_run)
        gain -= streak.penalty * penalty_chance
    if crosses := rules.crosses:
        penalty_chance += pace.cross_chance / crosses.limit
        gain -= crosses.penalty * pace.cross_chance / crosses.limit
    if rules.full_farkle_penalty:
        full_farkle = float(outlook.throws.tree.farkle[rules.dice])
        penalty_chance += full_farkle
        gain -= rules.full_farkle_penalty * full_farkle
    to_target = rules.target / gain if gain > 0 else inf
    if rules.floor is not None and _RARE < penalty_chance < 1:
        # At worst a penalty sends a player back to the floor, and the game waits for a run without one.
        clean_run = (1 - penalty_chance) ** (rules.target / pace.mean)
        to_target = min(to_target, (1 / clean_run - 1) / penalty_chance if clean_run else inf)
    most = 1 / max(float(outlook.throws.tree.instant_win[rules.dice]), 1 / MOST_TURNS)
    return min(2 * (to_target + 1 / max(_opening_chance(outlook), 1 / MOST_TURNS)), most)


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
