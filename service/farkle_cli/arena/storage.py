"""What each command does when Redis cannot be used."""

import logging
import socket
import time
from collections.abc import Callable

import click
from redis.exceptions import RedisError

from farkle_arena.settings import redis_variable
from farkle_arena.store.core.database import Database
from farkle_arena.store.core.errors import Unavailable
from farkle_arena.store.core.health import Health
from farkle_arena.store.core.redis_errors import Unusable, WrongFormat, cause_of
from farkle_arena.system.logs import log


def _log_warning(warning: str) -> None:
    log("redis_unsafe", logging.WARNING, hint=warning)


def _check(redis_url: str, warn: Callable[[str], None] = _log_warning) -> Unavailable | None:
    """What keeps Redis from being used. If nothing does, `warn` is told of what puts its data at risk."""
    database = Database(redis_url)
    try:
        database.check_writable()
        for warning in Health(database).warnings():
            warn(warning)
    except Unavailable as refusal:
        return refusal
    except RedisError as error:
        return cause_of(error) or _not_answering(error)
    finally:
        database.redis.close()
    return None


def _not_answering(error: RedisError) -> Unavailable:
    """The store's own words for an absent Redis are meant for the API's clients, and this is the admin."""
    cause = error.__context__
    if isinstance(cause, ConnectionRefusedError | socket.gaierror):
        hint = f"{cause.strerror}. Check the URL's host and port, and that Redis is running."
    elif isinstance(cause, FileNotFoundError | PermissionError):
        hint = f"{cause.strerror}. Check the socket or the certificate file that the URL names."
    else:
        hint = "Check the URL's host and port. It must begin with rediss:// for TLS, and redis:// without."
    return Unavailable("storage_unavailable", f"No Redis answers at {redis_variable()}. {hint}")


def _log(refusal: Unavailable) -> None:
    log("redis_unavailable", logging.WARNING, cause=refusal.code, hint=refusal.detail)


def require_redis(redis_url: str) -> None:
    """For `up`, which someone is watching: any refusal ends it."""
    if refusal := _check(redis_url, lambda warning: click.echo(f"Warning: {warning}", err=True)):
        raise click.ClickException(refusal.detail)


def look_at_redis(redis_url: str) -> None:
    """For `serve`, which scores and referees without Redis: only another release's data ends it."""
    refusal = _check(redis_url)
    if isinstance(refusal, WrongFormat):
        raise click.ClickException(refusal.detail)
    if refusal:
        _log(refusal)


def wait_for_redis(redis_url: str, stopping: Callable[[], bool]) -> None:
    """For workers and schedulers, which may start before Redis does."""
    said = None
    while not stopping() and (refusal := _check(redis_url)):
        if isinstance(refusal, Unusable):
            raise click.ClickException(refusal.detail)
        if refusal.code != said:
            _log(refusal)
            said = refusal.code
        time.sleep(0.5)
