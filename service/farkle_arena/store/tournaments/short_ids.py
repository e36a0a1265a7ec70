"""Finds a tournament by the first digits of its id, which is all that its /join address has."""

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Database

_SCANNED_AT_ONCE = 1000


def find_by_digits(database: Database, digits: str) -> str | None:
    """The id of the one tournament that matches. One that has not ended is preferred to those that have."""
    for indexes in ((keys.SCHEDULED, keys.RUNNING), (keys.TOURNAMENT_ORDER,)):
        found: set[str] = {
            member.decode()
            for index in indexes
            for member, _ in database.redis.zscan_iter(index, f"tournament_{digits}*", count=_SCANNED_AT_ONCE)
        }
        if found:
            return found.pop() if len(found) == 1 else None
    return None
