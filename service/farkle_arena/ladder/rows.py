"""A ladder's rows, and their order."""

from collections.abc import Iterable
from itertools import chain
from typing import Literal, NamedTuple

from farkle_arena.rating.solver_likeness import GradedGames, plays_like_solver

from .records import ANCHOR, Version

Status = Literal["provisional", "ranked", "paused"]


class Row(NamedTuple):
    rank: int | None  # Only a ranked version has one. It keeps the rank while its bot is paused.
    bot_id: str
    version: str
    status: Status
    games: int
    rating: float | None
    rating_interval: tuple[float, float] | None
    error_rate: float | None
    plays_like_solver: bool = False


def counted_version(latest_first: Iterable[Version]) -> Version:
    """The version that counts on an organiser's ladder: the latest that is ranked, or else the present."""
    versions = iter(latest_first)
    present = next(versions)
    return next((version for version in chain([present], versions) if version.status == "ranked"), present)


def row(bot_id: str, version: Version) -> Row:
    """A version's row, without a rank. Ratings are to a tenth, so no unseen difference decides one."""
    value = interval = None
    if rating := version.rating:
        value, interval = round(rating.value, 1), (round(rating.interval[0], 1), round(rating.interval[1], 1))
    met = (meeting.totals for meeting in version.meetings)
    likeness = plays_like_solver(GradedGames(one.games, one.decisions, one.errors, one.skill) for one in met)
    games, error_rate = version.totals.games, version.totals.error_rate
    return Row(None, bot_id, version.label, version.status, games, value, interval, error_rate, likeness)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """Ranked versions, then provisional ones, each by rating. Equal ratings share a rank."""
    ranks: dict[float | None, int] = {}
    return [
        each._replace(rank=ranks.setdefault(each.rating, place) if each.status == "ranked" else None)
        for place, each in enumerate(sorted(rows, key=_order), 1)
    ]


def _order(each: Row) -> tuple[bool, bool, float, bool, str]:
    """`solver` is listed before the bots that equal it."""
    rating = each.rating
    return each.status != "ranked", rating is None, -(rating or 0.0), each.bot_id != ANCHOR, each.bot_id
