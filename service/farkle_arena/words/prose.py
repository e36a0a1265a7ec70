"""Numbers, times and lists as a sentence has them."""

from collections.abc import Sequence
from datetime import datetime

NOTHING = "–"  # Stands for a figure that there is none of.


def in_words(count: int) -> str:
    """A count from two to six spelt out, and any other in figures."""
    return ("two", "three", "four", "five", "six")[count - 2] if 2 <= count <= 6 else f"{count:,}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.1f}".removesuffix(".0").replace("-", "−")


def points(value: float) -> str:
    return f"{number(value)} {'point' if value == 1 else 'points'}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def percent(share: float | None, digits: int = 1) -> str:
    return NOTHING if share is None else f"{share * 100:z.{digits}f}%".replace("-", "−")


def signed_percent(share: float) -> str:
    return ("+" if round(share * 100, 1) > 0 else "") + percent(share)


def cost(share: float) -> str:
    return percent(share) if share >= 0.0005 or not share else "under 0.1%"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def moment(rfc3339: str) -> str:
    return f"{datetime.fromisoformat(rfc3339):%d %b %Y, %H:%M} UTC".lstrip("0")
