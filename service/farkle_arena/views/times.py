"""Stored times are seconds since the epoch; shown ones are RFC 3339."""

from datetime import UTC, datetime


def rfc3339(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
