"""The stored form of an entrant's attendance. Its times are on Redis's clock, which is ours plus `offset`."""

from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from farkle_arena.bots.attendance import Attendance
from farkle_arena.store.core.codec import decode, encode
from farkle_arena.store.core.database import Command
from farkle_arena.store.core.keys import TournamentKeys

OVERDUE = b"overdue"  # In the hash of those away, in place of the time of the next practice call.
# The fields of `Attendance` that are stored unchanged. The rest are times, or last only as long as a job.
_PLAIN_FIELDS = ("failures", "proven", "mended_url", "stalled", "hung", "hang_ups")


class StoredAttendance(NamedTuple):
    attendance: Attendance
    last_chance_until: int  # The last match that is played without waiting for the entrant, or -1.


def read_attendance(
    redis: Any, own: TournamentKeys, entrant: int, attendance: Attendance, offset: float
) -> StoredAttendance:
    """`attendance` is that of an entrant that has not been called yet."""
    pipeline = redis.pipeline(transaction=False)
    pipeline.hmget(own.waited, entrant, f"{entrant}:record", f"{entrant}:given_up").hget(own.away, entrant)
    (waited, packed, given_up), away = pipeline.execute()
    attendance = replace(attendance, waited=float(waited or 0))
    if packed:
        fields = decode(packed)
        fields["called_at"] = -inf if fields["called_at"] is None else fields["called_at"] - offset
        attendance = replace(attendance, **fields)
    if away:
        attendance.away_until = 0.0 if away == OVERDUE else float(away) - offset
    return StoredAttendance(attendance, int(given_up or -1))


def keeping_attendance(own: TournamentKeys, entrant: int, attendance: Attendance, offset: float) -> Command:
    fields = {name: getattr(attendance, name) for name in _PLAIN_FIELDS}
    fields["called_at"] = None if attendance.called_at == -inf else attendance.called_at + offset
    return "HSET", own.waited, entrant, attendance.waited, f"{entrant}:record", encode(fields)


def giving_up(own: TournamentKeys, entrant: int, last_match: int) -> list[Command]:
    return [("HDEL", own.away, entrant), ("HSET", own.waited, f"{entrant}:given_up", last_match)]
