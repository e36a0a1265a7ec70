"""The stored form of an entrant's attendance. Its times are on Redis's clock, which is ours plus `offset`."""

from math import inf
from typing import Any, NamedTuple

import orjson

from farkle_arena.bots.attendance import Attendance

from .database import Command
from .keys import TournamentKeys

OVERDUE = b"overdue"  # In the hash of those away, in place of the time of the next practice call.


class StoredAttendance(NamedTuple):
    attendance: Attendance
    last_chance_until: int  # The last match that is played without waiting for the entrant, or -1.


def read_attendance(
    redis: Any, own: TournamentKeys, entrant: int, attendance: Attendance, offset: float
) -> StoredAttendance:
    """Fills in `attendance`, which has only its patience so far."""
    pipeline = redis.pipeline(transaction=False)
    pipeline.hmget(own.waited, entrant, f"{entrant}:record", f"{entrant}:given_up").hget(own.away, entrant)
    (waited, packed, given_up), away = pipeline.execute()
    attendance.waited = float(waited or 0)
    if packed:
        record = orjson.loads(packed)
        attendance.called_at = -inf if record["called_at"] is None else record["called_at"] - offset
        attendance.failures, attendance.proven = record["failures"], record["proven"]
        attendance.mended_url = record["mended_url"]
        attendance.stalled = record.get("stalled", False)
        attendance.hung = record.get("hung", False)
        attendance.hang_ups = record.get("hang_ups", 0)
    if away:
        attendance.away_until = 0.0 if away == OVERDUE else float(away) - offset
    return StoredAttendance(attendance, int(given_up or -1))


def keeping_attendance(own: TournamentKeys, entrant: int, attendance: Attendance, offset: float) -> Command:
    record = {
        "called_at": None if attendance.called_at == -inf else attendance.called_at + offset,
        "failures": attendance.failures,
        "proven": attendance.proven,
        "mended_url": attendance.mended_url,
        "stalled": attendance.stalled,
        "hung": attendance.hung,
        "hang_ups": attendance.hang_ups,
    }
    return "HSET", own.waited, entrant, attendance.waited, f"{entrant}:record", orjson.dumps(record)


def giving_up(own: TournamentKeys, entrant: int, last_match: int) -> list[Command]:
    return [("HDEL", own.away, entrant), ("HSET", own.waited, f"{entrant}:given_up", last_match)]
