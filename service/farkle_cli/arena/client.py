"""The little that `farkle up` asks of its own API, as the admin."""

import re
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

import orjson

from farkle_arena.wire import Json, dump_json


class Refused(Exception):
    def __init__(self, status: int, detail: str, code: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class ArenaClient:
    def __init__(self, host: str, port: int, token: str) -> None:
        self._host, self._port = host, port
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        """Raises Refused, with status 503 if the API is not there."""
        return orjson.loads(self._send(method, path, body))

    def _send(self, method: str, path: str, body: Json | None = None) -> bytes:
        try:
            with closing(HTTPConnection(self._host, self._port, timeout=5)) as connection:
                connection.request(method, path, dump_json(body) if body else None, self._headers)
                response = connection.getresponse()
                reply = response.read()
            if response.status >= 400:
                problem = orjson.loads(reply)
                raise Refused(response.status, problem["detail"], problem["code"])
        except (OSError, HTTPException, orjson.JSONDecodeError):
            raise Refused(503, "The API is not answering.") from None
        return reply

    def not_ready(self) -> str | None:
        """Why the arena is not ready, or None. A full one must start, or nobody could make room."""
        try:
            self._send("GET", "/readyz")
            metrics = self._send("GET", "/metrics")
        except Refused as refusal:
            return None if refusal.code == "storage_full" else str(refusal)
        return None if re.search(rb"^farkle_workers [1-9]", metrics, re.M) else "No worker has started."
