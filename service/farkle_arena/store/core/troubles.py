"""What can be wrong with Redis, each as a refusal that names it. None quotes the URL or Redis's own words."""

from redis.exceptions import (
    AuthenticationError,
    NoPermissionError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisError,
)

from .errors import Unavailable


class Unusable(Unavailable):
    """Redis answers, but whoever runs the arena must change something before it can be used."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail, retry_after=60)


class WrongFormat(Unusable):
    def __init__(self, found: bytes, newest: int) -> None:
        detail = (
            f"Redis holds data of format {found.decode(errors='replace')}, and this release reads up to "
            f"format {newest}. Run the release that wrote it, or a later one. Nothing was changed."
        )
        super().__init__("wrong_storage_format", detail)


class TooOld(Unusable):
    def __init__(self, found: str, oldest: tuple[int, int]) -> None:
        detail = f"Redis is version {found}, and the arena needs {oldest[0]}.{oldest[1]} or later."
        super().__init__("storage_too_old", detail)


class Evicting(Unusable):
    def __init__(self, policy: str) -> None:
        detail = (
            f"Redis's maxmemory-policy is {policy}, so it would silently delete tokens, bots and tournaments "
            "when it is full. Set `maxmemory-policy noeviction` in its configuration or its host's dashboard."
        )
        super().__init__("storage_evicts", detail)


def not_answering() -> Unavailable:
    detail = "The arena's Redis is not answering. Try again shortly; scoring and refereeing still work."
    return Unavailable("storage_unavailable", detail, retry_after=2)


def out_of_memory() -> Unavailable:
    detail = (
        "Redis is out of memory, so nothing new can be saved. "
        "Delete a tournament to make room, or have the arena's admin raise its memory limit."
    )
    return Unavailable("storage_full", detail, retry_after=60)


def cause_of(error: RedisError) -> Unavailable | None:
    """Why Redis refused, if it said. Before 7.0, it wraps a script's error in words of its own."""
    said = str(error)
    if isinstance(error, OutOfMemoryError) or "maxmemory" in said:
        return out_of_memory()
    if isinstance(error, AuthenticationError):
        detail = "Redis refused the arena's password, or wants one. Correct it in FARKLE_REDIS_URL."
        return Unusable("storage_password", detail)
    if isinstance(error, NoPermissionError):
        detail = "Redis does not let the user in FARKLE_REDIS_URL run the arena's commands. Widen its ACL."
        return Unusable("storage_permission", detail)
    if isinstance(error, ReadOnlyError) or "READONLY" in said:
        detail = "Redis is a read-only replica and takes no changes. Point FARKLE_REDIS_URL at its primary."
        return Unusable("storage_read_only", detail)
    if "MISCONF" in said:
        detail = (
            "Redis cannot write to its disk, which is probably full, so it takes no changes. "
            "Free some space there; Redis's log has the error."
        )
        return Unavailable("storage_disk_full", detail, retry_after=60)
    if said == "No connection available.":  # From the pool, whose connections are all in use.
        return Unavailable("busy", "Too many requests are waiting for Redis. Try again.", retry_after=1)
    return None
