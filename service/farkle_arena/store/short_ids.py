"""Finds a tournament or a ladder by the first digits of its id, which is all that its /join address has."""

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Database

_SCANNED_AT_ONCE = 1000


def find_by_digits(database: Database, digits: str) -> str | None:
    """The one id that matches. A tournament that has ended is found only if nothing else matches."""
    for indexes in ((keys.SCHEDULED, keys.RUNNING, keys.LADDER_ORDER), (keys.TOURNAMENT_ORDER,)):
        found: set[str] = {
            member.decode()
            for index in indexes
            for member, _ in database.redis.zscan_iter(index, f"*_{digits}*", count=_SCANNED_AT_ONCE)
        }
        if found:
            return found.pop() if len(found) == 1 else None
    return None
