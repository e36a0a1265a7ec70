"""The limit on how often something may be done, across all processes."""

from farkle_arena.store import Store
from farkle_arena.store.core.errors import TooOften

MINUTE, HOUR = 60, 3600


def limit_rate(
    store: Store, what: str, most: int, seconds: int, rule: str, code: str = "rate_limited"
) -> None:
    """Count one more of `what`, and refuse it if that makes more than `most` in this minute or hour.

    `rule` is the limit in words.
    """
    count, left = store.meters.count(what, seconds)
    if count > most:
        raise TooOften(code, f"{rule} Try again in {left} s.", retry_after=left)
