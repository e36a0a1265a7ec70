"""Logs as one JSON object a line, on standard error."""

import logging
import os
import sys
import traceback
from datetime import UTC, datetime
from functools import cache
from typing import Any

import orjson

from farkle_arena.wire import dump_json

_log = logging.getLogger("farkle")


@cache
def _name_of(level: int) -> str:
    return logging.getLevelName(level).lower()


def _line(level: int, event: str, fields: dict[str, Any], error: BaseException | None) -> str:
    line = {"time": datetime.now(UTC), "level": _name_of(level), "pid": os.getpid(), "event": event, **fields}
    if error:
        # Frames and type alone: an exception's message could quote a URL or a secret.
        line |= {
            "error": type(error).__name__,
            "traceback": "".join(traceback.format_tb(error.__traceback__)),
        }
    return dump_json(line, default=str, option=orjson.OPT_UTC_Z).decode()


class JsonFormatter(logging.Formatter):
    """For what libraries log."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        return _line(record.levelno, record.getMessage(), {"logger": record.name}, error)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)


def log(event: str, level: int = logging.INFO, **fields: Any) -> None:
    """Log an event. At level ERROR the exception being handled is included.

    It is written directly, since a LogRecord and its handler would cost a tenth of a request.
    """
    if not _log.isEnabledFor(level):
        return
    line = _line(level, event, fields, sys.exception() if level >= logging.ERROR else None)
    try:
        sys.stderr.write(line + "\n")
    except OSError:
        return  # A full disk must not fail the work.
