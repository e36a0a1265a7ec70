"""Logs as one JSON object a line, on standard error."""

import logging
import time
import traceback
from typing import Any

import orjson

_log = logging.getLogger("farkle")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            # Frames and type alone: an exception's message could quote a URL or a secret.
            line["error"] = type(record.exc_info[1]).__name__
            line["traceback"] = "".join(traceback.format_tb(record.exc_info[2]))
        return orjson.dumps(line, default=str).decode()


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)


def log(event: str, level: int = logging.INFO, **fields: Any) -> None:
    """Log an event. At level ERROR the exception being handled is included."""
    _log.log(level, event, extra={"fields": fields}, exc_info=level >= logging.ERROR)
