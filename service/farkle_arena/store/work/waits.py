"""How long a running tournament has waited for its absent entrants, as `attendance` stores it."""

from farkle_arena.store.core.database import Database
from farkle_arena.store.tournaments.records import Tournament

from .attendance import OVERDUE


def patience_left(database: Database, tournament: Tournament, patience: float) -> dict[int, float]:
    """The seconds that each absent entrant has left, by its index among the entrants.

    Every bot is listed as away until its first practice call, so one that has cost no time is left out.
    """
    own = tournament.keys
    away = database.redis.hgetall(own.away)
    if not away:
        return {}
    spent = database.redis.hmget(own.waited, list(away))
    return {
        int(entrant): 0.0 if until == OVERDUE else max(patience - float(waited), 0.0)
        for (entrant, until), waited in zip(away.items(), spent, strict=True)
        if until == OVERDUE or float(waited or 0)
    }
