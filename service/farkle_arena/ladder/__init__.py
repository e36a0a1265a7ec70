"""A ladder's matchmaking and ratings, as pure functions."""

from .comparison import Comparison, baseline, compare
from .matchmaker import HOUSE_MATCH, Candidate, candidate, next_due, next_matches
from .pace import MATCH_GAMES
from .ratings import capped
from .records import GAMES_TO_RANK, MAX_VERSIONS, House, Meeting, Rating, Sample, Totals, Version, new_house
from .results import after_house_match, after_match, retired
from .rows import Row, Status, counted_version, in_order, row

__all__ = [
    "GAMES_TO_RANK",
    "HOUSE_MATCH",
    "MATCH_GAMES",
    "MAX_VERSIONS",
    "Candidate",
    "Comparison",
    "House",
    "Meeting",
    "Rating",
    "Row",
    "Sample",
    "Status",
    "Totals",
    "Version",
    "after_house_match",
    "after_match",
    "baseline",
    "candidate",
    "capped",
    "compare",
    "counted_version",
    "in_order",
    "new_house",
    "next_due",
    "next_matches",
    "retired",
    "row",
]
