"""Every throw of a rule set, scored by the engine and grouped by the choices that it offers."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import gcd, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_arena.engine import SIDES, Dice, Move, Rules, ScoredThrow, score

from .hands import Choice, Hand, Hands
from .lanes import Floats
from .slices import Shared, Sliced

MAX_ROWS = 4096
_MAX_WORK = 2_000_000  # Rows times nodes: a few milliseconds.
_NODES_A_KEEP = 4  # Roughly; it spares building a tree only to measure it.
_LARGEST_KEEPS = 12  # A turn is all but certain to score less than this many of the largest keep.
_THROWS_A_SLICE = 16

Scored = list[list[tuple[ScoredThrow, int]]]  # Each hand's throws, with the ways in which they can fall.


class Tree(NamedTuple):
    """Groups of throws, each grown from the largest group within it, so that little is compared twice.

    A node adds one choice to its parent's; node 0 is the root, with none. A void throw is thrown again,
    so chances are among the others. What they leave of 1 is the chance of a supernova.
    """

    first: NDArray[np.int64]  # Throws of hand n have the nodes from first[n] up to first[n + 1].
    parent: NDArray[np.int32]
    gain: NDArray[np.int32]  # The rows that the node's own keep adds.
    column: NDArray[np.int32]  # The column that this keep leads to.
    chance: Floats  # Of a throw that offers exactly the node's choices.
    farkle: Floats  # By hand.
    instant_win: Floats  # By hand.


@dataclass(frozen=True, eq=False)
class Throws:
    """The throws of one rule set, with their points counted in rows of a turn's table."""

    rules: Rules
    divisor: int  # The greatest common divisor of all keeps' points.
    unit: int  # Points to a row.
    unrounded: bool  # Every keep is a whole number of rows, so nothing is rounded.
    max_rows: int  # As many as one pass can solve in a few milliseconds.
    largest_keep_rows: int  # The rows of the largest keep.
    tree: Tree
    hands: Hands
    smallest: list[Counter[float]]  # See `_smallest_keeps`.
    _choices: dict[tuple[int | None, ...], list[Choice]] = field(default_factory=dict)

    def rows(self, points: int) -> int:
        """The fewest rows that cover `points`."""
        return max(0, -(-points // self.unit))

    def choices(self, dice: Dice, sun_die: int | None) -> list[Choice]:
        """Where each keep of a throw leads. They are remembered, since grading asks for every throw's."""
        key = (sun_die, *sorted(dice))
        if (known := self._choices.get(key)) is None:
            known = self._choices[key] = self.hands.choices(score(self.rules, dice, sun_die), self.unit)
        return known

    def landing_row(self, room: int) -> float:
        """Where `room` more points, which may not be passed, lie: between rows if no keeps add up to them."""
        return max(room / self.unit, 0.5) if self.unrounded else max((room + self.unit // 2) // self.unit, 1)

    def farkle_probability(self, move: Move, room: int | None) -> float:
        """The chance that a move's one throw is a farkle. `room` is what `room_left` gives."""
        if not move.throws:
            return 0.0
        smallest = self.smallest[self.hands.number(move) - 1]
        ways = smallest[inf]
        if room is not None:
            ways = sum([count for points, count in smallest.items() if move.turn_points + points > room])
        return ways / int(SIDES**move.throws)


def hardest_bank(rules: Rules) -> tuple[int, str]:
    """The most points that a player can need before they may bank, and the option that asks for them."""
    needs = [(rules.min_bank, "min_bank"), (rules.opening, "opening")]
    needs += [(end - start, "pits") for start, end in rules.pits]
    if rules.barrel is not None:
        needs.append((rules.target - rules.barrel, "barrel"))
    return max(needs, key=lambda need: need[0])


def throws_for(rules: Rules, to_win: bool) -> Throws:
    return shared_throws(rules, to_win).result


@lru_cache(maxsize=64)
def shared_throws(rules: Rules, to_win: bool) -> Shared[Throws]:
    """The throws of a player who wants `to_win`, or else the most points."""
    return Shared(partial(_making_throws, rules, True) if to_win else partial(_throws_for_points, rules))


def _throws_for_points(rules: Rules) -> Sliced[Throws]:
    """Under most rules they are those of a player who wants to win."""
    same = yield from shared_throws(rules, True).making()
    span = _LARGEST_KEEPS * same.largest_keep_rows * same.unit + hardest_bank(rules)[0]
    if same.unrounded and span <= same.unit * same.max_rows:
        return same
    return (yield from _making_throws(rules, False))


def _making_throws(rules: Rules, to_win: bool) -> Sliced[Throws]:
    """The unit is the points' greatest common divisor, or a multiple where that would need too many rows.

    To a player who wants `to_win`, points far past the target are all alike, so a finer unit may fit.
    """
    scored: Scored = []
    keeps: set[tuple[Hand, int, int]] = set()
    hands = Hands(rules)
    for hand in hands.all:  # The list grows as it is read.
        scored.append([])
        for index, (throw, ways) in enumerate(hands.finding(hand)):
            if index % _THROWS_A_SLICE == 0:
                yield
            scored[-1].append((throw, ways))
            keeps.update((hand, keep.points, keep.dice_left) for keep in throw.keeps)
    smallest = list(map(_smallest_keeps, scored))
    points = [points for _, points, _ in keeps]
    divisor, span = gcd(*points), _LARGEST_KEEPS * max(points)
    span = (min(span, 3 * rules.target) if to_win else span) + hardest_bank(rules)[0]
    if span <= divisor * MAX_ROWS:
        tree = yield from _making_tree(hands, scored, divisor)
        max_rows = min(MAX_ROWS, _MAX_WORK // len(tree.parent))
        if span <= divisor * max_rows:
            return Throws(
                rules, divisor, divisor, True, max_rows, int(tree.gain.max()), tree, hands, smallest
            )
    else:
        max_rows = min(MAX_ROWS, _MAX_WORK // (_NODES_A_KEEP * len(keeps)))
    unit = divisor * -(-span // (divisor * max_rows))
    tree = yield from _making_tree(hands, scored, unit)
    return Throws(rules, divisor, unit, False, max_rows, int(tree.gain.max()), tree, hands, smallest)


def _smallest_keeps(throws: list[tuple[ScoredThrow, int]]) -> Counter[float]:
    """The ways in which a hand can fall, by the points of the smallest keep: infinite for a farkle."""
    smallest: Counter[float] = Counter()
    for throw, ways in throws:
        if not throw.special:
            smallest[throw.keeps[-1].points if throw.keeps else inf] += ways
    return smallest


def _making_tree(hands: Hands, scored: Scored, unit: int) -> Sliced[Tree]:
    nodes, chances, first, farkle, instant_win = [(0, 0, 0)], [0.0], [1, 1], [0.0], [0.0]
    for throws in scored:
        groups: Counter[frozenset[Choice]] = Counter()
        for index, (throw, ways) in enumerate(throws):
            if index % _THROWS_A_SLICE == 0:
                yield
            if not throw.special:
                groups[frozenset(hands.choices(throw, unit))] += ways
        all_ways = sum([ways for _, ways in throws])
        farkle.append(groups.pop(frozenset(), 0) / all_ways)
        instant_win.append(sum([ways for throw, ways in throws if throw.special == "instant_win"]) / all_ways)
        uses = Counter(choice for group in groups for choice in group)
        bits = {choice: 1 << index for index, (choice, _) in enumerate(uses.most_common())}
        node_of, grown = {0: 0}, [0]  # Sets of choices, as bits.
        for index, group in enumerate(sorted(groups, key=len)):
            if index % _THROWS_A_SLICE == 0:
                yield
            whole = sum(bits[choice] for choice in group)
            part = next(known for known in reversed(grown) if known & whole == known)
            for choice in sorted(group, key=bits.__getitem__):
                if part | bits[choice] not in node_of:
                    node_of[part | bits[choice]] = len(nodes)
                    nodes.append((node_of[part], *choice))
                    chances.append(0.0)
                part |= bits[choice]
            chances[node_of[whole]] = groups[group] / all_ways
            grown.append(whole)
        first.append(len(nodes))
    parent, gain, column = np.array(nodes, np.int32).T.copy()
    by_hand = np.array(farkle), np.array(instant_win)
    return Tree(np.array(first, np.int64), parent, gain, column, np.array(chances), *by_hand)
