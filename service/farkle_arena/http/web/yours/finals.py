"""The offer of a final between the best bots of a tournament or a ladder."""

from collections.abc import Sequence
from typing import NamedTuple

from farkle_arena.http.serving.context import settings
from farkle_arena.views.ladders import LadderRowView
from farkle_arena.views.standings import StandingView
from farkle_arena.wire import Json

USUAL_FINALISTS, MOST_FINALISTS = 4, 16


class Final(NamedTuple):
    """A round robin of the best bots, to create in one step."""

    terms: Json
    ranked_ids: list[str]  # Best first.
    sizes: list[int]  # How many of them may play.
    usual_size: int

    @property
    def size_options(self) -> list[tuple[int, int]]:
        return [(size, size) for size in self.sizes]


def final_of(
    rows: Sequence[StandingView | LadderRowView], terms: Json, fewest: int, most: int
) -> Final | None:
    """`rows` are best first. No size is offered that would part bots that share a rank."""
    sizes = [
        size
        for size in range(fewest, min(most, MOST_FINALISTS, settings().max_entrants) + 1)
        if size == len(rows) or rows[size - 1]["rank"] != rows[size]["rank"]
    ]
    if not sizes:
        return None
    usual = min(sizes, key=lambda size: abs(size - USUAL_FINALISTS))
    return Final(terms, [row["bot_id"] for row in rows], sizes, usual)


def name_with(name: str, suffix: str) -> str:
    """The name is cut short if the suffix would not fit after it."""
    longest = settings().max_name_length
    return (name.removesuffix(suffix)[: max(longest - len(suffix), 1)] + suffix)[:longest]
