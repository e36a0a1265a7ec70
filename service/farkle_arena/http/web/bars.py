"""The scale that intervals are drawn on."""

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

from farkle_arena.views.standings import StandingView


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, rows: Iterable[StandingView], seats: Iterable[int] = ()) -> "Axis":
        """Whole tenths around every interval, and an even share at each size of table. Both bars share it."""
        intervals = [one for row in rows for one in (row["win_rate_interval"], row["skill_interval"]) if one]
        ends = [end for interval in intervals for end in interval]
        ends += [1 / count + margin for count in {*seats} or {2} for margin in (-0.1, 0.1)]
        return cls(max(floor(min(ends) * 10) / 10, 0), min(ceil(max(ends) * 10) / 10, 1))

    def at(self, share: float) -> float:
        """In percent of the bar's width. Skill is an estimate, and can fall off either end."""
        return round(100 * min(max((share - self.low) / (self.high - self.low), 0), 1), 1)
