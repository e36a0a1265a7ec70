"""The roster of a tournament or a ladder. It has a key of its own, since few readers may see it."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from .core.codec import encode
from .core.database import Command, Database
from .ladders.records import Ladder
from .tournaments.records import Tournament


class RosterItem(NamedTuple):
    """One person's label and personal code."""

    label: str
    code: str
    bot_id: str | None = None  # The bot that last entered with the code. It may since have left.


def saving_roster(holder: Ladder | Tournament, roster: Sequence[RosterItem] | None) -> Command:
    """The command that stores or removes a roster. The same commit must save its holder, which is edited."""
    if roster is None:
        holder.roster_bytes = 0
        return "UNLINK", holder.keys.roster
    packed = encode(roster)
    holder.roster_bytes = len(packed)
    return "SET", holder.keys.roster, packed


class Rosters:
    def __init__(self, database: Database) -> None:
        self._redis = database.redis

    def of(self, holder: Ladder | Tournament) -> list[RosterItem]:
        """In the order given. It is empty if there is no roster."""
        packed = self._redis.get(holder.keys.roster)
        return msgspec.json.decode(packed, type=list[RosterItem]) if packed else []
