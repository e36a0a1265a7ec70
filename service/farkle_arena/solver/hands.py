"""What a player can be about to throw. With standard dice that is just how many."""

from collections.abc import Iterator
from typing import NamedTuple

from farkle_arena.engine import MAX_DICE, Keep, Move, Rules, ScoredThrow, score

FREE = -1  # Plus a hand's number, the column of a turn's table in which a bank may be chosen.

Choice = tuple[int, int]  # The rows that a keep adds, and the column that it leads to.


class Hand(NamedTuple):
    dice: int
    sun_die: bool  # Whether that die is among them.
    flash: int | None  # The face that makes their throw void.


class Hands:
    """The hands of one rule set, numbered from 1. The first are the plain ones, each at its count of dice.

    A row of a turn's table holds each hand's value with a free choice, and then its value when thrown.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self._plain = rules, not rules.cubes.has_sun_die
        counts = range(1, rules.dice + 1)
        self.all = [Hand(dice, dice == rules.dice and not self._plain, None) for dice in counts]
        self._numbers = {hand: number for number, hand in enumerate(self.all, 1)}
        self.thrown = FREE + MAX_DICE  # Plus a hand's number, the column in which it is thrown.

    def finding(self, hand: Hand) -> Iterator[tuple[ScoredThrow, int]]:
        """Each throw of a hand that is not void, and its ways to fall. The hands they leave join `all`."""
        for dice, sun_die, ways in self.rules.cubes.throws(hand.dice, hand.sun_die):
            if hand.flash in dice:
                continue
            scored = score(self.rules, dice, sun_die)
            for keep in () if self._plain else scored.keeps:
                if (left := Hand(keep.dice_left, keep.sun_die_left, keep.flash)) not in self._numbers:
                    self.all.append(left)
                    self._numbers[left] = len(self.all)
                    self.thrown = FREE + max(MAX_DICE, len(self.all))
            yield scored, ways

    def number(self, left: Keep | Move) -> int:
        """The number of the hand that a keep or a move leaves."""
        if self._plain:
            return left.dice_left
        return self._numbers[Hand(left.dice_left, left.sun_die_left, left.flash)]

    def choices(self, scored: ScoredThrow, unit: int) -> list[Choice]:
        """Where each keep of a throw leads in a turn's table.

        A row is filled in the order of the hands. So however coarse the unit, only a keep that is sure to
        lead to an earlier hand may stay in its row.
        """
        return [
            (
                (keep.points + unit // 2) // unit or keep.hot_dice or not self._plain,
                (self.thrown if keep.must_roll else FREE) + self.number(keep),
            )
            for keep in scored.keeps
        ]
