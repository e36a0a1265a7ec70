"""The scale that ratings are drawn on."""

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

from farkle_arena.http.web.bars import Axis
from farkle_arena.ladder.records import ANCHOR_RATING
from farkle_arena.views.ladder_entries import LadderVersionView
from farkle_arena.views.ladders import LadderRowView

_STEPS, _MOST_STEPS = (10, 20, 50, 100, 200, 500, 1000), 5
_WIDE = 100


class Scale(NamedTuple):
    axis: Axis
    ticks: range
    solver: float = ANCHOR_RATING

    @classmethod
    def around(cls, rated: Iterable[LadderRowView | LadderVersionView]) -> "Scale":
        """Round numbers around `solver` and these. A wide interval may be cut short."""
        ends = [ANCHOR_RATING - 20, ANCHOR_RATING + 1]
        for one in rated:
            if one["rating"] is not None and (interval := one["rating_interval"]):
                ends += interval if interval[1] - interval[0] <= _WIDE else [one["rating"]]
        step = next(step for step in _STEPS if max(ends) - min(ends) <= step * _MOST_STEPS)
        low, high = floor(min(ends) / step) * step, ceil(max(ends) / step) * step
        return cls(Axis(low, high), range(low, high + 1, step))
