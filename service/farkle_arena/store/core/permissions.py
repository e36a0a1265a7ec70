"""Whether Redis allows the commands, keys and channels that the arena and RQ use.

Without this check an arena would start, and then fail only when a worker first needs what is denied.
"""

from typing import Any

from redis.exceptions import NoPermissionError, ResponseError

from . import keys
from .redis_errors import Denied, MissingCommand

_KEY, _RQ_KEY = keys.PROBE, "rq:probe"
# One command of each ACL category that is used, and those that hosts are known to disable.
_COMMANDS: tuple[tuple[str | int, ...], ...] = (
    ("TIME",),
    ("EVALSHA", "0" * 40, 0),
    ("SCRIPT LOAD", ""),
    ("UNLINK", _KEY),
    ("EXPIRE", _KEY, 1),
    ("SCAN", 0),
    ("GET", _KEY),
    ("HSET", _KEY, "field", 1),
    ("BLPOP", _KEY, 1),
    ("SADD", _KEY, 1),
    ("ZADD", _KEY, 1, 1),
    ("XADD", _RQ_KEY, "*", "field", 1),
    ("PUBLISH", keys.DELETED_BOTS_CHANNEL, ""),
    ("PUBLISH", keys.polls_channel("probe"), ""),
    ("SUBSCRIBE", keys.DELETED_BOTS_CHANNEL),
)


def check_permissions(redis: Any) -> None:
    """Redis checks each command as it is queued in a transaction. The transaction is then discarded."""
    connection = redis.connection_pool.get_connection()
    try:
        connection.send_command("MULTI")
        _check_reply(connection, ("MULTI",))
        connection.send_packed_command(connection.pack_commands(_COMMANDS))
        for command in _COMMANDS:
            _check_reply(connection, command)
    finally:
        connection.disconnect()  # This discards the transaction, and any replies that were not read.
        redis.connection_pool.release(connection)


def _check_reply(connection: Any, command: tuple[str | int, ...]) -> None:
    name = str(command[0])
    try:
        connection.read_response()
    except NoPermissionError as error:
        raise Denied(_what_is_denied(str(error), command)) from None
    except ResponseError as error:
        if "unknown command" in str(error):
            raise MissingCommand(name) from None
        # A Redis that is full or a replica refuses to queue writes, and other checks report that.
        if name == "MULTI":
            raise


def _what_is_denied(said: str, command: tuple[str | int, ...]) -> str:
    if "permissions to access" not in said:
        return f"the command {command[0]}"
    if "channel" in said:
        return "the channels farkle:*"
    return "RQ's keys, rq:*" if _RQ_KEY in command else "the keys farkle:*"
