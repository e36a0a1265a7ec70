"""Owners, as the admin sees them."""

from typing import Annotated, TypedDict

from farkle_arena.store.bots.owners import Holdings


class OwnerHoldingsView(TypedDict):
    id: Annotated[str, "`admin` for what the admin's token made."]
    bots: int
    tournaments: Annotated[int, "All that are kept, ended or not."]
    ladders: int
    storage: Annotated[int, "In bytes, by the estimate that the owner's quota uses."]


def holdings_view(holdings: Holdings) -> OwnerHoldingsView:
    return {
        "id": holdings.owner_id,
        "bots": holdings.bots,
        "tournaments": holdings.tournaments,
        "ladders": holdings.ladders,
        "storage": holdings.storage,
    }
