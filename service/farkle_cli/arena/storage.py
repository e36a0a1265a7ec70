"""What each command does about trouble with Redis."""

import logging
import time
from collections.abc import Callable

import click
from redis.exceptions import RedisError

from farkle_arena.store.core.database import Database
from farkle_arena.store.core.errors import Unavailable
from farkle_arena.store.core.health import Health
from farkle_arena.store.core.redis_errors import Unusable, WrongFormat
from farkle_arena.system.logs import log


def _log_warning(warning: str) -> None:
    log("redis_unsafe", logging.WARNING, hint=warning)


def _trouble_with(redis_url: str, warn: Callable[[str], None] = _log_warning) -> Unavailable | None:
    """What keeps Redis from being used. If nothing does, `warn` is told of what puts its data at risk."""
    database = Database(redis_url)
    try:
        database.check_writable()
        for warning in Health(database).warnings():
            warn(warning)
    except Unavailable as trouble:
        return trouble
    except RedisError as error:
        return database.explain(error)
    finally:
        database.redis.close()
    return None


def _words(trouble: Unavailable) -> str:
    """A refusal's own words for an absent Redis are meant for the API's clients."""
    return (
        "No Redis answers at FARKLE_REDIS_URL." if trouble.code == "storage_unavailable" else trouble.detail
    )


def _log(trouble: Unavailable) -> None:
    log("redis_unavailable", logging.WARNING, cause=trouble.code, hint=_words(trouble))


def require_redis(redis_url: str) -> None:
    """For `up`, which someone is watching: any trouble ends it."""
    if trouble := _trouble_with(redis_url, lambda warning: click.echo(f"Warning: {warning}", err=True)):
        raise click.ClickException(f"{_words(trouble)} Without FARKLE_REDIS_URL, `up` runs its own Redis.")


def look_at_redis(redis_url: str) -> None:
    """For `serve`, which scores and referees without Redis: only another release's data ends it."""
    trouble = _trouble_with(redis_url)
    if isinstance(trouble, WrongFormat):
        raise click.ClickException(trouble.detail)
    if trouble:
        _log(trouble)


def wait_for_redis(redis_url: str, stopping: Callable[[], bool]) -> None:
    """For workers and schedulers, which may start before Redis does."""
    said = None
    while not stopping() and (trouble := _trouble_with(redis_url)):
        if isinstance(trouble, Unusable):
            raise click.ClickException(trouble.detail)
        if trouble.code != said:
            _log(trouble)
            said = trouble.code
        time.sleep(0.5)
