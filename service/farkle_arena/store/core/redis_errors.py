"""What can be wrong with Redis, each as a refusal that names it. None quotes the URL or Redis's own words."""

import re
import ssl

from redis.exceptions import (
    AuthenticationError,
    NoPermissionError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisError,
)

from .errors import Unavailable

ACL_RULES = "~farkle:* ~rq:* &farkle:* +@all -@dangerous +info"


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


class NotOneServer(Unusable):
    def __init__(self, mode: str) -> None:
        detail = (
            "The Redis URL leads to a Sentinel, which holds no data. Give the address of its primary, which "
            "`SENTINEL GET-MASTER-ADDR-BY-NAME` prints."
            if mode == "sentinel"
            else "The Redis URL leads to a cluster, and the arena needs all its keys on one server. "
            "Use a Redis with `cluster-enabled no`."
        )
        super().__init__("storage_not_one_server", detail)


class MissingCommand(Unusable):
    def __init__(self, name: str) -> None:
        detail = (
            f"Redis has the command {name} disabled or renamed, and the arena needs it. "
            "Remove its `rename-command` line, or enable it in the host's dashboard."
        )
        super().__init__("storage_command_missing", detail)


class Denied(Unusable):
    def __init__(self, what: str) -> None:
        detail = f"Redis's ACL denies the arena's user {what}. Give that user the rules `{ACL_RULES}`."
        super().__init__("storage_permission", detail)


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
        detail = "Redis refused the arena's password, or wants one. Correct it in the Redis URL."
        return Unusable("storage_password", detail)
    if isinstance(error, NoPermissionError):
        command = re.search(r"to run the '([a-z|]+)' command", said)
        return Denied(f"the command {command[1].upper()}" if command else "a key or a channel that it needs")
    if command := re.match(r"unknown command ['`](\w+)", said):
        return MissingCommand(command[1].upper())
    if "DB index is out of range" in said or "SELECT is not allowed" in said:
        detail = "Redis has no database with the number at the end of the Redis URL. End the URL with /0."
        return Unusable("storage_no_database", detail)
    if isinstance(error.__context__, ssl.SSLCertVerificationError):
        return _untrusted(error.__context__)
    if isinstance(error, ReadOnlyError) or "READONLY" in said:
        detail = "Redis is a read-only replica and takes no changes. Point the Redis URL at its primary."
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


def _untrusted(error: ssl.SSLCertVerificationError) -> Unusable:
    if "mismatch" in error.verify_message:
        detail = (
            "Redis's TLS certificate is for another host name. Use that name in the Redis URL, "
            "or add `ssl_check_hostname=false` to the URL's query."
        )
    else:
        detail = (
            f"Redis's TLS certificate is not trusted: {error.verify_message}. Add `?ssl_ca_certs=FILE` to "
            "the Redis URL, where FILE holds the certificate's authority. If your host offers no such file, "
            "`?ssl_cert_reqs=none` encrypts without checking the certificate."
        )
    return Unusable("storage_certificate", detail)
