"""Rounds the figures of standings, any of which may be missing."""

from .fits import Interval


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def rounded_ends(interval: Interval | None, digits: int) -> Interval | None:
    return interval and (round(interval[0], digits), round(interval[1], digits))
