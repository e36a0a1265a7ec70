"""Stored times are seconds since the epoch; shown ones are RFC 3339."""

from datetime import UTC, datetime
from typing import NewType, overload

Timestamp = NewType("Timestamp", str)


@overload
def rfc3339(seconds: float) -> Timestamp: ...
@overload
def rfc3339(seconds: float | None) -> Timestamp | None: ...
def rfc3339(seconds: float | None) -> Timestamp | None:
    if seconds is None:
        return None
    moment = datetime.fromtimestamp(seconds, UTC)
    return Timestamp(moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"))
